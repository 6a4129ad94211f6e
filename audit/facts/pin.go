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
}
