package gitsource

import (
	"context"
	"strings"
)

const head = "HEAD"

// remoteRefs is what a source says of its default branch, and of the refs that a name could mean.
type remoteRefs struct {
	// ids maps a ref's full name to its object.
	ids           map[string]string
	defaultBranch string
}

func (r repository) listRefs(ctx context.Context, name string) (remoteRefs, error) {
	out, err := r.output(ctx, "ls-remote", "--symref", "--", r.url, head, name)
	refs := remoteRefs{ids: map[string]string{}}
	for line := range strings.Lines(string(out)) {
		value, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); !symbolic {
			refs.ids[ref] = value
		} else if ref == head {
			refs.defaultBranch = target
		}
	}
	return refs, err
}

// resolve gives the full name of the ref that git would take for name, or "".
func (r remoteRefs) resolve(name string) string {
	if name == head && r.ids[head] != "" && r.defaultBranch != "" {
		return r.defaultBranch
	}
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"} {
		if r.ids[prefix+name] != "" {
			return prefix + name
		}
	}
	return ""
}

// publishedOn is [Tree.PublishedOn] for a ref's full name.
func (r remoteRefs) publishedOn(ref string) (names []string) {
	if ref == head {
		return []string{head}
	}
	for _, prefix := range []string{"refs/heads/", "refs/tags/"} {
		short, ok := strings.CutPrefix(ref, prefix)
		// A branch or tag that is named HEAD must not pass for the default branch.
		if ok && short != head {
			names = append(names, short)
		}
		if ok && ref == r.defaultBranch {
			names = append(names, head)
		}
	}
	return names
}

func (r remoteRefs) isSHA256() bool {
	for _, id := range r.ids {
		return len(id) == 64
	}
	return false
}
