package gitsource

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

// A small repository can describe an enormous tree.
const (
	maxFiles     = 200_000
	maxBytes     = 4 << 30
	maxLinkBytes = 4096
)

const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

type blob struct {
	mode, id, path string
	size           int64
}

// extract writes the commit's files to dir, and returns the paths of its submodules.
func (r repository) extract(ctx context.Context, commit, dir string) (submodules []string, err error) {
	var blobs []blob
	err = r.stream(ctx, nil, []string{"ls-tree", "-r", "-z", "--long", "--full-tree", commit}, func(out *bufio.Reader) error {
		blobs, submodules, err = parseTree(out)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	var ids strings.Builder
	for _, blob := range blobs {
		ids.WriteString(blob.id + "\n")
	}
	err = r.stream(ctx, strings.NewReader(ids.String()), []string{"cat-file", "--batch"}, func(out *bufio.Reader) error {
		for _, blob := range blobs {
			if err := blob.write(root, out); err != nil {
				return fmt.Errorf("cannot write %q: %w", blob.path, err)
			}
		}
		return nil
	})
	if err != nil || !slices.ContainsFunc(blobs, func(b blob) bool { return path.Base(b.path) == ".gitattributes" }) {
		return submodules, err
	}
	return submodules, r.applyLineEnds(ctx, commit, dir, blobs)
}

// applyLineEnds has git write the files that the commit marks eol=crlf once more. Those are the bytes
// that every clone has, and so the ones that were signed, locked and reviewed.
func (r repository) applyLineEnds(ctx context.Context, commit, dir string, blobs []blob) error {
	// This file overrides every attribute in the commit.
	if err := atomicfile.Write(filepath.Join(r.dir, "info", "attributes"), []byte("* -filter -ident -working-tree-encoding\n"), 0o600); err != nil {
		return err
	}
	if _, err := r.output(ctx, "read-tree", commit); err != nil {
		return err
	}
	marked, err := r.output(ctx, "--work-tree="+dir, "ls-files", "-z", ":(attr:eol=crlf)")
	if err != nil || len(marked) == 0 {
		return err
	}
	regular := map[string]bool{}
	for _, blob := range blobs {
		regular[blob.path] = blob.mode != modeLink
	}
	names := slices.DeleteFunc(strings.Split(string(marked), "\x00"), func(name string) bool { return !regular[name] })
	command := r.command(ctx, "--work-tree="+dir, "checkout-index", "--force", "-z", "--stdin")
	command.Stdin = strings.NewReader(strings.Join(names, "\x00"))
	_, err = outputOf(command)
	return err
}

func (r repository) stream(ctx context.Context, input io.Reader, args []string, read func(*bufio.Reader) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := r.command(ctx, args...)
	command.Stdin = input
	out, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	if err := read(bufio.NewReaderSize(out, 64<<10)); err != nil {
		stop()
		_ = command.Wait()
		return err
	}
	if err := command.Wait(); err != nil {
		return fmt.Errorf("git %s failed: %w", args[0], err)
	}
	return nil
}

// parseTree reads the output of ls-tree. Links come last, so that no file is written through one.
func parseTree(out *bufio.Reader) (blobs []blob, submodules []string, err error) {
	var links []blob
	var total int64
	for {
		line, err := out.ReadSlice(0)
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return append(blobs, links...), submodules, nil
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the list of files: %w", err)
		}
		head, name, _ := strings.Cut(string(line[:len(line)-1]), "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 || !isSafe(name) {
			return nil, nil, fmt.Errorf("it holds the unsafe path %q", name)
		}
		size, err := strconv.ParseUint(fields[3], 10, 40)
		entry := blob{mode: fields[0], id: fields[2], path: name, size: int64(size)}
		switch {
		case entry.mode == modeSubmodule:
			submodules = append(submodules, name)
		case err != nil, entry.mode == modeLink && size > maxLinkBytes:
			return nil, nil, fmt.Errorf("%q has the size %s", name, fields[3])
		case entry.mode == modeLink:
			links = append(links, entry)
		default:
			blobs = append(blobs, entry)
		}
		if total += entry.size; total > maxBytes || len(blobs)+len(links)+len(submodules) > maxFiles {
			return nil, nil, errors.New("it is past the limit of 200,000 files or 4 GiB; clone it and name the skill's folder")
		}
	}
}

func isSafe(name string) bool {
	isGit := func(part string) bool {
		return strings.EqualFold(strings.TrimRight(part, ". "), ".git") || strings.EqualFold(part, "git~1")
	}
	parts := strings.Split(filepath.ToSlash(name), "/")
	return filepath.IsLocal(name) && path.Clean(name) == name && name != "." && !slices.ContainsFunc(parts, isGit)
}

// write takes the next answer of cat-file: a header line, the content and a newline.
func (b blob) write(root *os.Root, out *bufio.Reader) error {
	if header, err := out.ReadString('\n'); err != nil || header != fmt.Sprintf("%s blob %d\n", b.id, b.size) {
		return fmt.Errorf("git answered %q", header)
	}
	if err := root.MkdirAll(path.Dir(b.path), 0o755); err != nil {
		return err
	}
	if err := b.create(root, out); errors.Is(err, fs.ErrExist) {
		return errors.New("another file of the commit has the same name on this file system")
	} else if err != nil {
		return err
	}
	_, err := out.Discard(1)
	return err
}

func (b blob) create(root *os.Root, content io.Reader) error {
	if b.mode == modeLink {
		target := make([]byte, b.size)
		if _, err := io.ReadFull(content, target); err != nil {
			return err
		}
		return root.Symlink(string(target), b.path)
	}
	perm := fs.FileMode(0o644)
	if b.mode == modeExecutable {
		perm = 0o755
	}
	file, err := root.OpenFile(b.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, b.size)
	return errors.Join(err, file.Close())
}
