package decision

import "time"

// ReportSchema names this version of the report.
const ReportSchema = "skillvisa.report/v1"

// Report is one audit of one machine.
type Report struct {
	Schema string    `json:"schema"`
	Host   string    `json:"host"`
	Time   time.Time `json:"time"`
	// Version is that of the skillvisa that made the report.
	Version string `json:"version"`
	Project string `json:"project"`
	// Scope lists the paths and the harness that the audit was limited to. It is empty for all roots.
	Scope   []string `json:"scope,omitempty"`
	Policy  Policy   `json:"policy"`
	Summary Summary  `json:"summary"`
	// Notices are remarks on the configuration, such as ignored settings and waivers about to expire.
	Notices []string `json:"notices"`
	// Projects lists every project that an audit of the whole machine covered.
	Projects []string `json:"projects,omitempty"`
	// Health is nil unless the whole machine was audited.
	Health  *Health  `json:"health,omitempty"`
	Results []Result `json:"results"`
}

// Policy describes the rules and settings that were in force.
type Policy struct {
	Digest  string `json:"digest"`
	Profile string `json:"profile"`
	// Mode is enforce or observe.
	Mode    string   `json:"mode"`
	Rules   []Rule   `json:"rules"`
	Waivers []Waiver `json:"waivers"`
	// Bundle is the pulled bundle of the highest layer that has one, or nil.
	Bundle *Bundle `json:"bundle,omitempty"`
}

// Bundle identifies a pulled policy bundle.
type Bundle struct {
	Revision int64 `json:"revision"`
	// Digest is the one that policy build printed.
	Digest   string    `json:"digest"`
	PulledAt time.Time `json:"pulled_at,omitzero"`
	Expires  time.Time `json:"expires,omitzero"`
}

// Summary counts skills by verdict. Each is counted once.
type Summary struct {
	Skills  int `json:"skills"`
	Allowed int `json:"allowed"`
	Warned  int `json:"warned"`
	Denied  int `json:"denied"`
}

// Add counts one more skill.
func (s *Summary) Add(d *Decision) {
	s.Skills++
	switch d.Verdict() {
	case Deny:
		s.Denied++
	case Warn:
		s.Warned++
	default:
		s.Allowed++
	}
}
