// Command release builds reproducible archives for each platform, and their checksums.
// Run it from the top of a clean checkout; the version is the one that Go derives from git.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// fixedTime stands in for modification times. Zip cannot store one before 1980.
var fixedTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	dir := flag.String("dir", "dist", "write the archives to `DIR`")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "the `OS/ARCH` pairs to build")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*dir, strings.Split(*platforms, ",")); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(dir string, platforms []string) error {
	manual, err := readManual()
	if err != nil {
		return err
	}
	var checksums []byte
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		programs := []string{"skillvisa"}
		if system == "linux" {
			programs = append(programs, "skillvisa-fleet")
		}
		for _, program := range programs {
			name, packed, err := archiveOf(program, system, arch, manual)
			if err == nil {
				err = atomicfile.Write(filepath.Join(dir, name), packed, 0o644)
			}
			if err != nil {
				return err
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(packed), name)
		}
	}
	fmt.Printf("%s", checksums)
	return atomicfile.Write(filepath.Join(dir, "SHA256SUMS"), checksums, 0o644)
}

func archiveOf(program, system, arch string, manual []file) (name string, packed []byte, err error) {
	binary, err := build(program, system, arch)
	if err != nil {
		return "", nil, fmt.Errorf("building %s for %s/%s: %w", program, system, arch, err)
	}
	ending, pack := ".tar.gz", packTar
	if system == "windows" {
		ending, pack, binary.name = ".zip", packZip, binary.name+".exe"
	}
	packed, err = pack(append([]file{binary}, manual...))
	return program + "_" + system + "_" + arch + ending, packed, err
}

func readManual() ([]file, error) {
	pages, err := fs.Glob(os.DirFS("."), "docs/*.*")
	var manual []file
	for _, name := range append([]string{"README.md", "SECURITY.md"}, pages...) {
		content, readErr := os.ReadFile(name)
		manual, err = append(manual, file{name, 0o644, content}), errors.Join(err, readErr)
	}
	return manual, err
}

func build(program, system, arch string) (file, error) {
	scratch, err := os.MkdirTemp("", "skillvisa-release-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, program)
	// The builder's own Go settings must not decide whether the version is stamped.
	stamp := fmt.Sprint("-buildvcs=", exec.Command("git", "rev-parse", "HEAD").Run() == nil)
	cmd := exec.Command("go", "build", stamp, "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/"+program)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return file{}, err
	}
	content, err := os.ReadFile(path)
	return file{program, 0o755, content}, err
}

func packTar(files []file) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: fixedTime}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

func packZip(files []file) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(f.mode)
		w, err := archive.CreateHeader(header)
		if err == nil {
			_, err = w.Write(f.content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
