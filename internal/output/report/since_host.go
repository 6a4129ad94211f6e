package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// comparison gathers changes one host at a time.
type comparison struct {
	byHost bool
	filter Filter
	places map[event][]Place
}

type event struct {
	kind, id      string
	plugin        bool
	before, after State
}

// side is what one host had, then or now. Of the copies of one folder, the worst comes first.
type side struct {
	audits []*Audit
	copies []*Copy
}

func (c *comparison) sides(inv *Inventory) map[string]*side {
	sides := map[string]*side{}
	of := func(audit *Audit) *side {
		host := ""
		if c.byHost {
			host = audit.Host
		}
		if sides[host] == nil {
			sides[host] = new(side)
		}
		return sides[host]
	}
	for _, audit := range inv.Audits {
		of(audit).audits = append(of(audit).audits, audit)
	}
	for _, skill := range inv.Skills {
		for i := range skill.Copies {
			s := of(skill.Copies[i].Audit)
			s.copies = append(s.copies, &skill.Copies[i])
		}
	}
	return sides
}

type slot struct{ path, id string }

// index keeps the worst copy where several audits saw the same folder. It also groups the copies by plugin.
func (c *comparison) index(s *side) (slots map[slot]*Copy, plugins map[string][]*Copy) {
	slots, plugins = map[slot]*Copy{}, map[string][]*Copy{}
	for _, one := range s.copies {
		key := slot{one.Path, one.Facts.ID}
		if !c.byHost {
			key.path = one.ShortPath()
		}
		if held := slots[key]; held == nil || Rank(one.Verdict()) < Rank(held.Verdict()) {
			slots[key] = one
		}
		if id := one.plugin.ID; id != "" {
			plugins[id] = append(plugins[id], one)
		}
	}
	return slots, plugins
}

func (c *comparison) compare(then, now *side) {
	before, pluginsBefore := c.index(then)
	after, pluginsAfter := c.index(now)
	// An update moves all of a plugin's skills to another folder, so it is told once, of the plugin.
	told := map[string]bool{}
	for _, plugins := range []map[string][]*Copy{pluginsBefore, pluginsAfter} {
		for id := range plugins {
			if was, is := pluginsBefore[id], pluginsAfter[id]; !told[id] && release(was) != release(is) && !c.wasUnnamed(is, before) {
				told[id] = true
				c.note(event{id: id, plugin: true, before: pluginState(was), after: pluginState(is)}, was, is, now)
			}
		}
	}
	for key, is := range after {
		switch was := before[key]; {
		case told[is.plugin.ID]:
		case was == nil:
			c.note(event{id: key.id, after: is.state()}, nil, []*Copy{is}, now)
		case was.state() != is.state():
			c.note(event{id: key.id, before: was.state(), after: is.state()}, []*Copy{was}, []*Copy{is}, now)
		}
	}
	for key, was := range before {
		if after[key] == nil && !told[was.plugin.ID] {
			c.note(event{id: key.id, before: was.state()}, []*Copy{was}, nil, now)
		}
	}
}

// wasUnnamed reports whether a plugin's skills were there already, in an audit saved before facts named plugins.
func (c *comparison) wasUnnamed(members []*Copy, before map[slot]*Copy) bool {
	return slices.ContainsFunc(members, func(member *Copy) bool {
		was := before[slot{member.Path, member.Facts.ID}]
		return was != nil && was.plugin.ID == ""
	})
}

func (c *comparison) note(e event, was, is []*Copy, now *side) {
	both := slices.Concat(is, was)
	if !slices.ContainsFunc(both, func(one *Copy) bool { return c.filter.keeps(*one) }) {
		return
	}
	switch {
	case len(was) == 0:
		e.kind = Appeared
	case len(is) > 0:
		e.kind = Changed
	case c.lookedFor(was[0], now):
		e.kind = Went
	default:
		e.kind = NotAudited
	}
	place := Place{both[0].Audit.Host, both[0].ShortPath()}
	if e.plugin {
		place.Path = both[0].plugin.Path
	}
	c.places[e] = append(c.places[e], place)
}

// lookedFor reports whether a present audit would have found the copy.
func (c *comparison) lookedFor(gone *Copy, now *side) bool {
	if slices.ContainsFunc(now.copies, func(one *Copy) bool { return one.Facts.Unsearched() && within(gone.Path, one.Path) }) {
		return false
	}
	old, project := gone.Audit, ""
	inProject := gone.root.InProject || gone.Facts.Tier == facts.TierProject || gone.Facts.Tier == facts.TierExternal
	for _, folder := range old.Projects {
		if inProject && within(gone.Path, folder) && len(folder) > len(project) {
			project = folder
		}
	}
	return slices.ContainsFunc(now.audits, func(audit *Audit) bool {
		sameProject := !c.byHost || audit.Project == old.Project
		switch {
		case audit.Health != nil && old.Health != nil && audit.user() != old.user():
			return false
		case project != "":
			return slices.Contains(audit.Projects, project) || audit.Project == project && len(audit.Scope) == 0
		case len(audit.Scope) > 0 || len(old.Scope) > 0 && gone.root.Path == "":
			return sameProject && slices.Equal(audit.Scope, old.Scope)
		}
		return !inProject || sameProject || slices.Contains(audit.Projects, old.Project)
	})
}

func within(path, folder string) bool {
	return strings.HasPrefix(Slashes(path)+"/", strings.TrimSuffix(Slashes(folder), "/")+"/")
}

func (c Copy) state() State {
	return State{Digest: c.Facts.Digest, Tier: c.Facts.Tier, Verdict: c.Verdict(), Objections: c.Objections()}
}

// release is equal for the same installed versions of a plugin.
func release(members []*Copy) string {
	var releases []string
	for _, member := range members {
		releases = append(releases, member.plugin.Version+"\x00"+member.plugin.Digest)
	}
	return strings.Join(distinct(releases), "\x00")
}

// pluginState has the findings of all that the plugin holds, so that an update hides no denial.
func pluginState(members []*Copy) State {
	if len(members) == 0 {
		return State{}
	}
	all := Copy{Decision: &decision.Decision{Allow: true}}
	var versions []string
	for _, member := range members {
		versions = append(versions, member.plugin.Version)
		all.Decision.Allow, all.Decision.Findings = all.Decision.Allow && member.Decision.Allow, append(all.Decision.Findings, member.Decision.Findings...)
	}
	last := slices.MaxFunc(members, func(a, b *Copy) int { return cmp.Compare(a.plugin.Path, b.plugin.Path) })
	return State{last.plugin.Digest, last.Facts.Tier, all.Verdict(), all.Objections(), strings.Join(distinct(versions), ", ")}
}
