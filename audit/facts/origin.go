package facts

import "fmt"

// Assurances say how well an origin is known, from the least.
const (
	// AssuranceNone means that nothing says where the skill came from.
	AssuranceNone = "none"
	// AssuranceClaimed is the word of the skill, or of a file that came with it. It can restrict, but never gives trust.
	AssuranceClaimed = "claimed"
	// AssuranceRecorded is the word of the tool that fetched the skill.
	AssuranceRecorded = "recorded"
	// AssuranceVerified means that a trusted signature over these bytes names the repository.
	AssuranceVerified = "verified"
)

// Values of Published.
const (
	Yes     = "yes"
	No      = "no"
	Unknown = "unknown"
)

// DefaultBranch stands for the source's default branch in PublishedOn, whatever its name.
const DefaultBranch = "HEAD"

// Origin says where a skill came from: by the best record of it, and by each other.
type Origin struct {
	OriginRecord
	// Also holds the other records, such as a clone's second remote or a claim in the frontmatter.
	Also []OriginRecord `json:"also"`
}

// OriginRecord is what one record says of a skill's origin.
type OriginRecord struct {
	// Source and Marketplace are a repository's host and path, as in github.com/acme/skills.
	Source string `json:"source"`
	// Commit is empty if none is known to hold the skill.
	Commit string `json:"commit"`
	Ref    string `json:"ref"`
	// Path is the skill's folder in the repository.
	Path        string `json:"path"`
	Marketplace string `json:"marketplace"`
	// Via is git, signature, receipt, apm, skills-cli, gh-skill, plugin for a harness's record, or
	// catalogue for an address that only a marketplace's catalogue gives.
	Via       string `json:"via"`
	Assurance string `json:"assurance"`
	// Published is yes if the bytes are those on the default branch or on a ref that policy names, no if they
	// are not, and unknown if the commit to compare with is not at hand.
	Published string `json:"published"`
	// PublishedOn lists those branches and tags. While Published is unknown, they are the ones that the record names.
	PublishedOn []string `json:"published_on"`
	// Reason says why Published is not yes, or why the record is only a claim.
	Reason string `json:"reason"`
}

// NoOrigin is the origin of a skill of which there is no record.
func NoOrigin() Origin {
	return Origin{OriginRecord{Assurance: AssuranceNone, Published: Unknown, PublishedOn: []string{}}, []OriginRecord{}}
}

// Records lists every record, the best first.
func (o Origin) Records() []OriginRecord { return append([]OriginRecord{o.OriginRecord}, o.Also...) }

// Brief is the source with the start of the commit, and a word on what keeps it from being the source's own. It is empty if there is no source.
func (r OriginRecord) Brief() string {
	text := r.Source
	if r.Commit != "" {
		text += fmt.Sprintf("@%.7s", r.Commit)
	}
	switch {
	case r.Assurance == AssuranceClaimed:
		text += " (claimed)"
	case r.Published == No:
		text += " (unpublished)"
	}
	return text
}
