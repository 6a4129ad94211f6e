package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
)

// maxSecrets keeps a document small.
const maxSecrets = 20

// redactor blanks secrets, and notes where they stood.
type redactor struct{ found []facts.Secret }

// redactSecrets comes after every collector, as those need the text whole. It leaves the names by
// which a skill is found, and the hosts, programs and variables that limits judge and run grants.
func redactSecrets(skill *facts.Skill) {
	var r redactor
	r.manifest(&skill.Manifest)
	r.text(skill.Manifest.File, 0, &skill.Declared.Entry)
	for i := range skill.Observed {
		seen := &skill.Observed[i]
		isName := seen.Capability == "net" || seen.Capability == "env" || seen.Capability == "exec"
		if !isName || strings.ContainsAny(seen.Value, "=@ ") {
			r.text(seen.File, seen.Line, &seen.Value)
		}
	}
	for i := range skill.Problems {
		problem := &skill.Problems[i]
		r.text(problem.File, problem.Line, &problem.Message)
	}
	for i := range skill.Symlinks {
		r.text(skill.Symlinks[i].Path, 0, &skill.Symlinks[i].Target)
	}
	for i := range skill.Pins {
		pin := &skill.Pins[i]
		r.text(pin.File, 0, &pin.Origin, &pin.ID, &pin.Digest, &pin.At, &pin.By, &pin.Reason, &pin.Detail)
	}
	for i := range skill.Signatures {
		signature := &skill.Signatures[i]
		r.text(signature.File, 0, &signature.Reason, &signature.SourceRepository)
	}
	r.origin(&skill.Origin.OriginRecord)
	for i := range skill.Origin.Also {
		r.origin(&skill.Origin.Also[i])
	}
	r.text(skill.Manifest.File, 0, &skill.Plugin.Version)
	for i := range skill.Settings {
		r.text(skill.Manifest.File, 0, &skill.Settings[i].Ref, &skill.Settings[i].Path)
	}
	slices.SortFunc(r.found, func(a, b facts.Secret) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind))
	})
	found := slices.Compact(r.found)
	skill.Secrets = found[:min(len(found), maxSecrets)]
}

func (r *redactor) manifest(m *facts.Manifest) {
	r.text(m.File, 0, &m.Version, &m.Description, &m.License)
	for i := range m.Constitution {
		r.text(m.File, 0, &m.Constitution[i])
	}
	for i := range m.Requirements {
		r.text(m.File, 0, &m.Requirements[i].Spec)
	}
	for i, tool := range m.AllowedTools {
		clean, kinds := redact.Find(redact.Command, tool)
		m.AllowedTools[i] = clean
		r.note(m.File, 0, kinds)
	}
	for _, object := range []*map[string]any{&m.Issuer, &m.Extra} {
		clean, kinds := redact.Document("", *object)
		*object, _ = clean.(map[string]any)
		r.note(m.File, 0, kinds)
	}
}

// origin notes nothing, since a record that lies in the skill is noted with its file.
func (*redactor) origin(record *facts.OriginRecord) {
	for _, text := range []*string{&record.Commit, &record.Ref, &record.Path, &record.Reason} {
		*text, _ = redact.Find("", *text)
	}
	// An address that a tool fetched from stays whole, so that a revocation of it matches.
	if record.Assurance == facts.AssuranceClaimed {
		record.Source, _ = redact.Find("", record.Source)
	}
}

func (r *redactor) text(file string, line int, texts ...*string) {
	for _, text := range texts {
		clean, kinds := redact.Find("", *text)
		*text = clean
		r.note(file, line, kinds)
	}
}

func (r *redactor) note(file string, line int, kinds []string) {
	for _, kind := range kinds {
		r.found = append(r.found, facts.Secret{File: file, Line: line, Kind: kind})
	}
}
