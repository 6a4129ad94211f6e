package gitsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

// Tree is the files of one commit, in a private temporary folder.
type Tree struct {
	Dir    string
	Commit string
	// PublishedOn is the branch or tag that was fetched, by its short name, and "HEAD" if it is the default branch.
	// It is empty for a commit id and for any other ref, since hosts also serve forks' commits that way.
	PublishedOn []string
	// Submodules are the paths that were left out.
	Submodules []string
	temp       string
	release    func()
}

// Close deletes the files.
func (t *Tree) Close() error {
	defer t.release()
	return os.RemoveAll(t.temp)
}

// Fetch gets the commit that the source names. Credentials and proxies are those of the user's git.
func Fetch(ctx context.Context, source *Source) (*Tree, error) {
	atomicfile.Sweep(os.TempDir())
	temp, err := os.MkdirTemp("", atomicfile.TempPrefix)
	if err != nil {
		return nil, err
	}
	tree := &Tree{temp: temp, release: atomicfile.Hold(temp)}
	if err := tree.fill(ctx, source); err != nil {
		_ = tree.Close()
		return nil, fmt.Errorf("cannot get %s of %s: %s", cmp.Or(source.Ref, "the default branch"), source.Public(), source.redact(err.Error()))
	}
	return tree, nil
}

func (t *Tree) fill(ctx context.Context, source *Source) error {
	temp, err := filepath.EvalSymlinks(t.temp)
	if err != nil {
		return err
	}
	t.Dir = filepath.Join(temp, "files", source.name())
	repo, err := newBare(ctx, filepath.Join(temp, "git"), source.URL)
	if err != nil {
		return err
	}
	if t.Commit, t.PublishedOn, err = repo.fetch(ctx, cmp.Or(source.Ref, head)); err != nil {
		return err
	}
	t.Submodules, err = repo.extract(ctx, t.Commit, t.Dir)
	return err
}

func (r repository) fetch(ctx context.Context, name string) (commit string, publishedOn []string, err error) {
	refs, err := r.listRefs(ctx, name)
	if err == nil && refs.isSHA256() {
		err = r.reset(ctx, "sha256")
	}
	if err != nil {
		return "", nil, err
	}
	fetch := func(depth []string, refspecs ...string) error {
		_, err := r.output(ctx, slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, depth, []string{"--", r.url}, refspecs)...)
		return err
	}
	ref, wanted := refs.resolve(name), strings.ToLower(name)
	mayBeCommit := len(name) >= 7 && strings.Trim(wanted, "0123456789abcdef") == ""
	if mayBeCommit && (len(name) == 40 || len(name) == 64) {
		ref = ""
	}
	if ref == "" && !mayBeCommit {
		return "", nil, errors.New("the repository has no such branch or tag")
	}

	revision := "FETCH_HEAD"
	switch err = fetch([]string{"--depth=1"}, cmp.Or(ref, name)); {
	case err != nil && ref != "":
		// A server of plain files cannot cut the history short.
		err = fetch(nil, ref)
	case err != nil:
		// An abbreviated commit, and on some servers any commit, can only be found in the whole history.
		revision, err = wanted, fetch(nil, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*")
	}
	if err != nil {
		return "", nil, err
	}
	resolved, err := r.output(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return "", nil, errors.New("the repository has no such commit")
	}
	commit = strings.TrimSpace(string(resolved))
	// Digits alone are more likely a date used as a tag.
	if mayBeCommit && strings.ContainsAny(wanted, "abcdef") && !strings.HasPrefix(commit, wanted) {
		return "", nil, fmt.Errorf("that is a branch or tag named like a commit, and it leads to %s; write refs/tags/%s or refs/heads/%[2]s if you mean it", commit, name)
	}
	return commit, refs.publishedOn(ref), nil
}
