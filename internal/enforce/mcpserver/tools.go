package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Answers go into a model's context, so lists are cut short, and a skill's description and body are never sent.
const (
	defaultPage = 100
	maxItems    = 50
)

// Location says where a skill is and how it is reached.
type Location struct {
	ID        string          `json:"id"`
	Path      string          `json:"path"`
	Tier      string          `json:"tier"`
	Harnesses []facts.Harness `json:"harnesses"`
	Hides     []string        `json:"hides,omitempty" jsonschema:"paths of the skills with the same id that lose to this one"`
}

// locate makes visible any text that a skill hid in its names.
func locate(skill *facts.Skill) Location {
	location := Location{ID: escape.Line(skill.ID), Path: escape.Line(skill.Path), Tier: skill.Tier, Harnesses: []facts.Harness{}}
	for _, harness := range skill.Harnesses {
		harness.ID = escape.Line(harness.ID)
		location.Harnesses = append(location.Harnesses, harness)
	}
	for _, hidden := range skill.Shadowing.Shadows {
		location.Hides = append(location.Hides, escape.Line(hidden.Path))
	}
	return location
}

type skillTools struct {
	options policy.Options
	version string
}

// gate is opened for each call, so that an approval counts as soon as the user gives it. An empty harness means any.
func (t skillTools) gate(harness string) (*policy.Gate, error) {
	t.options.Harness = cmp.Or(harness, t.options.Harness)
	return policy.Open(t.options)
}

type skillInput struct {
	Skill   string `json:"skill" jsonschema:"a skill's id, or the path of its folder"`
	Harness string `json:"harness,omitempty" jsonschema:"resolve the id as this harness does, such as claude or codex"`
}

type listInput struct {
	Harness string `json:"harness,omitempty" jsonschema:"list only what this harness finds, such as claude or codex"`
	Verdict string `json:"verdict,omitempty" jsonschema:"list only allow, warn or deny"`
	Offset  uint   `json:"offset,omitempty" jsonschema:"how many skills to pass over"`
	Limit   uint   `json:"limit,omitempty" jsonschema:"how many skills to list; 100 by default"`
}

type listOutput struct {
	Summary decision.Summary `json:"summary"`
	Skills  []listedSkill    `json:"skills"`
	More    int              `json:"more" jsonschema:"how many more skills match after these"`
}

type listedSkill struct {
	Location
	Verdict string `json:"verdict"`
}

func (t skillTools) list(ctx context.Context, in listInput) (listOutput, error) {
	if !slices.Contains([]string{"", "allow", decision.Warn, decision.Deny}, in.Verdict) {
		return listOutput{}, errors.New("verdict must be allow, warn or deny")
	}
	gate, err := t.gate(in.Harness)
	if err != nil {
		return listOutput{}, err
	}
	report, err := gate.Audit(ctx)
	if err != nil {
		return listOutput{}, err
	}
	skills := []listedSkill{}
	for _, result := range report.Results {
		if verdict := result.Decision.Verdict(); in.Verdict == "" || in.Verdict == verdict {
			skills = append(skills, listedSkill{locate(result.Skill), verdict})
		}
	}
	skills = skills[min(in.Offset, uint(len(skills))):]
	page := skills[:min(cmp.Or(in.Limit, defaultPage), uint(len(skills)))]
	return listOutput{Summary: report.Summary, Skills: page, More: len(skills) - len(page)}, nil
}

type resolveOutput struct {
	Candidates []Location `json:"candidates" jsonschema:"each skill that could load"`
}

func (t skillTools) resolve(ctx context.Context, in skillInput) (out resolveOutput, err error) {
	gate, err := t.gate(in.Harness)
	if err != nil {
		return out, err
	}
	skills, err := gate.Auditor().Resolve(ctx, in.Skill)
	for _, skill := range skills {
		out.Candidates = append(out.Candidates, locate(skill))
	}
	return out, err
}

type checkOutput struct {
	Allow        bool               `json:"allow"`
	Verdict      string             `json:"verdict" jsonschema:"allow, warn or deny"`
	Skill        Location           `json:"skill"`
	Digest       string             `json:"digest"`
	PolicyDigest string             `json:"policy_digest"`
	Findings     []decision.Finding `json:"findings" jsonschema:"denials first; the remedies are for the user"`
	More         int                `json:"more" jsonschema:"how many findings were left out"`
	Candidates   []listedSkill      `json:"candidates,omitempty" jsonschema:"each skill that could load, when there are several"`
}

func (t skillTools) check(ctx context.Context, in skillInput) (checkOutput, error) {
	gate, err := t.gate(in.Harness)
	if err != nil {
		return checkOutput{}, err
	}
	result, err := gate.Check(ctx, in.Skill)
	if err != nil {
		return checkOutput{}, err
	}
	return summarise(result), nil
}

