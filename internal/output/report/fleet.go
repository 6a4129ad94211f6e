package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Conflict is an id that stands for different content in different places.
type Conflict struct {
	ID string
	// Versions holds each content with its copies under this id, the most widespread first.
	Versions []*Skill
}

// Conflicts lists the ids with differing content.
func (inv *Inventory) Conflicts() []Conflict {
	var versions []*Skill
	for _, skill := range inv.Skills {
		for _, copies := range groupBy(skill.Copies, func(c Copy) string { return c.Facts.ID }) {
			if copies[0].Facts.Digest != "" {
				versions = append(versions, &Skill{Copy: copies[0], Copies: copies})
			}
		}
	}
	var conflicts []Conflict
	for _, sameID := range groupBy(versions, func(s *Skill) string { return s.Facts.ID }) {
		if slices.ContainsFunc(sameID, func(s *Skill) bool { return s.Facts.Digest != sameID[0].Facts.Digest }) {
			slices.SortStableFunc(sameID, func(a, b *Skill) int { return len(b.Copies) - len(a.Copies) })
			conflicts = append(conflicts, Conflict{sameID[0].Facts.ID, sameID})
		}
	}
	slices.SortFunc(conflicts, func(a, b Conflict) int { return cmp.Compare(a.ID, b.ID) })
	return conflicts
}

// Hosts names the audited hosts.
func (inv *Inventory) Hosts() []string { return inv.hostsWhere(func(*Audit) bool { return true }) }

// Outdated names the hosts with an audit under another policy than the current one.
func (inv *Inventory) Outdated() []string { return inv.hostsWhere(inv.IsOutdated) }

// IsOutdated reports whether an audit was made under another policy than the current one.
func (inv *Inventory) IsOutdated(audit *Audit) bool { return audit.Policy.Digest != inv.Policy.Digest }

// Observing names the hosts where policy denies nothing.
func (inv *Inventory) Observing() []string {
	return inv.hostsWhere(func(audit *Audit) bool { return audit.Policy.Mode == "observe" })
}

func (inv *Inventory) hostsWhere(wanted func(*Audit) bool) []string {
	hosts := []string{}
	for _, audit := range inv.Audits {
		if wanted(audit) {
			hosts = append(hosts, audit.Host)
		}
	}
	return distinct(hosts)
}

// choosePolicy takes the named policy, or else the one that most audits used. Digests have no order,
// so a tie goes to the policy of the newest audit.
func (inv *Inventory) choosePolicy(digest string) {
	groups := inv.byPolicy()
	if digest != "" {
		digest = "sha256:" + strings.TrimPrefix(digest, "sha256:")
		inv.Policy.Digest, inv.PolicyBasis = digest, "named with --current-policy"
		groups = slices.DeleteFunc(groups, func(audits []*Audit) bool { return !strings.HasPrefix(audits[0].Policy.Digest, digest) })
	} else if len(groups) > 1 {
		inv.PolicyBasis = "used by the most audits"
	}
	if len(groups) == 0 {
		return
	}
	byTime := func(a, b *Audit) int { return a.Time.Compare(b.Time) }
	chosen := slices.MaxFunc(groups, func(a, b []*Audit) int {
		return cmp.Or(len(a)-len(b), byTime(slices.MaxFunc(a, byTime), slices.MaxFunc(b, byTime)))
	})
	inv.Policy = slices.MaxFunc(chosen, byDetail).Policy
}

// byDetail prefers a report to JSON Lines, which do not describe the rules.
func byDetail(a, b *Audit) int { return len(a.Policy.Rules) - len(b.Policy.Rules) }

// Policies lists each distinct policy once.
func (inv *Inventory) Policies() []decision.Policy {
	policies := []decision.Policy{}
	for _, audits := range inv.byPolicy() {
		policies = append(policies, slices.MaxFunc(audits, byDetail).Policy)
	}
	return policies
}

func (inv *Inventory) byPolicy() [][]*Audit {
	return groupBy(inv.Audits, func(audit *Audit) string { return audit.Policy.Digest })
}
