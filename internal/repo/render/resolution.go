package render

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Choice writes a usable command alone to p, so that a script can take it, and all else to remarks.
func Choice(p, remarks *terminal.Printer, resolution *repo.Resolution) {
	command := resolution.Command
	if command == nil {
		Unresolved(remarks, resolution)
		return
	}
	label := Label(command.Capability, command.Component, command.Environment)
	if resolution.Usable() {
		p.Line("%s", Vector(command))
		remarks.Line("%s runs in %s: %s (%s)", label, folder(command.WorkingDirectory), resolution.Reason, firstEvidence(command.Evidence))
	} else {
		remarks.Line("%s resolves to a command that policy denies: %s", label, Vector(command))
	}
	remarks.Findings(resolution.Decision.Findings)
}

func folder(dir string) string {
	if dir == "." {
		return "the repository's root"
	}
	return dir
}

// Unresolved says why there is no choice, and how to make one.
func Unresolved(p *terminal.Printer, resolution *repo.Resolution) {
	p.Line("%s is %s: %s", resolution.Capability, resolution.Status, resolution.Reason)
	alternatives(p, resolution, true)
	override := "skillvisa repo override " + resolution.Capability
	if resolution.Component != "." {
		override += " --component " + escape.ShellWord(resolution.Component)
	}
	if slices.ContainsFunc(resolution.Alternatives, func(other repo.Alternative) bool { return other.Component != resolution.Component }) {
		p.Line("Name one with --component, or record a command for them all: %s -- COMMAND", override)
	} else {
		p.Line("Record the team's choice with: %s -- COMMAND", override)
	}
}

func alternatives(p *terminal.Printer, resolution *repo.Resolution, tied bool) {
	var rows [][]string
	for _, other := range resolution.Alternatives {
		if other.Tied == tied {
			rows = append(rows, []string{"  " + inFolder(other.String(), other.WorkingDirectory, "."), other.Environment, firstEvidence(other.Evidence), other.Note})
		}
	}
	if len(rows) > 0 && !tied {
		heading(p, "Passed over:")
	}
	columns(p, rows)
}

// Explanation writes the choice, its evidence, policy's findings and the alternatives.
func Explanation(p *terminal.Printer, resolution *repo.Resolution) {
	command := resolution.Command
	if command == nil {
		Unresolved(p, resolution)
		alternatives(p, resolution, false)
		return
	}
	var programs []string
	for _, call := range command.Calls {
		if !slices.Contains(programs, call.Program) {
			programs = append(programs, call.Program)
		}
	}
	p.Line("%s: %s", Label(command.Capability, command.Component, command.Environment), Vector(command))
	columns(p, [][]string{
		{"  because", resolution.Reason},
		{"  folder", command.WorkingDirectory},
		{"  declares", Effects(command.Effects)},
		{"  programs", strings.Join(programs, ", ")},
		{"  lock", command.Lock.Status},
		{"  policy", resolution.Decision.Verdict()},
	})
	if len(command.Evidence) > 0 {
		heading(p, "Evidence:")
		Evidence(p, command.Evidence, len(command.Evidence))
	}
	if len(resolution.Decision.Findings) > 0 {
		heading(p, "Findings:")
		p.Findings(resolution.Decision.Findings)
	}
	alternatives(p, resolution, false)
}

// Profile writes a line for each capability that a skill needs.
func Profile(p *terminal.Printer, profile *repo.Profile) {
	if len(profile.Requires) == 0 {
		p.Line("%s lists nothing under metadata.requires-commands", profile.Skill)
		return
	}
	var rows [][]string
	usable := 0
	for _, resolution := range profile.Requires {
		if command := resolution.Command; resolution.Usable() {
			usable++
			rows = append(rows, []string{Label(command.Capability, ".", command.Environment), resolution.Status, inFolder(Vector(command), command.WorkingDirectory, ".")})
		} else {
			status, reason := obstacle(resolution)
			rows = append(rows, []string{resolution.Capability, status, reason})
		}
	}
	columns(p, rows)
	p.Line("%s: %d of %d required capabilities resolve", profile.Skill, usable, len(rows))
}

// obstacle says why a resolution cannot be used, without quoting a command that policy denies.
func obstacle(resolution *repo.Resolution) (status, reason string) {
	if resolution.Decision == nil {
		return resolution.Status, resolution.Reason
	}
	var rules []string
	for _, finding := range resolution.Decision.Findings {
		if finding.Level == decision.Deny && !slices.Contains(rules, finding.Rule) {
			rules = append(rules, finding.Rule)
		}
	}
	return "denied", "by " + strings.Join(rules, ", ")
}

// Summary says what an edit did to the lock.
func Summary(p *terminal.Printer, summary *repo.Summary) {
	for _, change := range summary.Changed {
		p.Line("%s: %s", Label(change.Capability, change.Component, change.Environment), change.Command)
		for _, what := range change.Changes {
			p.Line("  %s", what)
		}
	}
	p.Line("Wrote %s with %s", p.Path(summary.File), prose.Count(summary.Commands, "command"))
	for _, resolution := range summary.Ambiguous {
		Unresolved(p, resolution)
	}
}

// Check lists each command that has drifted or that policy objects to.
func Check(p *terminal.Printer, check *repo.Check) {
	for _, result := range check.Commands {
		command, findings := result.Command, result.Decision.Findings
		if len(findings)+len(command.Lock.Changes) == 0 {
			continue
		}
		p.Line("%s: %s", Label(command.Capability, command.Component, command.Environment), Vector(command))
		for _, change := range command.Lock.Changes {
			// Drift fails the check even where its rule is off.
			if !slices.ContainsFunc(findings, func(finding decision.Finding) bool { return strings.Contains(finding.Message, change) }) {
				p.Line("  drifted: %s", change)
			}
		}
		p.Findings(findings)
	}
	unreadable := ""
	if len(check.Problems) > 0 {
		unreadable = "; " + prose.Count(len(check.Problems), "file") + " could not be read"
	}
	p.Line("%s: %d drifted, %d denied%s", prose.Count(len(check.Commands), "command"), check.Drifted, check.Denied, unreadable)
}
