package gitrepo

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/lock"
)

// FinishAt is Finish for the skill at a real path. What its links draw in is compared where it really lies,
// and so is each link on the way there.
func (c *Content) FinishAt(skill string, listing *lock.Listing) {
	// parts is keyed by the path of the link that was followed, and "" is the skill's own.
	parts := map[string]*lock.Listing{"": {Gaps: listing.Gaps}}
	for _, link := range listing.Links {
		if link.Leads == lock.LeadsPinned {
			parts[link.Path] = &lock.Listing{}
		}
	}
	split := func(name, from string) (*lock.Listing, string) {
		link, _ := listing.Behind(from)
		return parts[link.Path], strings.TrimPrefix(strings.TrimPrefix(name, link.Path), "/")
	}
	for _, file := range listing.Files {
		part, name := split(file.Path, file.Path)
		file.Path = name
		part.Files = append(part.Files, file)
	}
	for _, link := range listing.Links {
		part, name := split(link.Path, path.Dir(link.Path))
		link.Path = name
		part.Links = append(part.Links, link)
	}
	for _, unpinned := range listing.Unpinned {
		part, name := split(unpinned, unpinned)
		part.Unpinned = append(part.Unpinned, name)
	}
	c.Finish(parts[""])
	add := func(place string, part *lock.Listing) {
		way, err := filepath.Rel(skill, place)
		content := &Content{blobs: c.blobs}
		content.Finish(part)
		c.whole, c.linked = c.whole && err == nil, append(c.linked, linked{filepath.ToSlash(way), content})
	}
	for _, link := range listing.Links {
		if link.Leads == lock.LeadsPinned {
			add(link.Resolved, parts[link.Path])
		}
	}
	for _, hop := range listing.Hops {
		add(hop.Path, &lock.Listing{Links: []lock.Link{{Kind: hop.Kind, Target: hop.Target}}})
	}
}

// linked is content elsewhere in the repository, with the way there from the skill.
type linked struct {
	way     string
	content *Content
}

// linkedIn returns nil if a commit also holds all that the skill's links draw in.
func (s *search) linkedIn(c *commit) error {
	for _, l := range s.Content.linked {
		place := path.Join(s.Path, l.way)
		if !filepath.IsLocal(place) {
			return errDiffers
		}
		e, err := s.history.lookup(c.root(), place)
		if err == nil {
			err = l.content.equal(s.history, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
