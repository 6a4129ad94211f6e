package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// Query asks whether a remote published some content at a path.
type Query struct {
	Remote string
	// Path is slash-separated from the repository's top, which is "". It may name a single file.
	Path string
	// From is the commit that the content is thought to come from, or "" for HEAD.
	From    string
	Content *Content
	// Refs, if not nil, picks by short name the branches and tags that count besides the default branch.
	// It must not use the repository.
	Refs func(name string) bool
}

// Answer has the meanings of facts.OriginRecord.
type Answer struct {
	Published   string
	PublishedOn []string
	// Commit is the published commit, else From if it holds the path at all.
	Commit string
	// Ref is the branch or tag that matched, else the branch that is checked out.
	Ref    string
	Reason string
}

// published is a remote's branch or tag, and the local ref that mirrors it.
type published struct{ name, ref string }

func (p published) String() string {
	return strings.TrimPrefix(strings.TrimPrefix(p.ref, remoteRefs), tagRefs)
}

// Compare looks for the content on the first-parent chain of each ref that counts, from its tip back to
// where From branched off. Other parents do not count: a merge publishes only its result.
func (r *Repo) Compare(q Query) Answer {
	var answer Answer
	err := r.read(func() error { return r.compare(q, &answer) })
	switch {
	case len(answer.PublishedOn) > 0:
		answer.Published = facts.Yes
	case errors.Is(err, errDiffers):
		answer.Published, answer.Reason = facts.No, err.Error()
	default:
		answer.Published, answer.Reason = facts.Unknown, cmp.Or(err, errDamaged).Error()
	}
	return answer
}

// compare fills in what it finds, and returns the reason in case that is nothing.
func (r *Repo) compare(q Query, answer *Answer) error {
	s := search{Query: q, history: &r.history, refs: &r.refs, results: map[entry]error{}}
	answer.Ref = r.refs.branch()
	if s.from, s.fromErr = r.start(q.From); s.fromErr == nil {
		if e, _ := r.history.lookup(s.from.root(), q.Path); e.kind != absent {
			answer.Commit = s.from.id.String()
		}
	}
	if !r.config.hasRemote(q.Remote) {
		return fmt.Errorf("the clone has no remote %q", q.Remote)
	}

	var reason error
	try := func(p published, also ...string) {
		c, err := s.on(p)
		if err != nil {
			if len(also) > 0 || !errors.Is(err, errNotCommit) { // a tag may name a blob
				reason = weightier(reason, err)
			}
			return
		}
		if len(answer.PublishedOn) == 0 {
			answer.Commit, answer.Ref = c.id.String(), p.name
		}
		if !slices.Contains(answer.PublishedOn, p.name) {
			answer.PublishedOn = append(append(answer.PublishedOn, p.name), also...)
		}
	}
	main, reason := r.defaultBranch(q.Remote)
	if reason == nil {
		try(main, facts.DefaultBranch)
	}
	if q.Refs == nil {
		return reason
	}
	others, err := r.allPublished(q.Remote)
	for _, p := range others {
		if p != main && q.Refs(p.name) {
			try(p)
		}
	}
	return weightier(reason, err)
}

// weightier keeps the first reason, but a doubt outweighs a difference.
func weightier(first, second error) error {
	if first == nil || second != nil && errors.Is(first, errDiffers) && !errors.Is(second, errDiffers) {
		return second
	}
	return first
}

func (r *Repo) start(from string) (*commit, error) {
	if from == "" {
		id, err := r.refs.head()
		if errors.Is(err, errNoRef) {
			return nil, errors.New("the clone has no commit checked out")
		}
		if err != nil {
			return nil, err
		}
		return r.history.commit(id)
	}
	if id, err := parseID(from); err == nil {
		if c, err := r.history.commit(id); !errors.Is(err, errMissing) {
			return c, err
		}
	}
	return nil, fmt.Errorf("commit %.12s is not in this clone; fetch it", from)
}

func (r *Repo) defaultBranch(remote string) (published, error) {
	switch head := r.refs.get(remoteRefs + remote + "/HEAD"); {
	case head.target != "":
		if name := r.config.publishedAs(remote, head.target); name != "" && strings.HasPrefix(head.target, remoteRefs) {
			return published{name, head.target}, nil
		}
		return published{}, fmt.Errorf("%s/HEAD names no branch that is fetched from %[1]s; run git remote set-head %[1]s --auto", remote)
	case head.err != nil && !errors.Is(head.err, errNoRef):
		return published{}, head.err
	}
	for _, name := range []string{"main", "master"} {
		if ref := r.config.tracking(remote, name); ref != "" && !errors.Is(r.refs.get(ref).err, errNoRef) {
			return published{name, ref}, nil
		}
	}
	return published{}, fmt.Errorf("%s/main is not in this clone; fetch it", remote)
}

func (r *Repo) allPublished(remote string) ([]published, error) {
	if all, ok := r.published[remote]; ok {
		return all, nil
	}
	refs, err := r.refs.list()
	if err = cmp.Or(err, r.history.spend(len(refs)*(stepWork+4*len(r.config.refspecs))), r.history.spend(0)); err != nil {
		return nil, err
	}
	var all []published
	for _, ref := range refs {
		if name := r.config.publishedAs(remote, ref); name != "" {
			all = append(all, published{name, ref})
		}
	}
	put(&r.published, remote, all)
	return all, nil
}

// search is one query under way.
type search struct {
	Query
	history *history
	refs    *refs
	from    *commit
	fromErr error
	results map[entry]error
}

// on returns a commit of a ref that holds the content.
func (s *search) on(p published) (*commit, error) {
	value := s.refs.get(p.ref)
	if value.target != "" {
		return nil, fmt.Errorf("%s only points to another ref of this clone", p)
	}
	var tip *commit
	err := value.err
	if err == nil {
		tip, err = s.history.commit(value.id)
	}
	if errors.Is(err, errNoRef) || errors.Is(err, errMissing) {
		return nil, fmt.Errorf("%s is not in this clone; fetch it", p)
	}
	if err != nil {
		return nil, err
	}
	reason := s.in(tip)
	if reason == nil {
		return tip, nil
	}
	if s.fromErr != nil {
		return nil, s.fromErr
	}
	// Most checkouts are as they were where they branched off, and trying that first saves reading the trees between.
	span := s.history.span(tip, s.from)
	if last := span.commits[len(span.commits)-1]; s.in(last) == nil {
		return last, nil
	}
	versions := s.history.versions(span, s.Path)
	for _, v := range versions.list {
		err := s.equal(v.entry)
		if err == nil {
			err = s.linkedIn(v.commit)
		}
		if err == nil {
			return v.commit, nil
		}
		reason = weightier(reason, err)
	}
	switch reason = weightier(reason, versions.err); {
	case errors.Is(reason, errDiffers):
		return nil, fmt.Errorf("%w from %s", errDiffers, p)
	case errors.Is(reason, errMissing):
		return nil, fmt.Errorf("part of the history of %s is not in this shallow or partial clone; pull it, or fetch it whole", p)
	}
	return nil, reason
}

func (s *search) in(c *commit) error {
	e, err := s.history.lookup(c.root(), s.Path)
	if err != nil {
		return err
	}
	if err := s.equal(e); err != nil {
		return err
	}
	return s.linkedIn(c)
}

func (s *search) equal(e entry) error {
	err, ok := s.results[e]
	if !ok {
		err = s.Content.equal(s.history, e)
		s.results[e] = err
	}
	return err
}
