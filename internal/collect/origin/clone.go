package origin

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/origin/gitrepo"
)

const viaGit = "git"

// fromClone gives a record for each remote of the clone around the skill.
func (s *Search) fromClone() []facts.OriginRecord {
	if s.repo == nil {
		return nil
	}
	doubt := s.repo.Doubt
	// A plugin that came as an archive can bring a .git of its author's making.
	if s.plugin != nil && workdir.Within(s.repo.Top, s.plugin.Path) && workdir.Real(s.plugin.Fetched().Clone) != s.repo.Top {
		doubt = "the repository came inside the plugin"
	}
	return s.fromRemotes(s.repo, s.path, doubt)
}

// fromRemotes compares the skill with what each remote published at a path in the clone.
func (s *Search) fromRemotes(repo *gitrepo.Repo, path, doubt string) (records []facts.OriginRecord) {
	for _, remote := range repo.Remotes {
		r := record(viaGit, remote.URL, doubt)
		if r.Source == "" {
			continue
		}
		r.Path = below(repo.Top, path)
		s.compare(&r, repo, remote.Name, "")
		// A fork is its upstream's only for what the upstream published.
		if !remote.Primary && r.Published != facts.Yes {
			r.Assurance = facts.AssuranceClaimed
		} else if r.Published != facts.Yes {
			if stray := repo.Stray(remote.Name); stray != "" {
				r.Assurance, r.Reason = facts.AssuranceClaimed, cmp.Or(doubt, stray)
			}
		}
		records = append(records, r)
	}
	return records
}

// compare fills in what a clone shows of the record. from is the commit that the record names, or "".
func (s *Search) compare(r *facts.OriginRecord, repo *gitrepo.Repo, remote, from string) {
	answer := repo.Compare(gitrepo.Query{Remote: remote, Path: r.Path, From: from, Content: s.content, Refs: s.refsNamed(r.Source)})
	r.Published, r.PublishedOn, r.Commit, r.Ref = answer.Published, answer.PublishedOn, answer.Commit, answer.Ref
	r.Reason = cmp.Or(r.Reason, answer.Reason)
}

// below is the slash-separated way from a folder to a path in it.
func below(folder, path string) string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(path, folder)), "/")
}
