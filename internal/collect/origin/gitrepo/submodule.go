package gitrepo

import (
	"cmp"
	"errors"
	"slices"
)

var errStray = errors.New("the submodule's commit is on no branch or tag that was fetched from its source")

// Stray says why a submodule's checkout may not be the remote's, and is empty for any other clone. The repository
// around it chose the commit, and hosts serve the commits of forks under the parent's address.
func (r *Repo) Stray(remote string) string {
	if !r.submodule {
		return ""
	}
	if err := r.read(func() error { return r.reachesHead(remote) }); err != nil {
		return err.Error()
	}
	return ""
}

func (r *Repo) reachesHead(remote string) error {
	// Git leaves a submodule on no branch, so a branch is the user's own choice.
	if r.refs.branch() != "" {
		return nil
	}
	head, err := r.start("")
	if err != nil {
		return err
	}
	reaches := func(p published) bool {
		tip, err := r.history.commit(r.refs.get(p.ref).id)
		if err != nil {
			return false
		}
		reached, _ := r.history.descends(tip, head)
		return reached
	}
	if main, err := r.defaultBranch(remote); err == nil && reaches(main) {
		return nil
	}
	all, err := r.allPublished(remote)
	if slices.ContainsFunc(all, reaches) {
		return nil
	}
	return cmp.Or(err, errStray)
}
