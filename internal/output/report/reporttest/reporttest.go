// Package reporttest makes audits for tests and benchmarks.
package reporttest

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Project is the project of every audit made here.
const Project = "/work/app"

// Time is the time of every audit made here.
func Time() time.Time { return time.Date(2026, 12, 1, 9, 30, 0, 0, time.UTC) }

// Digest is the digest of some content.
func Digest(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

// Waiver is the one waiver in Policy.
func Waiver() decision.Waiver {
	return decision.Waiver{Rule: "provenance.shadowing", Skill: "wallet", Tier: "project", Owner: "appsec", Reason: "Patched fork", Expires: "2026-12-11"}
}

// Policy has rules that judge audits, one for runs only, and one that is off.
func Policy(name string) decision.Policy {
	rule := func(id, title string, controls ...string) decision.Rule {
		return decision.Rule{ID: id, Title: title, Description: title + ".", Remedy: "Review the skill, then approve or remove it.", Controls: controls, Level: "default", Applies: true}
	}
	runOnly, off := rule("run.unenforced", "Limits are not applied", "AST06"), rule("content.remote_script", "Runs a download", "AST05", "AST01")
	runOnly.Actions, off.Level, off.Applies = []string{decision.ActionRun}, "off", false
	return decision.Policy{Digest: Digest(name), Profile: "baseline", Mode: "enforce", Waivers: []decision.Waiver{Waiver()}, Rules: []decision.Rule{
		rule("provenance.unreviewed", "Nobody has reviewed the skill", "AST09", "SR-4", "PW.4.1"),
		rule("provenance.shadowing", "Hides another skill", "AST02", "CM-2"),
		rule("manifest.identity", "Name differs from the folder", "AST04"),
		rule("content.hidden_text", "Holds hidden text", "AST01", "ACME-7"),
		rule("integrity.incomplete", "Could not be read whole", "SI-7"),
		runOnly, off,
	}}
}

// Result is a project skill of median size. Its digest follows from content.
func Result(id, content string, findings ...decision.Finding) decision.Result {
	skill := &facts.Skill{
		Schema: facts.Schema, ID: id, Path: Project + "/skills/" + id, Kind: "executable", Tier: facts.TierProject,
		Digest: Digest(content), ContentDigest: Digest(content),
		Harnesses: []facts.Harness{{Name: "claude", ID: id, Active: true}},
		Root:      facts.Root{Path: Project + "/skills", Source: "skills", Layout: "flat", InProject: true},
		Manifest: facts.Manifest{
			File: "SKILL.md", Format: "agent-skills", Name: id, Version: "1.2.0", License: "Apache-2.0",
			Description: "Reads the documents that the user names, pulls out their tables and totals, and writes a summary with sources. " +
				"Use it when the user asks to compare, check or condense invoices, contracts or reports, or mentions " + id + ".",
			Requirements: []facts.Requirement{{Spec: "requests==2.32.0", Name: "requests"}, {Spec: "web3>=6", Name: "web3"}},
		},
		Observed: []facts.Observation{
			{Capability: "net", Value: "api.example.com", File: "scripts/run.py", Line: 12},
			{Capability: "env", Value: "API_KEY", File: "scripts/run.py", Line: 7},
		},
	}
	for _, name := range []string{"LICENSE", "SKILL.md", "references/api.md", "references/examples.md", "scripts/run.py"} {
		skill.Files = append(skill.Files, lock.File{Path: name, SHA256: Digest(content + name)[len("sha256:"):], Size: 5000})
	}
	jsonutil.Fill(skill)
	result := decision.Result{Skill: skill, Decision: decision.Decision{Allow: true, Findings: append([]decision.Finding{}, findings...)}}
	for _, finding := range findings {
		result.Decision.Allow = result.Decision.Allow && (finding.Waived || finding.Level != decision.Deny)
	}
	return result
}

// Finding is an objection to a skill as a whole.
func Finding(level, rule, message string) decision.Finding {
	return decision.Finding{Rule: rule, Level: level, Message: message, Remedy: "Review the skill, then approve or remove it."}
}

// Audit is a report under the named policy.
func Audit(host, policy string, results ...decision.Result) *decision.Report {
	report := &decision.Report{
		Schema: decision.ReportSchema, Host: host, Time: Time(), Version: "1.0.0", Project: Project,
		Policy: Policy(policy), Notices: []string{}, Results: []decision.Result{},
	}
	for _, result := range results {
		result.Decision.PolicyDigest = report.Policy.Digest
		report.Summary.Add(&result.Decision)
		report.Results = append(report.Results, result)
	}
	return report
}

// Sample has a skill that is signed, one denied, one warned about, and one with a waiver.
func Sample(host string) *decision.Report {
	signed := Result("charts", "charts")
	signed.Skill.Signatures = []facts.Signature{{File: "skill.oms.sig", Status: "verified", Signer: "platform", Mode: "key"}}
	denied := Result("scraper", "scraper", Finding(decision.Deny, "provenance.unreviewed", "comes from outside and nobody has reviewed it"))
	denied.Skill.Tier, denied.Skill.Path = facts.TierExternal, "/opt/vendor/scraper"
	misnamed := Finding(decision.Warn, "manifest.identity", "calls itself my-notes")
	misnamed.File, misnamed.Line = "SKILL.md", 2
	shadowing := Finding(decision.Deny, "provenance.shadowing", "hides the bundled skill")
	shadowing.Waived, shadowing.Waiver = true, new(Waiver())
	waived := Result("wallet", "wallet", shadowing)
	waived.Skill.Shadowing.Shadows = []facts.Copy{{Harness: "claude", ID: "wallet", Path: "/usr/lib/skills/wallet", Tier: facts.TierBundled, Digest: Digest("original")}}
	waived.Skill.Pins = []facts.Pin{{Source: "approval", Status: "match", By: "security-team", At: "2026-11-02T10:00:00Z", Reason: "Read in full"}}
	return Audit(host, "current", signed, denied, Result("notes", "notes", misnamed), waived)
}

// FleetHost is the audit of host number n: 48 of a catalogue's 400 skills, each in one of three
// versions, and two that no other host has. One host in twenty has an older policy.
func FleetHost(n int) *decision.Report {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	home := fmt.Sprintf("/home/user%04d/.claude/skills", n)
	var results []decision.Result
	add := func(id, content string, findings ...decision.Finding) {
		result := Result(id, content, findings...)
		result.Skill.Tier, result.Skill.Path, result.Skill.Root = facts.TierUser, home+"/"+id, facts.Root{Path: home, Source: "~/.claude/skills", Layout: "flat"}
		if len(findings) == 0 {
			result.Skill.Signatures = []facts.Signature{{File: "skill.oms.sig", Status: "verified", Signer: "platform", Mode: "key"}}
		}
		results = append(results, result)
	}
	unreviewed := func(id string) decision.Finding {
		return Finding(decision.Warn, "provenance.unreviewed", "nobody has reviewed "+home+"/"+id)
	}
	for _, pick := range random.Perm(400)[:48] {
		id := fmt.Sprintf("catalogue-%03d", pick)
		content := fmt.Sprint(id, max(0, random.IntN(10)-7))
		switch {
		case pick%100 == 0:
			add(id, content, Finding(decision.Deny, "content.hidden_text", "holds 41 tag characters"))
		case pick%4 == 0:
			add(id, content, unreviewed(id))
		default:
			add(id, content)
		}
	}
	for _, id := range []string{fmt.Sprint("notes-", n), fmt.Sprint("drafts-", n)} {
		add(id, id, unreviewed(id))
	}
	policy := "current"
	if n%20 == 19 {
		policy = "older"
	}
	return Audit(fmt.Sprintf("laptop-%04d", n), policy, results...)
}
