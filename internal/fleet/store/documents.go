package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// documents holds JSON by its digest.
type documents map[string][]byte

// add takes values that were decoded from JSON, and so can be encoded.
func (d documents) add(value any) string {
	body, _ := json.Marshal(value)
	digest := wire.Digest(body)
	d[digest] = body
	return digest
}

// storedResult holds the facts that name a host's own folders. Without them, hosts share their fact documents.
type storedResult struct {
	Facts     string            `json:"facts"`
	Path      string            `json:"path"`
	Root      facts.Root        `json:"root"`
	Plugin    facts.Plugin      `json:"plugin"`
	Shadowing facts.Shadowing   `json:"shadowing"`
	Pins      []facts.Pin       `json:"pins"`
	Decision  decision.Decision `json:"decision"`
}

func (d documents) addResults(results []decision.Result) string {
	stored := make([]storedResult, len(results))
	for i, result := range results {
		f, r := *result.Skill, &stored[i]
		r.Path, f.Path = f.Path, r.Path
		r.Root, f.Root = f.Root, r.Root
		r.Plugin, f.Plugin = f.Plugin, r.Plugin
		r.Shadowing, f.Shadowing = f.Shadowing, r.Shadowing
		r.Pins, f.Pins = f.Pins, r.Pins
		r.Facts, r.Decision = d.add(&f), result.Decision
	}
	return d.add(stored)
}

// saveDocuments marks each as used today, which keeps it as long as any audit that came today.
// It stays out of the audit's transaction, so that hosts with the same skills do not wait for each other.
func (s *Store) saveDocuments(ctx context.Context, d documents) error {
	today, digest := s.Now().Truncate(day).UnixMilli(), ""
	var keys []any
	for digest := range d {
		keys = append(keys, digest)
	}
	err := s.eachIn(ctx, "SELECT digest FROM documents WHERE used >= ? AND digest IN", []any{today}, keys, []any{&digest},
		func() error { delete(d, digest); return nil })
	if err != nil {
		return err
	}
	var rows [][]any
	for _, digest := range slices.Sorted(maps.Keys(d)) {
		rows = append(rows, []any{digest, today, d[digest]})
	}
	return s.insert(ctx, "documents (digest, used, body)", rows, "ON CONFLICT (digest) DO UPDATE SET used = excluded.used")
}

func (s *Store) loadDocuments(ctx context.Context, digests ...any) (documents, error) {
	d, digest, body := documents{}, "", []byte(nil)
	return d, s.eachIn(ctx, "SELECT digest, body FROM documents WHERE digest IN", nil, digests, []any{&digest, &body},
		func() error { d[digest] = body; return nil })
}

// Audit puts one of a host's audits together again.
func (s *Store) Audit(ctx context.Context, host, digest string) (*decision.Report, error) {
	var head []byte
	var policy, results string
	if err := s.one(ctx, "SELECT head, policy, results FROM audits WHERE host = ? AND digest = ?", []any{host, digest}, &head, &policy, &results); err != nil {
		return nil, err
	}
	d, err := s.loadDocuments(ctx, policy, results)
	if err != nil {
		return nil, err
	}
	var audit decision.Report
	var stored []storedResult
	for _, err := range []error{json.Unmarshal(head, &audit), json.Unmarshal(d[policy], &audit.Policy), json.Unmarshal(d[results], &stored)} {
		if err != nil {
			return nil, err
		}
	}
	digests := make([]any, len(stored))
	for i, r := range stored {
		digests[i] = r.Facts
	}
	if d, err = s.loadDocuments(ctx, digests...); err != nil {
		return nil, err
	}
	audit.Results = make([]decision.Result, len(stored))
	for i, r := range stored {
		f := new(facts.Skill)
		if err := json.Unmarshal(d[r.Facts], f); err != nil {
			return nil, err
		}
		f.Path, f.Root, f.Plugin, f.Shadowing, f.Pins = r.Path, r.Root, r.Plugin, r.Shadowing, r.Pins
		audit.Results[i] = decision.Result{Skill: f, Decision: r.Decision}
	}
	return &audit, nil
}
