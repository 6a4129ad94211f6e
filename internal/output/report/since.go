package report

import (
	"cmp"
	"slices"
	"time"
)

// Kinds of change.
const (
	Appeared = "appeared"
	Changed  = "changed"
	Went     = "went"
)

// Changes is the difference from an older inventory.
type Changes struct {
	// Since is the time of the newest of the older audits.
	Since  time.Time `json:"since"`
	Skills []Change  `json:"skills"`
	// SilentHosts were audited then and not now. Their skills are unknown, not gone.
	NewHosts    []string `json:"new_hosts"`
	SilentHosts []string `json:"silent_hosts"`
}

// Change is one thing that happened to a skill, in every place where it happened.
type Change struct {
	Kind string `json:"change"`
	ID   string `json:"id"`
	// Before is zero for a skill that appeared, and After for one that went.
	Before State   `json:"before,omitzero"`
	After  State   `json:"after,omitzero"`
	Places []Place `json:"places"`
}

// State is what is compared.
type State struct {
	Digest     string `json:"digest"`
	Tier       string `json:"tier"`
	Verdict    string `json:"verdict"`
	Objections string `json:"objections"`
}

// Place is a folder on a host.
type Place struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Compare records what differs from old. Two single audits are compared whatever their hosts, and by
// paths within the project, because CI names its machines and checkouts anew for each run.
func (inv *Inventory) Compare(old *Inventory) {
	byHost := inv.Fleet() || old.Fleet()
	changes := &Changes{Skills: []Change{}, NewHosts: []string{}, SilentHosts: []string{}}
	if byHost {
		changes.NewHosts, changes.SilentHosts = without(inv.Hosts(), old.Hosts()), without(old.Hosts(), inv.Hosts())
	}
	for _, audit := range old.Audits {
		if audit.Time.After(changes.Since) {
			changes.Since = audit.Time
		}
	}

	type event struct {
		kind, id      string
		before, after State
	}
	places := map[event][]Place{}
	note := func(kind string, c *Copy, before, after State) {
		key := event{kind, c.Facts.ID, before, after}
		places[key] = append(places[key], Place{c.Audit.Host, c.ShortPath()})
	}
	then, now := old.bySlot(byHost), inv.bySlot(byHost)
	for slot, c := range now {
		if earlier := then[slot]; earlier == nil {
			note(Appeared, c, State{}, c.state())
		} else if before, after := earlier.state(), c.state(); before != after {
			note(Changed, c, before, after)
		}
	}
	for slot, c := range then {
		if _, silent := slices.BinarySearch(changes.SilentHosts, c.Audit.Host); now[slot] == nil && !silent {
			note(Went, c, c.state(), State{})
		}
	}
	for key, where := range places {
		slices.SortFunc(where, comparePlaces)
		changes.Skills = append(changes.Skills, Change{key.kind, key.id, key.before, key.after, where})
	}
	kinds := []string{Changed, Appeared, Went}
	slices.SortFunc(changes.Skills, func(a, b Change) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), Rank(a.After.Verdict)-Rank(b.After.Verdict),
			cmp.Compare(a.ID, b.ID), comparePlaces(a.Places[0], b.Places[0]))
	})
	inv.Changes = changes
	inv.Unreadable = append(inv.Unreadable, old.Unreadable...)
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path))
}

func (c Copy) state() State { return State{c.Facts.Digest, c.Facts.Tier, c.Verdict(), c.Objections()} }

type slot struct{ host, path, id string }

// bySlot keeps the worst copy where several audits of a host saw the same folder.
func (inv *Inventory) bySlot(byHost bool) map[slot]*Copy {
	slots := map[slot]*Copy{}
	for _, skill := range inv.Skills {
		for i, c := range skill.Copies {
			key := slot{"", c.ShortPath(), c.Facts.ID}
			if byHost {
				key = slot{c.Audit.Host, c.Facts.Path, c.Facts.ID}
			}
			if slots[key] == nil {
				slots[key] = &skill.Copies[i]
			}
		}
	}
	return slots
}

// without returns the names that are not in sorted.
func without(names, sorted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}
