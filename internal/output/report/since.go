package report

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Kinds of change.
const (
	Appeared = "appeared"
	Changed  = "changed"
	Went     = "went"
	// NotAudited is for a skill in a place that no present audit looked at. It may still be there.
	NotAudited = "not audited"
)

// Changes is the difference from an older inventory.
type Changes struct {
	// Since is the time of the newest of the older audits.
	Since  time.Time `json:"since"`
	Skills []Change  `json:"skills"`
	// SilentHosts were audited then and not now. Their skills are unknown, not gone.
	NewHosts    []string `json:"new_hosts"`
	SilentHosts []string `json:"silent_hosts"`
	// Reversed is true if the audits that should be the older ones are the newer.
	Reversed bool `json:"reversed,omitempty"`
	// silent holds the last audits of the SilentHosts.
	silent []*Audit
}

// Change is one thing that happened to a skill or a whole plugin, in every place where it happened.
type Change struct {
	Kind   string `json:"change"`
	ID     string `json:"id"`
	Plugin bool   `json:"plugin,omitempty"`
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
	// Version is set for a plugin.
	Version string `json:"version,omitempty"`
}

// Place is a folder on a host.
type Place struct {
	Host string `json:"host"`
	Path string `json:"path"`
}

// Compare records what differs from old, of all that the Filter keeps on either side. Two single audits are compared
// whatever their hosts, and by paths within the project, because CI names its machines and checkouts anew for each run.
func (inv *Inventory) Compare(old *Inventory) {
	c := comparison{byHost: inv.Fleet() || old.Fleet(), filter: inv.Filter, places: map[event][]Place{}}
	changes := &Changes{Since: old.newest(), Skills: []Change{}, NewHosts: []string{}, SilentHosts: []string{}}
	changes.Reversed = changes.Since.After(inv.newest()) && !inv.newest().IsZero()
	then, now := c.sides(old), c.sides(inv)
	for _, host := range slices.Sorted(maps.Keys(now)) {
		if then[host] == nil && c.filter.keepsHost(host) {
			changes.NewHosts = append(changes.NewHosts, host)
		}
		c.compare(cmp.Or(then[host], new(side)), now[host])
	}
	for _, host := range slices.Sorted(maps.Keys(then)) {
		if now[host] == nil && c.filter.keepsHost(host) {
			changes.SilentHosts, changes.silent = append(changes.SilentHosts, host), append(changes.silent, then[host].audits...)
		}
	}
	for key, where := range c.places {
		slices.SortFunc(where, comparePlaces)
		changes.Skills = append(changes.Skills, Change{key.kind, key.id, key.plugin, key.before, key.after, where})
	}
	kinds := []string{Changed, Appeared, Went, NotAudited}
	slices.SortFunc(changes.Skills, func(a, b Change) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), Rank(a.After.Verdict)-Rank(b.After.Verdict),
			cmp.Compare(a.ID, b.ID), comparePlaces(a.Places[0], b.Places[0]))
	})
	inv.Changes = changes
	inv.Unreadable = append(inv.Unreadable, old.Unreadable...)
}

// newest is the latest date of an audit that can be right.
func (inv *Inventory) newest() (newest time.Time) {
	for _, audit := range inv.Audits {
		if audit.Time.After(newest) && !inv.Expected.InFuture(audit.Time) {
			newest = audit.Time
		}
	}
	return newest
}

// Silent lists the last audits of the SilentHosts.
func (c *Changes) Silent() []*Audit { return c.silent }

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Path, b.Path))
}
