package origin

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/origin/gitrepo"
)

// fromPlugin gives the harness's record of the skill's plugin, checked against the harness's clone where it keeps one.
func (s *Search) fromPlugin() []facts.OriginRecord {
	if s.plugin == nil {
		return nil
	}
	fetched := s.plugin.Fetched()
	if fetched.File == "" {
		return nil
	}
	doubt, inPlugin := cmp.Or(fetched.Doubt, s.doubtAboutFile(fetched.File)), below(s.plugin.Path, s.path)
	var clone *gitrepo.Repo
	if fetched.Clone != "" {
		fetched.Clone = workdir.Real(fetched.Clone)
		clone = s.repos.Enclosing(fetched.Clone)
	}
	if fetched.URL == "" && clone != nil && clone != s.repo {
		// This is a copy out of a local marketplace, which the clone around that folder can account for.
		return s.fromRemotes(clone, filepath.Join(fetched.Clone, fetched.Path, inPlugin), cmp.Or(doubt, clone.Doubt))
	}
	r := record("plugin", fetched.URL, doubt)
	if fetched.FromCatalogue {
		r.Via = "catalogue"
	}
	shop := record("plugin", fetched.Marketplace, doubt)
	if shop.Source != "" && shop.Assurance == facts.AssuranceClaimed {
		r.Assurance, r.Reason = shop.Assurance, shop.Reason
	}
	r.Marketplace, r.Path = shop.Source, strings.Trim(path.Clean("/"+fetched.Path+"/"+inPlugin), "/")
	if clone != nil && clone.Top == fetched.Clone && len(clone.Remotes) > 0 {
		if source, _ := giturl.Source(clone.Remotes[0].URL); source == r.Source {
			s.compare(&r, clone, clone.Remotes[0].Name, fetched.Commit)
		}
	}
	r.Commit, r.Ref = cmp.Or(r.Commit, fetched.Commit), cmp.Or(fetched.Ref, r.Ref)
	if r.Published == facts.Unknown {
		if fetched.Commit == "" && fetched.Clone != "" {
			// Only a marketplace's name ties the plugin to this address, so its bytes had to show the rest.
			r.Assurance = facts.AssuranceClaimed
		}
		s.onRefs(&r, RefsOf(fetched.Ref))
		r.Reason = cmp.Or(r.Reason, "the harness keeps no copy of that commit to compare with")
	}
	if !fetched.Pinned {
		return []facts.OriginRecord{r}
	}
	// By naming a commit, the marketplace publishes those bytes itself.
	shop.Marketplace, shop.Ref = shop.Source, fetched.MarketplaceRef
	s.onRefs(&shop, RefsOf(shop.Ref))
	shop.Reason = cmp.Or(shop.Reason, "its catalogue pins the commit, of which the harness keeps no copy")
	return []facts.OriginRecord{r, shop}
}
