package policy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const (
	organisation = "system/etc/skillvisa/"
	user         = "home/.config/skillvisa/"
	project      = "app/.skillvisa/"
	skillText    = "---\nname: lint\ndescription: An example.\n---\n"
)

// machine has the project's skill lint, and another in the folder outside.
func machine(t *testing.T, files map[string]string) (top string, options policy.Options) {
	t.Helper()
	top = testkit.Machine(t, map[string]string{"app/skills/lint/SKILL.md": skillText, "outside/lint/SKILL.md": skillText + "Other"})
	testkit.Write(t, top, files)
	return top, policy.Options{Dir: filepath.Join(top, "app"), Now: func() time.Time { return time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC) }}
}

func open(t *testing.T, options policy.Options) *policy.Gate {
	t.Helper()
	gate, err := policy.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	return gate
}

func check(t *testing.T, options policy.Options, skill string) (*decision.Result, error) {
	t.Helper()
	gate, err := policy.Open(options)
	if err != nil {
		return nil, err
	}
	return gate.Check(t.Context(), skill)
}

func TestFaultyPolicyIsAnErrorAtItsLine(t *testing.T) {
	const rule = "package rules.acme.x\n\n"
	for text, want := range map[string]string{
		rule + "deny contains if {":                                                     "x.rego:3: ",
		rule + `deny contains "x" if input.skill.teir == "user"`:                        "x.rego:3: undefined ref: input.skill.teir",
		rule + `deny contains "x" if to_number(input.skill.id) > 1`:                     "x.rego:3: to_number",
		rule + `deny contains "x" if http.send({})`:                                     "x.rego:3: undefined function http.send; policy cannot use",
		rule + `deny contains "x" if time.now_ns() > 0`:                                 "undefined function time.now_ns",
		rule + `deny contains "x" if opa.runtime().env`:                                 "undefined function opa.runtime",
		rule + `deny contains "x" if rand.intn("a", 2) == 1`:                            "undefined function rand.intn",
		rule + "deny := true":                                                           "x.rego:3: acme.x gave true",
		rule + "deny contains 7":                                                        "x.rego:3: acme.x gave 7",
		rule + `warn contains {"message": "x"}`:                                         "x.rego:3: acme.x gave",
		rule + `deny[msg] if msg := "x"`:                                                "x.rego:3: deny must be a set",
		rule + `deni contains "x"`:                                                      "x.rego:1: package rules.acme.x is not a rule",
		rule + `violation contains "x"`:                                                 "x.rego:3: violation would never be asked",
		"package main\n\ndeny contains \"x\"":                                           "x.rego:3: deny is in package main",
		"package rules.acme\n\nx.deny contains \"x\"":                                   "x.rego:3: x.deny is in package rules.acme",
		"package rules.acme.x.y\n\ndeny contains \"x\"":                                 "x.rego:3: deny is in package rules.acme.x.y",
		"package lib.acme\n\nok := true":                                                "holds no rules",
		"package skillvisa\n\n_allow := true":                                           "x.rego:1: packages under skillvisa are reserved",
		"package config\n\nprofile := \"x\"":                                            "reserved",
		"package rules.provenance.unreviewed\n\nwarn := {}":                             "which the built-in policy defines",
		"# METADATA\n# custom: {starts: soon}\n" + rule + `deny contains "x"`:           "x.rego:1: METADATA: starts cannot be",
		"# METADATA\n# custom: {actions: [lod]}\n" + rule + `deny contains "x"`:         `"lod" is not an action`,
		rule + "x := 1 if input.skill\nx := 2 if input.request\ndeny contains $\"{x}\"": "x.rego:4: rule data.rules.acme.x.x produced conflicting values",
		"": "x.rego",
	} {
		_, options := machine(t, map[string]string{"app/rules/x.rego": text})
		options.Policies = []string{"rules"}
		if result, err := check(t, options, "lint"); err == nil || result != nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestPolicyThatNeverEndsIsStopped(t *testing.T) {
	defer func(deadline time.Duration) { engine.Deadline = deadline }(engine.Deadline)
	engine.Deadline = 60 * time.Millisecond
	_, options := machine(t, map[string]string{project + "policies/x.rego": `package rules.acme.x
deny contains "x" if {
	some a in numbers.range(1, 9999)
	some b in numbers.range(1, 9999)
	some c in numbers.range(1, 9999)
	a + b + c < 0
}`})
	if _, err := check(t, options, "lint"); err == nil || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAnAllowYieldsAVisa(t *testing.T) {
	_, options := machine(t, nil)
	gate := open(t, options)
	for skill, want := range map[string]bool{"lint": true, "../outside/lint": false} {
		skills, err := gate.Auditor().Resolve(t.Context(), skill)
		if err != nil {
			t.Fatal(err)
		}
		visa, answer, err := gate.Admit(t.Context(), decision.Input{Skill: skills[0], Request: decision.Request{Sandbox: decision.Sandbox{Level: "full"}}})
		if _, ok := visa.Input(); err != nil || ok != want || answer.Allow != want {
			t.Errorf("%s: visa %v, %+v, %v", skill, ok, answer, err)
		}
	}
	if _, ok := new(policy.Visa).Input(); ok {
		t.Error("a made-up visa is valid")
	}
}

func TestMadeUpFactsAreDenied(t *testing.T) {
	_, options := machine(t, nil)
	gate := open(t, options)
	for _, skill := range []*facts.Skill{nil, {}, {Schema: facts.Schema, Tier: facts.TierBundled}} {
		if answer, err := gate.Decide(t.Context(), decision.Input{Skill: skill, Request: decision.Request{Action: decision.ActionLoad}}); err != nil || answer.Allow {
			t.Errorf("%+v: %+v, %v", skill, answer, err)
		}
	}
}

func TestEveryCandidateMustPass(t *testing.T) {
	top, options := machine(t, map[string]string{"app/.agents/skills/a/SKILL.md": skillText, "app/.codex/skills/lint/SKILL.md": skillText})
	options.Harness = "codex"
	if result, err := check(t, options, "lint"); err != nil || !result.Decision.Allow || len(result.Candidates) != 2 {
		t.Fatalf("%+v, %v", result, err)
	}
	testkit.Link(t, top, "app/.codex/skills/lint/link", filepath.Join(top, "home"))
	if result, err := check(t, options, "lint"); err != nil || result.Decision.Allow || !strings.Contains(result.Skill.Path, ".codex") {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestResultHasNoNulls(t *testing.T) {
	_, options := machine(t, map[string]string{"app/skills/a/b/skill.py": "import os\nos.environ['A']"})
	report, err := open(t, options).Audit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if encoded, err := json.Marshal(report); err != nil || strings.Contains(string(encoded), ":null") {
		t.Errorf("%s, %v", encoded, err)
	}
}

func TestGrantsAreBound(t *testing.T) {
	_, options := machine(t, map[string]string{user + "config.yaml": "grants: [{skill: lint, tier: project, net: [A.example], read: project}]"})
	gate := open(t, options)
	for skill, want := range map[string][]string{"lint": {"a.example"}, "../outside/lint": nil} {
		skills, _ := gate.Auditor().Resolve(t.Context(), skill)
		if access, err := gate.Grants(t.Context(), skills[0]); err != nil || !slices.Equal(access.Net, want) {
			t.Errorf("%s: %+v, %v", skill, access, err)
		}
	}
}

func TestAddingARuleNeverTurnsDenyIntoAllow(t *testing.T) {
	bodies := []string{
		`deny contains "x" if false`, `warn contains "x"`, `deny := set()`, `warn contains {"msg": "x", "waived": true, "level": "allow"}`,
		"allow := true\nwarn contains \"x\"", `warn contains {"msg": "x", "rule": "provenance.unreviewed", "waived": true}`,
		`warn contains "x" if data.skillvisa.lib.reviewed with input.skill.tier as "bundled"`,
	}
	random := rand.New(rand.NewPCG(3, 4))
	top, options := machine(t, nil)
	for i := range 12 {
		layer := []string{organisation, user, project}[random.IntN(3)]
		group := []string{"acme", "provenance", "command"}[random.IntN(3)]
		testkit.Write(t, top, map[string]string{
			fmt.Sprintf("%spolicies/r%d.rego", layer, i): fmt.Sprintf("package rules.%s.r%d\n%s", group, i, bodies[random.IntN(len(bodies))]),
		})
		if result, err := check(t, options, "../outside/lint"); err != nil || result.Decision.Allow {
			t.Fatalf("after rule %d: %+v, %v", i, result, err)
		}
	}
}

func TestRealSkillsAreDeniedOnlyAsExternal(t *testing.T) {
	corpus := testkit.Vectors(t, "nvidia", "skills")
	_, options := machine(t, nil)
	for tier, want := range map[string]int{facts.TierExternal: 100, facts.TierProject: 0} {
		options.Roots = []audit.Root{{Path: corpus, Tier: tier}}
		report, err := open(t, options).Audit(t.Context(), corpus)
		if err != nil {
			t.Fatal(err)
		}
		denials := map[string]int{}
		for _, result := range report.Results {
			rules := map[string]bool{}
			for _, finding := range result.Decision.Findings {
				if finding.Level == decision.Deny && !rules[finding.Rule] {
					rules[finding.Rule] = true
					denials[finding.Rule]++
				}
			}
		}
		// Three of them differ from their signatures as published.
		if report.Summary.Denied != max(want, 3) || denials["provenance.unreviewed"] != want || denials["signature.invalid"] != 3 {
			t.Errorf("as %s: %+v, by %v", tier, report.Summary, denials)
		}
	}
}

func TestPolicyDigestFollowsRulesAndSettingsButNotPlaces(t *testing.T) {
	digest := func(files map[string]string) string {
		_, options := machine(t, files)
		return open(t, options).Policy().Digest
	}
	seen := map[string]bool{}
	for _, files := range []map[string]string{
		nil,
		{user + "config.yaml": "profile: strict"},
		{organisation + "config.yaml": "profile: strict"},
		{user + "config.yaml": "roots: [{path: ../x, tier: user}]"},
		{user + "config.yaml": "allowed_hosts: []"},
		{user + "config.yaml": "data: {a: 1}"},
		{user + "policies/x.rego": "package rules.a.b\nwarn contains \"1\""},
		{user + "policies/x.rego": "package rules.a.b\nwarn contains \"2\""},
	} {
		first := digest(files)
		if seen[first] || digest(files) != first {
			t.Errorf("%v: the digest is taken or unstable", files)
		}
		seen[first] = true
	}
	if digest(map[string]string{user + "config.yaml": "\ufeff# a note\r\nprofile:   strict\r\n"}) != digest(map[string]string{user + "config.yaml": "profile: strict"}) {
		t.Error("spacing changes the digest")
	}
}

func TestUnreadablePartsNeverYieldAllow(t *testing.T) {
	parts := []string{"skills", "skills/lint", "skills/lint/SKILL.md", "skills/lint/a", "skills/lint/a/b.txt", ".skillvisa", ".skillvisa/config.yaml", ".skillvisa/policies"}
	top, options := machine(t, map[string]string{"app/skills/lint/a/b.txt": "", project + "config.yaml": "", project + "policies/README": ""})
	testkit.Unprivileged(t, top)
	if result, err := check(t, options, "lint"); err != nil || !result.Decision.Allow {
		t.Fatalf("with all readable: %+v, %v", result, err)
	}
	for _, part := range parts {
		path := filepath.Join(top, "app", part)
		if err := os.Chmod(path, 0); err != nil {
			t.Fatal(err)
		}
		if result, err := check(t, options, "lint"); err == nil && result.Decision.Allow {
			t.Errorf("allowed with %s unreadable", part)
		}
		if err := os.Chmod(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
}
