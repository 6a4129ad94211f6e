package gitrepo

import (
	"errors"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

const (
	maxConfig   = 2 << 20
	maxRemotes  = 256
	maxRefspecs = 1024
)

// config is the little that is taken from a repository's configuration.
type config struct {
	remotes       []Remote
	refspecs      []refspec
	branchRemotes map[string]string
	worktree      string
	format        string // names a storage format that cannot be read
}

// refspec says that fetching a remote copies its refs matching from to the local refs matching to.
type refspec struct{ remote, from, to string }

func (c *config) read(path string) error {
	content, err := safefs.ReadFile(path, maxConfig)
	if err != nil {
		return err
	}
	c.branchRemotes = map[string]string{}
	return parseConfig(string(content), c.set)
}

func (c *config) set(section, name, key, value string) error {
	switch strings.ToLower(section + "." + key) {
	case "remote.url":
		if name != "" && value != "" && !c.hasRemote(name) {
			c.remotes = append(c.remotes, Remote{Name: name, URL: value})
		}
	case "remote.fetch":
		if from, to, ok := strings.Cut(strings.TrimPrefix(value, "+"), ":"); ok {
			c.refspecs = append(c.refspecs, refspec{name, from, to})
		}
	case "branch.remote":
		c.branchRemotes[name] = value
	case "core.worktree":
		c.worktree = value
	case "extensions.objectformat":
		if value != "sha1" {
			c.format = "SHA-256"
		}
	case "extensions.refstorage":
		if value != "files" {
			c.format = "reftable"
		}
	}
	if len(c.remotes) > maxRemotes || len(c.refspecs) > maxRefspecs {
		return errors.New("it has too many remotes")
	}
	return nil
}

func (c *config) hasRemote(name string) bool {
	return slices.ContainsFunc(c.remotes, func(remote Remote) bool { return remote.Name == name })
}

// publishedAs returns the name of the remote's branch or tag that a local ref mirrors. It is "" if
// there is none, or if a fetch also fills the ref from elsewhere, such as a pull request or another remote.
func (c *config) publishedAs(remote, ref string) string {
	name, isTag := strings.CutPrefix(ref, tagRefs)
	kind := tagRefs
	switch {
	case isTag && len(c.remotes) == 1: // tags do not say which remote they came from
	case strings.HasPrefix(ref, remoteRefs):
		name, kind = "", branchRefs
	default:
		return ""
	}
	for _, spec := range c.refspecs {
		if from, ok := translate(ref, spec.to, spec.from); ok {
			short, ok := strings.CutPrefix(from, kind)
			if !ok || spec.remote != remote || name != "" && name != short {
				return ""
			}
			name = short
		}
	}
	if name == "HEAD" { // it would pass for the default branch
		return ""
	}
	return name
}

// tracking returns the local ref that mirrors a remote's branch, or "".
func (c *config) tracking(remote, branch string) string {
	for _, spec := range c.refspecs {
		ref, ok := translate(branchRefs+branch, spec.from, spec.to)
		if ok && strings.HasPrefix(ref, remoteRefs) && c.publishedAs(remote, ref) == branch {
			return ref
		}
	}
	return ""
}

// translate carries a ref from one side of a refspec to the other.
func translate(ref, side, other string) (string, bool) {
	prefix, suffix, wild := strings.Cut(side, "*")
	if !wild {
		return other, ref == side
	}
	rest, starts := strings.CutPrefix(ref, prefix)
	middle, ends := strings.CutSuffix(rest, suffix)
	if !starts || !ends {
		return "", false
	}
	return strings.Replace(other, "*", middle, 1), true
}
