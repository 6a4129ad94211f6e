package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Waiver is an exception as it stands at the time of the report.
type Waiver struct {
	decision.Waiver
	// DaysLeft is 0 on the last day, and negative after it or if the date cannot be read.
	DaysLeft int
	// Skills counts those with a finding that it waives, and Hosts names where they are.
	Skills int
	Hosts  []string
}

// Expired reports whether the waiver's last day is past.
func (w *Waiver) Expired() bool { return w.DaysLeft < 0 }

// Expiring reports whether the waiver is open and ends soon.
func (w *Waiver) Expiring() bool { return !w.Expired() && w.DaysLeft <= decision.ExpiringDays }

// Remaining words the time left.
func (w *Waiver) Remaining() string {
	switch {
	case w.Expired():
		return "expired"
	case w.DaysLeft == 0:
		return "last day"
	}
	return prose.Count(w.DaysLeft, "day") + " left"
}

// WaiverKey is equal for all hosts' copies of one waiver. Its Root is empty: each host spells out
// "~" and relative paths in its own way.
type WaiverKey struct {
	decision.Waiver
	// Nth tells apart the waivers of one policy that differ in nothing but their roots.
	Nth int `json:"nth"`
}

// KeyOfWaiver identifies a waiver, given all the waivers of its host's policy.
func KeyOfWaiver(waiver decision.Waiver, all []decision.Waiver) WaiverKey {
	key := WaiverKey{Waiver: waiver}
	key.Root = ""
	for _, earlier := range all[:max(0, slices.Index(all, waiver))] {
		if earlier.Root = ""; earlier == key.Waiver {
			key.Nth++
		}
	}
	return key
}

// CommonRoot is the end that two hosts' spellings of a waiver's root share, as in "…/.claude/skills".
func CommonRoot(a, b string) string {
	if a == b {
		return a
	}
	first, second := strings.Split(Slashes(a), "/"), strings.Split(Slashes(b), "/")
	shared := 0
	for shared < min(len(first), len(second)) && first[len(first)-1-shared] == second[len(second)-1-shared] {
		shared++
	}
	return strings.Join(append([]string{"…"}, first[len(first)-shared:]...), "/")
}

// Waivers lists the waivers of all audits, the first to end first.
func (inv *Inventory) Waivers() []*Waiver {
	waivers := map[WaiverKey]*Waiver{}
	find := func(waiver decision.Waiver, audit *Audit) *Waiver {
		key := KeyOfWaiver(waiver, audit.Policy.Waivers)
		if waivers[key] == nil {
			waivers[key] = &Waiver{Waiver: waiver, DaysLeft: waiver.DaysLeft(inv.Expected.Now)}
		}
		waivers[key].Root = CommonRoot(waivers[key].Root, waiver.Root)
		return waivers[key]
	}
	for _, audit := range inv.Audits {
		for _, waiver := range audit.Policy.Waivers {
			find(waiver, audit)
		}
	}
	for _, skill := range inv.Skills {
		used := map[*Waiver]bool{}
		for _, c := range skill.Copies {
			for _, finding := range c.Decision.Findings {
				if finding.Waiver != nil {
					waiver := find(*finding.Waiver, c.Audit)
					used[waiver], waiver.Hosts = true, append(waiver.Hosts, c.Audit.Host)
				}
			}
		}
		for waiver := range used {
			waiver.Skills++
		}
	}
	for _, waiver := range waivers {
		waiver.Hosts = distinct(waiver.Hosts)
	}
	return slices.SortedFunc(maps.Values(waivers), func(a, b *Waiver) int {
		return cmp.Or(a.DaysLeft-b.DaysLeft, cmp.Compare(fmt.Sprint(a.Waiver), fmt.Sprint(b.Waiver)))
	})
}

// OpenWaivers counts the waivers that still hold.
func OpenWaivers(waivers []*Waiver) int {
	return len(slices.DeleteFunc(slices.Clone(waivers), (*Waiver).Expired))
}
