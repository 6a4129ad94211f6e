package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Waiver is an exception as it stands at the time of the report.
type Waiver struct {
	decision.Waiver
	// DaysLeft is 0 on the last day, and negative after it or if the date cannot be read.
	DaysLeft int
	// Skills counts those with a finding that it waives.
	Skills int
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

// Waivers lists the waivers of all audits, the first to end first.
func (inv *Inventory) Waivers() []*Waiver {
	waivers := map[decision.Waiver]*Waiver{}
	find := func(waiver decision.Waiver) *Waiver {
		if waivers[waiver] == nil {
			waivers[waiver] = &Waiver{Waiver: waiver, DaysLeft: waiver.DaysLeft(inv.Time)}
		}
		return waivers[waiver]
	}
	for _, audit := range inv.Audits {
		for _, waiver := range audit.Policy.Waivers {
			find(waiver)
		}
	}
	for _, skill := range inv.Skills {
		used := map[*Waiver]bool{}
		for _, c := range skill.Copies {
			for _, finding := range c.Decision.Findings {
				if finding.Waiver != nil {
					used[find(*finding.Waiver)] = true
				}
			}
		}
		for waiver := range used {
			waiver.Skills++
		}
	}
	return slices.SortedFunc(maps.Values(waivers), func(a, b *Waiver) int {
		return cmp.Or(a.DaysLeft-b.DaysLeft, cmp.Compare(fmt.Sprint(a.Waiver), fmt.Sprint(b.Waiver)))
	})
}

// OpenWaivers counts the waivers that still hold.
func OpenWaivers(waivers []*Waiver) int {
	return len(slices.DeleteFunc(slices.Clone(waivers), (*Waiver).Expired))
}
