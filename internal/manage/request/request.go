// Package request packs a skill or plugin for a reviewer on another machine, and opens such a file as untrusted input.
package request

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/lock"
)

// Schema names this version of the file.
const Schema = "skillvisa.request/v1"

const (
	// MaxBytes bounds the file, and maxContent the files inside it.
	MaxBytes   = 64 << 20
	maxContent = 32 << 20
	maxFiles   = 20_000
	maxText    = 4096
)

// Kinds of subject.
const (
	KindSkill  = "skill"
	KindPlugin = "plugin"
	// KindFile is a command or workflow that is one file.
	KindFile = "file"
)

// Request asks for the review of some bytes. Only Digest is checked, against Files and Links. The rest is the sender's word.
type Request struct {
	Schema string    `json:"schema"`
	By     string    `json:"by"`
	Host   string    `json:"host"`
	At     time.Time `json:"at"`
	Reason string    `json:"reason"`

	ID   string `json:"id"`
	Kind string `json:"kind"`
	// Name is the plugin's name, or that of the skill's folder or file.
	Name   string `json:"name"`
	Digest string `json:"digest"`
	Origin Origin `json:"origin"`
	Files  []File `json:"files"`
	Links  []Link `json:"links"`
}

// Origin is where the sender says that the subject came from.
type Origin struct {
	Source      string `json:"source"`
	Commit      string `json:"commit"`
	Ref         string `json:"ref"`
	Path        string `json:"path"`
	Marketplace string `json:"marketplace"`
}

// File is one of the subject's files, by its slash-separated path.
type File struct {
	Path       string `json:"path"`
	Executable bool   `json:"executable"`
	Content    []byte `json:"content"`
}

// Link is a symbolic link. If it was Followed out of the subject, what it led to is among the files, under its path.
type Link struct {
	Path     string `json:"path"`
	Target   string `json:"target"`
	Followed bool   `json:"followed"`
}

// Read parses and checks a request in memory. It touches no file.
func Read(content []byte) (*Request, error) {
	if len(content) > MaxBytes {
		return nil, errors.New("it is past the limit of 64 MiB for a request")
	}
	content, _ = textfile.Decode(content)
	// An empty entry takes far more memory than text, so they are counted before any is made.
	if bytes.Count(content, []byte(",")) > 10*maxFiles {
		return nil, errors.New("it is past the limit of 20,000 files for a request")
	}
	var r Request
	err := json.Unmarshal(content, &r)
	switch {
	case r.Schema != Schema && strings.HasPrefix(r.Schema, "skillvisa.request/"):
		return nil, fmt.Errorf("its version %.40q is not known; this skillvisa reads %s, so upgrade it", r.Schema, Schema)
	case err != nil:
		return nil, fmt.Errorf("it is not a whole request (%.200s); ask for it again", err.Error())
	case r.Schema != Schema:
		return nil, errors.New("it is not a request; skillvisa request makes one")
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	return &r, nil
}

// Bytes is the content of the file.
func (r *Request) Bytes() ([]byte, error) {
	jsonutil.Fill(r)
	return jsonutil.Encode(r, "", " ")
}

// Listing lists the files and links as an audit would.
func (r *Request) Listing() *lock.Listing {
	listing := &lock.Listing{}
	for _, file := range r.Files {
		listing.Files = append(listing.Files, lock.File{
			Path: file.Path, SHA256: fmt.Sprintf("%x", sha256.Sum256(file.Content)), Size: int64(len(file.Content)), Executable: file.Executable,
		})
	}
	for _, link := range r.Links {
		leads := lock.LeadsInside
		if link.Followed {
			leads = lock.LeadsPinned
		}
		listing.Links = append(listing.Links, lock.Link{Path: link.Path, Kind: "symlink", Target: link.Target, Leads: leads})
	}
	return listing
}

// Size is that of all the files.
func (r *Request) Size() (size int) {
	for _, file := range r.Files {
		size += len(file.Content)
	}
	return size
}

func (r *Request) check() error {
	o := r.Origin
	texts := []string{r.By, r.Host, r.Reason, r.ID, r.Name, r.Digest, o.Source, o.Commit, o.Ref, o.Path, o.Marketplace}
	switch {
	case len(r.Files)+len(r.Links) > maxFiles || r.Size() > maxContent:
		return errors.New("it is past the limit of 20,000 files and 32 MiB for a request")
	case slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxText }):
		return errors.New("its reason or one of its names is past the limit of 4096 bytes")
	case r.ID == "" || !isPlainPath(r.Name) || strings.Contains(r.Name, "/") || len(r.Files) == 0:
		return errors.New("it lacks an id, a plain name or files")
	case r.Kind != KindSkill && r.Kind != KindPlugin && (r.Kind != KindFile || len(r.Files)+len(r.Links) != 1 || r.Files[0].Path != r.Name):
		return errors.New("it is not of one skill, plugin or file")
	}
	var paths []string
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	for _, link := range r.Links {
		if !isPlainPath(link.Path) || len(link.Target) > maxText || !link.Followed && (path.IsAbs(link.Target) || !fs.ValidPath(path.Join(path.Dir(link.Path), link.Target))) {
			return fmt.Errorf("its link %.200q leads outside it", link.Path)
		}
		if !link.Followed {
			paths = append(paths, link.Path)
		}
	}
	slices.Sort(paths)
	// Deep paths would let a small request fill the reviewer's disk with folders.
	folders := map[string]bool{".": true}
	for i, name := range paths {
		if !isPlainPath(name) || i > 0 && name == paths[i-1] {
			return fmt.Errorf("the path %.200q is repeated, or is not a plain one inside it", name)
		}
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
		if len(folders) > maxFiles {
			return errors.New("it is past the limit of 20,000 folders for a request")
		}
	}
	if digest := r.Listing().Digest(); digest != r.Digest {
		return fmt.Errorf("its files have the digest %s, not the one that it states; ask for it again", digest)
	}
	return nil
}

// isPlainPath also refuses .git, whose settings could start a program if someone ran git there.
func isPlainPath(name string) bool {
	return fs.ValidPath(name) && name != "." && len(name) <= maxText && strings.Count(name, "/") < 64 &&
		!strings.ContainsAny(name, "\\\n\x00") && !strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}
