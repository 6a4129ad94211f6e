package facts

import "github.com/skillvisa/skillvisa/lock"

// Pin is a stored record of what the skill should hold, compared with what it does.
type Pin struct {
	// Source is lock, receipt, approval, wheel, apm, skills-cli, skills-cli-global or gh-skill.
	Source string `json:"source"`
	File   string `json:"file"`
	// Status is match, mismatch or unverifiable.
	Status string `json:"status"`
	// ID and Digest are as recorded. Digest is empty for a record of single files, and for a skill that the record lacks.
	ID     string `json:"id"`
	Digest string `json:"digest"`
	// Origin is where the record says that the skill came from. Nothing checks it.
	Origin string `json:"origin"`
	// By, At (RFC 3339) and Reason describe an approval. At is also the time of an install.
	By     string `json:"by"`
	At     string `json:"at"`
	Reason string `json:"reason"`
	// Kind is baseline or unseen for an approval that was given without a review, and else empty.
	Kind string `json:"kind" added:"true"`
	// Changes names the files behind a mismatch, where they can be told.
	Changes lock.Changes `json:"changes"`
	// LineEndsOnly is true for a mismatch that LF against CRLF explains in full.
	LineEndsOnly bool `json:"line_ends_only"`
	// Detail puts a status other than match into words.
	Detail string `json:"detail"`
	// Caveat says why an untouched install can mismatch too. It is empty if it cannot.
	Caveat string `json:"caveat"`
	// Corrupt is true if File could not be read. The status is then unverifiable.
	Corrupt bool `json:"corrupt"`

	// Differences says, for the approval of an earlier version, what access has been gained and which components differ.
	Differences []Difference `json:"differences" added:"true"`
	// From and FromPath are the source of that version and its path there. They are empty unless the skill has the same origin.
	From     string `json:"from" added:"true"`
	FromPath string `json:"from_path" added:"true"`
}

// Kinds of Difference.
const (
	GainDeclared     = "declared"
	GainObserved     = "observed"
	ComponentAdded   = "added"
	ComponentChanged = "changed"
	ComponentRemoved = "removed"
)

// Difference is access that one version has and another lacks, or a component in which they differ.
type Difference struct {
	Kind string `json:"kind"`
	// Capability and Value are as in an observation, or a component's kind and name.
	Capability string `json:"capability"`
	Value      string `json:"value"`
	// File and Line give the first place where access is observed.
	File string `json:"file"`
	Line int    `json:"line"`
}
