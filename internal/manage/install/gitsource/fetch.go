package gitsource

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Tree is the files of one commit, in a private temporary folder.
type Tree struct {
	Dir    string
	Commit string
	// Submodules are the paths that were left out.
	Submodules []string
	temp       string
}

// Close deletes the files.
func (t *Tree) Close() error { return os.RemoveAll(t.temp) }

// Fetch gets the commit that the source names. Credentials and proxies are those of the user's git.
func Fetch(ctx context.Context, source *Source) (*Tree, error) {
	temp, err := os.MkdirTemp("", "skillvisa-git-")
	if err != nil {
		return nil, err
	}
	tree := &Tree{temp: temp}
	if err := tree.fill(ctx, source); err != nil {
		_ = tree.Close()
		// git repeats the URL in some of its messages.
		cause := strings.ReplaceAll(err.Error(), source.URL, source.Public())
		return nil, fmt.Errorf("cannot get %s of %s: %s", cmp.Or(source.Ref, "the default branch"), source.Public(), cause)
	}
	return tree, nil
}

func (t *Tree) fill(ctx context.Context, source *Source) error {
	temp, err := filepath.EvalSymlinks(t.temp)
	if err != nil {
		return err
	}
	t.Dir = filepath.Join(temp, "files", source.name())
	repo := repository(filepath.Join(temp, "git"))
	if _, err := repo.output(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	if t.Commit, err = repo.fetch(ctx, source); err != nil {
		return err
	}
	t.Submodules, err = repo.extract(ctx, t.Commit, t.Dir)
	return err
}

// repository is the folder of a bare repository.
type repository string

func (r repository) fetch(ctx context.Context, source *Source) (commit string, err error) {
	fetch := func(args ...string) error {
		_, err := r.output(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args...)...)
		return err
	}
	ref := cmp.Or(source.Ref, "HEAD")
	wanted := strings.ToLower(ref)
	mayBeCommit := len(ref) >= 7 && strings.Trim(wanted, "0123456789abcdef") == ""

	revision := "FETCH_HEAD"
	if err = fetch("--depth=1", "--", source.URL, ref); err != nil && mayBeCommit {
		// An abbreviated commit, and on some servers any commit, can only be found in the whole history.
		revision, err = wanted, fetch("--", source.URL, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*")
	}
	if err != nil {
		return "", err
	}
	resolved, err := r.output(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	if err != nil {
		return "", errors.New("the repository has no such commit")
	}
	commit = strings.TrimSpace(string(resolved))
	// Digits alone are more likely a date used as a tag.
	if mayBeCommit && strings.ContainsAny(wanted, "abcdef") && !strings.HasPrefix(commit, wanted) {
		return "", fmt.Errorf("that is a branch or tag named like a commit, and it leads to %s; write refs/tags/%s or refs/heads/%[2]s if you mean it", commit, ref)
	}
	return commit, nil
}

func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{
		"--git-dir=" + string(r), "--no-replace-objects",
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, args...)...)
	command.Dir = filepath.Dir(string(r))
	command.WaitDelay = time.Second
	// Inside a git hook these would point at the caller's repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
		}, name)
	})
	if _, chosen := os.LookupEnv("GIT_ALLOW_PROTOCOL"); !chosen {
		// Any other transport is a program that the URL names.
		command.Env = append(command.Env, "GIT_ALLOW_PROTOCOL=https:ssh:file:http:git")
	}
	return command
}

func (r repository) output(ctx context.Context, args ...string) ([]byte, error) {
	out, err := r.command(ctx, args...).Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH; install it, or download the files and name their folder")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, fmt.Errorf("git says: %s", bytes.Join(bytes.Fields(exit.Stderr), []byte(" ")))
	}
	return out, err
}
