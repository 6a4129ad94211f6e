package report

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Schemas of the documents that are both written and read, beside decision.ReportSchema.
const (
	FleetSchema  = "skillvisa.fleet/v1"
	ResultSchema = "skillvisa.result/v1"
)

// Origin says which audit a result belongs to.
type Origin struct {
	Host    string    `json:"host"`
	Time    time.Time `json:"time"`
	Version string    `json:"version"`
	Project string    `json:"project"`
	Scope   []string  `json:"scope,omitempty"`
}

// Origin identifies the audit.
func (a *Audit) Origin() Origin { return Origin{a.Host, a.Time, a.Version, a.Project, a.Scope} }

func (o Origin) audit() *Audit {
	return &Audit{Report: decision.Report{
		Schema: decision.ReportSchema, Host: o.Host, Time: o.Time, Version: o.Version, Project: o.Project, Scope: o.Scope,
	}}
}

// ResultLine is one line of the jsonl format.
type ResultLine struct {
	Schema string `json:"schema"`
	Origin
	Skill    *facts.Skill      `json:"skill"`
	Decision decision.Decision `json:"decision"`
}

// SavedAudit is an audit within a fleet document, which lists each policy once.
type SavedAudit struct {
	Origin
	PolicyDigest string           `json:"policy_digest"`
	Summary      decision.Summary `json:"summary"`
	Notices      []string         `json:"notices"`
	Signer       string           `json:"signer,omitempty"`
	Projects     []string         `json:"projects,omitempty"`
	Health       *decision.Health `json:"health,omitempty"`
	// Bundle is kept with each audit, as two bundles can have one policy digest.
	Bundle *decision.Bundle `json:"bundle,omitempty"`
}

// SavedSkill is a result within a fleet document: the worst copy in full, then every copy in brief.
type SavedSkill struct {
	Skill    *facts.Skill       `json:"skill"`
	Decision *decision.Decision `json:"decision"`
	Copies   []SavedCopy        `json:"copies"`
}

// SavedCopy holds what sets a copy apart from the one given in full.
type SavedCopy struct {
	// Audit is an index into the document's audits.
	Audit   int    `json:"audit"`
	Host    string `json:"host"`
	Path    string `json:"path"`
	Verdict string `json:"verdict"`
	// Differs holds the top-level facts that have another value here.
	Differs  map[string]json.RawMessage `json:"differs,omitempty"`
	Decision *decision.Decision         `json:"decision,omitempty"`
}

// Save shortens a skill's copies without loss. audits gives each audit's index.
func (s *Skill) Save(audits map[*Audit]int) (SavedSkill, error) {
	saved := SavedSkill{Skill: s.Facts, Decision: s.Decision}
	full := reflect.ValueOf(s.Facts).Elem()
	for _, c := range s.Copies {
		brief := SavedCopy{Audit: audits[c.Audit], Host: c.Audit.Host, Path: c.Path, Verdict: c.Verdict(), Differs: map[string]json.RawMessage{}}
		if !reflect.DeepEqual(c.Decision, s.Decision) {
			brief.Decision = c.Decision
		}
		c = c.Whole()
		for key, index := range factFields() {
			value := reflect.ValueOf(c.Facts).Elem().FieldByIndex(index).Addr().Interface()
			if key == "path" || reflect.DeepEqual(value, full.FieldByIndex(index).Addr().Interface()) {
				continue
			}
			encoded, err := json.Marshal(value)
			if err != nil {
				return saved, err
			}
			brief.Differs[key] = encoded
		}
		saved.Copies = append(saved.Copies, brief)
	}
	return saved, nil
}

// jsonFields maps the keys of a struct's JSON to its fields.
func jsonFields[T any]() map[string][]int {
	if fields, known := fieldsByType.Load(reflect.TypeFor[T]()); known {
		return fields.(map[string][]int)
	}
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			fields[key] = field.Index
		}
	}
	fieldsByType.Store(reflect.TypeFor[T](), fields)
	return fields
}

var fieldsByType sync.Map

var factFields = sync.OnceValue(jsonFields[facts.Skill])
