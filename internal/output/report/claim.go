package report

import (
	"time"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// Claim is what an attestation says of an audit. It repeats the decisions, so that it is evidence without its report.
type Claim struct {
	Origin
	PolicyDigest string           `json:"policy_digest"`
	Mode         string           `json:"mode"`
	Summary      decision.Summary `json:"summary"`
	Decisions    []judged         `json:"decisions"`
}

type judged struct {
	ID            string   `json:"id"`
	Digest        string   `json:"digest"`
	ContentDigest string   `json:"content_digest"`
	Tier          string   `json:"tier"`
	Allow         bool     `json:"allow"`
	DeniedBy      []string `json:"denied_by,omitempty"`
	WarnedBy      []string `json:"warned_by,omitempty"`
	Waived        []string `json:"waived,omitempty"`
}

// Claim describes the inventory of one audit.
func (inv *Inventory) Claim() Claim {
	audit := inv.Audits[0]
	claim := Claim{Origin: audit.Origin(), PolicyDigest: audit.Policy.Digest, Mode: audit.Policy.Mode, Summary: inv.Summary, Decisions: []judged{}}
	for _, skill := range inv.Skills {
		f := skill.Facts
		claim.Decisions = append(claim.Decisions, judged{
			f.ID, f.Digest, f.ContentDigest, f.Tier, skill.Decision.Allow, skill.Rules(Failed), skill.Rules(Warned), skill.Rules(Waived),
		})
	}
	return claim
}

// MergedClaim is what an attestation says of a merged report.
type MergedClaim struct {
	Time         time.Time        `json:"time"`
	Version      string           `json:"version"`
	PolicyDigest string           `json:"policy_digest"`
	Hosts        int              `json:"hosts"`
	Summary      decision.Summary `json:"summary"`
	Filter       Filter           `json:"filter"`
	Unreadable   int              `json:"unreadable"`
	// From, To and Logs are set for evidence over a period.
	From string     `json:"from,omitempty"`
	To   string     `json:"to,omitempty"`
	Logs []LogCheck `json:"logs,omitempty"`
}

// MergedClaim describes the inventory of saved audits.
func (inv *Inventory) MergedClaim() MergedClaim {
	claim := MergedClaim{
		Time: inv.Time, Version: inv.Version, PolicyDigest: inv.Policy.Digest, Hosts: len(inv.Hosts()), Summary: inv.Summary,
		Filter: inv.Filter, Unreadable: len(inv.Unreadable),
	}
	if p := inv.Period; p != nil {
		claim.From, claim.To, claim.Logs = p.From, p.To, p.Logs
	}
	return claim
}
