// Package gitsource gets the files of one commit from a git repository.
//
// Blobs are copied straight from a bare repository, so that no hook, filter, submodule or setting of
// the user's acts on them. Only the commit's own eol=crlf does, as in every clone.
package gitsource

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skillvisa/skillvisa/internal/discover/pack"
)

// Source is a repository and a branch, tag or commit. An empty Ref means the default branch.
type Source struct{ URL, Ref string }

// Parse reads URL, URL#REF or URL@REF, with ref as given by a flag. The source is nil for
// a plain path: a working folder that comes without a ref, or text that is neither a folder nor a URL.
//
// What is on disk never changes what a URL means, as a cloned repository can hold a folder named "https:".
func Parse(text, ref string) (*Source, error) {
	source := &Source{URL: text}
	if !isLocal(text) {
		escaped, err := escapeCredentials(text)
		if err != nil {
			return nil, err
		}
		source.URL, source.Ref = cutRef(escaped)
	} else if ref == "" && !isBare(text) {
		return nil, nil
	}
	if source.Ref != "" && ref != "" && source.Ref != ref {
		return nil, fmt.Errorf("the source names the ref %q and --ref names %q; give one", source.Ref, ref)
	}
	source.Ref = cmp.Or(source.Ref, ref)
	if isLocal(source.URL) {
		var err error
		if source.URL, err = filepath.Abs(source.URL); err != nil {
			return nil, err
		}
	} else if pathStart(source.URL) < 0 {
		return nil, nil
	}
	forbidden := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(" :*^~?[\\", r) }
	if strings.IndexAny(source.Ref, "-+") == 0 || strings.ContainsFunc(source.Ref, forbidden) {
		return nil, fmt.Errorf("%q is not the name of a branch, tag or commit", source.Ref)
	}
	if strings.HasPrefix(source.URL, "-") {
		return nil, fmt.Errorf("%q is not a git URL", source.Public())
	}
	return source, nil
}

func isLocal(text string) bool {
	_, err := os.Stat(text)
	return err == nil && pathStart(text) < 0
}

// isBare is false for a folder that shows skills of its own, since those are what its reviewer read.
func isBare(dir string) bool {
	lacks := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	}
	if slices.ContainsFunc([]string{"HEAD", "objects", "refs"}, lacks) || pack.IsSkill(dir) {
		return false
	}
	shown, err := pack.Search(dir)
	return err == nil && len(shown.Skills) == 0
}

func cutRef(text string) (address, ref string) {
	if address, ref, found := strings.Cut(text, "#"); found {
		return address, ref
	}
	// An @ before the path follows a user's name, and one that opens a segment is a scope, as in /@acme/kit.
	if at := strings.LastIndexByte(text, '@'); at > max(pathStart(text), 0) && text[at-1] != '/' {
		return text[:at], text[at+1:]
	}
	return text, ""
}

// pathStart is where the path of a URL or of host:path starts, or -1 for other text.
func pathStart(text string) int {
	if scheme, rest, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, `/\`) {
		host, _, _ := strings.Cut(rest, "/")
		return len(scheme) + len("://") + len(host)
	}
	// One letter is a drive, and a second colon names a program.
	if host, rest, found := strings.Cut(text, ":"); found && len(host) > 1 && !strings.ContainsAny(host, `/\`) && !strings.HasPrefix(rest, ":") {
		return len(host) + 1
	}
	return -1
}

// name is the folder that git would clone into.
func (s *Source) name() string {
	address := strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(s.Public()), "/"), "/.git")
	name := strings.TrimSuffix(path.Base(address[strings.LastIndexByte(address, ':')+1:]), ".git")
	if name == "." || !filepath.IsLocal(name) {
		return "skill"
	}
	return name
}
