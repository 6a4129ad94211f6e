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
	"strconv"
	"strings"
	"time"
)

// repository is a bare repository of our own, which fetches from url.
type repository struct {
	dir, url string
	env      []string
}

func newBare(ctx context.Context, dir, url string) (repository, error) {
	// Inside a git hook these would point at the caller's repository, or change what our arguments mean.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasSuffix(name, "_PATHSPECS") || slices.Contains([]string{
			"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_ATTR_SOURCE", "GIT_CONFIG",
		}, name)
	})
	r := repository{dir: dir, url: url, env: append(env, "GIT_ATTR_NOSYSTEM=1")}
	if err := r.reset(ctx, "sha1"); err != nil {
		return r, err
	}
	if _, chosen := os.LookupEnv("GIT_ALLOW_PROTOCOL"); chosen {
		return r, nil
	}
	settings, err := r.output(ctx, "config", "--list", "-z")
	r.env = append(r.env, "GIT_ALLOW_PROTOCOL="+strings.Join(allowedProtocols(string(settings)), ":"))
	return r, err
}

// reset makes the repository anew, in the object format of the source and not the one that the user prefers.
func (r repository) reset(ctx context.Context, format string) error {
	if err := os.RemoveAll(r.dir); err != nil {
		return err
	}
	r.env = append(slices.Clip(r.env), "GIT_DEFAULT_HASH="+format)
	_, err := r.output(ctx, "init", "--quiet", "--bare", "--template=")
	return err
}

// allowedProtocols leaves out the transports that are programs named by the URL. As GIT_ALLOW_PROTOCOL
// overrides git's settings, it also leaves out what those forbid.
func allowedProtocols(settings string) []string {
	values := map[string]string{}
	for setting := range strings.SplitSeq(settings, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		values[key] = strings.ToLower(value)
	}
	fromUser, _ := strconv.ParseBool(cmp.Or(os.Getenv("GIT_PROTOCOL_FROM_USER"), "1"))
	return slices.DeleteFunc([]string{"https", "ssh", "file", "http", "git"}, func(name string) bool {
		usual := "always"
		if name == "file" {
			usual = "user"
		}
		allow := cmp.Or(values["protocol."+name+".allow"], values["protocol.allow"], usual)
		return allow != "always" && (allow != "user" || !fromUser)
	})
}

func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	all := []string{"--git-dir=" + r.dir, "--no-replace-objects"}
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.attributesFile=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
		// The user's includeIf "hasconfig:remote.*.url:..." looks for this.
		"remote.origin.url=" + r.url,
	} {
		all = append(all, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(all, args...)...)
	command.Dir, command.Env, command.WaitDelay = filepath.Dir(r.dir), r.env, time.Second
	return command
}

func (r repository) output(ctx context.Context, args ...string) ([]byte, error) {
	return outputOf(r.command(ctx, args...))
}

func outputOf(command *exec.Cmd) ([]byte, error) {
	out, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH; install it, or download the files and name their folder")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, fmt.Errorf("git says: %s", bytes.Join(bytes.Fields(exit.Stderr), []byte(" ")))
	}
	return out, err
}