func summarise(result *decision.Result) checkOutput {
	findings := append([]decision.Finding{}, result.Decision.Findings...)
	// "deny" sorts before "warn".
	slices.SortStableFunc(findings, func(a, b decision.Finding) int { return cmp.Compare(a.Level, b.Level) })
	out := checkOutput{
		Allow:        result.Decision.Allow,
		Verdict:      result.Decision.Verdict(),
		Skill:        locate(result.Skill),
		Digest:       result.Skill.Digest,
		PolicyDigest: result.Decision.PolicyDigest,
		Findings:     first(findings),
		More:         max(0, len(findings)-maxItems),
	}
	for i, finding := range out.Findings {
		finding.Message, finding.File, finding.Remedy = escape.Line(finding.Message), escape.Line(finding.File), escape.Line(finding.Remedy)
		out.Findings[i] = finding
	}
	for _, candidate := range result.Candidates {
		out.Candidates = append(out.Candidates, listedSkill{locate(candidate.Skill), candidate.Decision.Verdict()})
	}
	return out
}

func first[T any](items []T) []T { return items[:min(len(items), maxItems)] }

type explainInput struct {
	Subject string `json:"subject" jsonschema:"a rule's id, such as provenance.shadowing, or a skill's id or path"`
	Harness string `json:"harness,omitempty" jsonschema:"resolve a skill's id as this harness does"`
}

type explainOutput struct {
	Rules    []decision.Rule `json:"rules" jsonschema:"the rule asked about, or those that object to the skill"`
	Decision *checkOutput    `json:"decision,omitempty"`
	Evidence []string        `json:"evidence,omitempty" jsonschema:"the skill's pins, signatures and problems, and what its code reaches for"`
}

func (t skillTools) explain(ctx context.Context, in explainInput) (explainOutput, error) {
	gate, err := t.gate(in.Harness)
	if err != nil {
		return explainOutput{}, err
	}
	rules := gate.Policy().Rules
	if i := slices.IndexFunc(rules, func(rule decision.Rule) bool { return rule.ID == in.Subject }); i >= 0 {
		return explainOutput{Rules: rules[i : i+1]}, nil
	}
	result, err := gate.Ask(ctx, policy.Query{Skill: in.Subject, DryRun: true})
	if err != nil {
		return explainOutput{}, err
	}
	out := explainOutput{Rules: []decision.Rule{}, Decision: new(summarise(result)), Evidence: evidence(result.Skill)}
	for _, rule := range rules {
		if slices.ContainsFunc(result.Decision.Findings, func(finding decision.Finding) bool { return finding.Rule == rule.ID }) {
			out.Rules = append(out.Rules, rule)
		}
	}
	return out, nil
}

func evidence(skill *facts.Skill) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, escape.Line(fmt.Sprintf(format, args...))) }
	say("%s, %s, in the %s tier", skill.Kind, prose.Count(len(skill.Files), "file"), skill.Tier)
	for _, pin := range first(skill.Pins) {
		say("%s %s: %s", pin.Source, pin.File, pin.Status)
	}
	for _, signature := range first(skill.Signatures) {
		say("signature %s: %s, signer %q", signature.File, signature.Status, signature.Signer)
	}
	for _, problem := range first(skill.Problems) {
		say("problem %s in %q: %s", problem.Code, problem.File, problem.Message)
	}
	for _, seen := range first(skill.Observed) {
		say("%s:%d: %s %s", seen.File, seen.Line, seen.Capability, seen.Value)
	}
	if more := len(skill.Observed) - maxItems; more > 0 {
		say("and %d more observations", more)
	}
	return lines
}

type statusOutput struct {
	Version      string   `json:"version"`
	Healthy      bool     `json:"healthy" jsonschema:"false if policy does not load, when no skill can be admitted"`
	Error        string   `json:"error,omitempty"`
	PolicyDigest string   `json:"policy_digest"`
	Profile      string   `json:"profile"`
	Mode         string   `json:"mode" jsonschema:"enforce, or observe when denials only warn"`
	Rules        int      `json:"rules"`
	Waivers      int      `json:"waivers"`
	Notices      []string `json:"notices,omitempty"`
}

func (t skillTools) status(context.Context, struct{}) (statusOutput, error) {
	out := statusOutput{Version: t.version}
	if gate, err := t.gate(""); err != nil {
		out.Error = escape.Text(redact.Text(err.Error()))
	} else {
		inForce := gate.Policy()
		out.Healthy, out.PolicyDigest, out.Profile, out.Mode = true, inForce.Digest, inForce.Profile, inForce.Mode
		out.Rules, out.Waivers = len(inForce.Rules), len(inForce.Waivers)
		for _, notice := range gate.Notices() {
			out.Notices = append(out.Notices, escape.Line(notice))
		}
	}
	return out, nil
}
