package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// printAudit writes the table format, which ends with the command to run next.
func (a *app) printAudit(cmd *cobra.Command, p *terminal.Printer, report *decision.Report, all bool) {
	if all {
		p.FullAudit(report)
	} else {
		p.Audit(report)
	}
	if len(report.Results) == 0 {
		return
	}
	if !all {
		p.Line("--all lists every skill and finding.")
	}
	purpose, command := a.nextStep(terminal.WorstFirst(report.Results)[0], cmd.Flags().NArg() > 0 || report.Health != nil)
	p.Line("Next, %s: %s %s", purpose, sameSettings(cmd), command)
}

// nextStep offers a change only where policy's own remedy does, since a locked policy would ignore it.
// A plain review covers the roots, so an audit of anything else names its subject.
func (a *app) nextStep(worst decision.Result, named bool) (purpose, command string) {
	switch {
	case worst.Decision.Verdict() == "allow":
		return "to see that your agents ask before they load a skill", "doctor"
	case worst.Skill.Unsearched():
		return "to see what could not be searched", "doctor"
	}
	for _, finding := range worst.Decision.Findings {
		_, project, offered := strings.Cut(finding.Remedy, "run: skillvisa trust add ")
		if offered && finding.Rule == "provenance.untrusted_project" && worst.Decision.Allow && !finding.Waived {
			return "if the project is yours or your team's", "trust add " + project
		}
	}
	// From here, another project's skill would be judged as external.
	if skill := worst.Skill; skill.Tier == facts.TierProject && skill.Root.InProject {
		if place, err := workdir.Find(harness.ProjectOf(skill.Path)); err == nil && place.Project != a.where.Project && place.InProject(skill.Path) {
			inside := app{where: place}
			return "to see why and what to do", "-C " + escape.ShellWord(place.Dir) + " explain " + inside.pathArgument(skill.Path)
		}
	}
	offers := func(command string) bool {
		return slices.ContainsFunc(worst.Decision.Findings, func(f decision.Finding) bool { return !f.Waived && strings.Contains(f.Remedy, command) })
	}
	switch {
	case offers("skillvisa request "):
		return "to ask your organisation for a review", "request " + a.pathArgument(worst.Skill.Path) + " --reason TEXT --output skill.request"
	case offers("skillvisa review") && named:
		return "to read it and decide", "review " + a.pathArgument(worst.Skill.Path)
	case offers("skillvisa review"):
		return "to read what waits and decide", "review"
	}
	return "to see why and what to do", "explain " + a.pathArgument(worst.Skill.Path)
}

// pathArgument is short, and cannot pass for an id or a flag.
func (a *app) pathArgument(path string) string {
	short := filepath.ToSlash(a.where.Short(path))
	switch rest, inHome := strings.CutPrefix(short, "~/"); {
	case inHome && filepath.Join(a.where.Home, rest) == path:
		return "~/" + escape.ShellWord(rest)
	case short != "." && !filepath.IsAbs(short):
		short = "./" + short
	}
	return escape.ShellWord(short)
}

// sameSettings starts a command with the flags that chose this one's folder and policy.
func sameSettings(cmd *cobra.Command) string {
	words := []string{"skillvisa"}
	cmd.InheritedFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || slices.Contains([]string{"format", "output"}, flag.Name) {
			return
		}
		name, values := "--"+flag.Name, []string{flag.Value.String()}
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand
		}
		if list, repeats := flag.Value.(pflag.SliceValue); repeats {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, name, escape.ShellWord(value))
		}
	})
	return strings.Join(words, " ")
}
