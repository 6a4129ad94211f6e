package launch

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
)

// File is the skill's file that the run starts from.
func (p *Prepared) File() string { return p.file }

// Program is the path of the installed program that will be started. It is empty for the subject's own binary.
func (p *Prepared) Program() string { return p.program }

// Limits describes the confinement that is in place, a line for each limit and each gap. The lines are safe to print.
func (p *Prepared) Limits() []string {
	applied := p.box.Applied
	lines := []string{row("sandbox", DescribeLevel(applied))}
	for _, reason := range applied.Fallbacks {
		lines = append(lines, row("fallback", reason))
	}
	if applied.Level != sandbox.None {
		lines = append(lines, row("read", p.describeRead()), row("write", p.describeWrite()),
			row("network", describeNetwork(p.access.Net, applied.Level)), row("programs", describePrograms(p.access.Exec, applied)))
	}
	if missing := slices.DeleteFunc(slices.Clone(p.missing), p.reaches); len(missing) > 0 {
		lines = append(lines, row("missing", strings.Join(missing, ", ")+" (granted, but not there; name a folder that exists)"))
	}
	if p.script != nil {
		lines = append(lines, row("variables", p.describeVariables()))
	}
	for _, gap := range applied.Gaps {
		lines = append(lines, row("gap", gap.Name+": "+gap.Text))
	}
	return lines
}

func row(label, text string) string { return fmt.Sprintf("%-9s  %s", label, escape.Line(text)) }

// DescribeLevel names a level and the mechanisms behind it.
func DescribeLevel(applied sandbox.Applied) string {
	switch applied.Level {
	case sandbox.Full:
		return fmt.Sprintf("full (namespaces, Landlock %d, seccomp)", applied.Landlock)
	case sandbox.Basic:
		return fmt.Sprintf("basic (Landlock %d, seccomp)", applied.Landlock)
	}
	return sandbox.None
}

func (p *Prepared) describeRead() string {
	var places []string
	if p.project != "" {
		places = append(places, "the project ("+p.project+")")
	}
	if p.script != nil {
		places = append(places, "the skill")
		if p.script.plugin() != nil {
			places = append(places, "its plugin")
		}
	}
	return strings.Join(slices.Concat(places, p.readable, []string{"installed libraries"}), ", ") + "; HOME is a private folder"
}

func (p *Prepared) describeWrite() string {
	var places []string
	switch {
	case !slices.Contains(p.access.Write, scopeProject):
	case p.box.Applied.Level == sandbox.Full:
		places = append(places, "the project (not .git, .skillvisa, harness settings or skills)")
	default:
		places = append(places, "the project")
	}
	if p.script != nil && slices.Contains(p.access.Write, scopeSkill) {
		places = append(places, "a private copy of the skill (changes do not last)")
	}
	return strings.Join(slices.Concat(places, p.writable, p.outputs(), []string{"a private temporary folder"}), ", ")
}

func describeNetwork(hosts []string, level string) string {
	switch {
	case len(hosts) == 0 && level == sandbox.Full:
		return "none but a loopback of its own"
	case len(hosts) == 0:
		return "none"
	case hosts[0] == sandbox.Any:
		return "any address, local and private ones too"
	}
	return "only " + strings.Join(hosts, ", ") + " (with subdomains; ports 80 and 443 unless one is given)"
}

func describePrograms(listed []string, applied sandbox.Applied) string {
	switch {
	case len(listed) == 0:
		return "none; code that it loads itself has the same limits"
	case listed[0] == sandbox.Any:
		return "any, with the same limits"
	}
	text := "only " + strings.Join(applied.Programs, ", ")
	if len(applied.Missing) > 0 {
		text += " (not installed: " + strings.Join(applied.Missing, ", ") + ")"
	}
	return text
}

func (p *Prepared) describeVariables() string {
	passed := slices.DeleteFunc(slices.Clone(p.access.Env), func(name string) bool { return slices.Contains(p.unset, name) })
	text := strings.Join(passed, ", ")
	switch text {
	case "":
		text = "none of yours"
	case sandbox.Any:
		text = "all of yours"
	}
	if len(p.assigned) > 0 {
		text += "; the command sets " + strings.Join(p.assigned, ", ")
	}
	if len(p.unset) > 0 {
		text += " (not set: " + strings.Join(p.unset, ", ") + ")"
	}
	return text
}

// entryFor is the entry of a host list that would have allowed a destination.
func entryFor(refusal proxy.Refusal) string {
	if host, port, err := net.SplitHostPort(refusal.Target); err == nil && (port == "80" || port == "443") {
		return host
	}
	return refusal.Target
}

func (p *Prepared) describeRefusal(refusal proxy.Refusal) string {
	switch {
	case refusal.Private:
		return fmt.Sprintf("refused %s: it leads to a local or private address, which must be allowed by number too", refusal.Target)
	case p.script != nil:
		return fmt.Sprintf("refused %s; to allow it, add --allow-net %s", refusal.Target, escape.ShellWord(entryFor(refusal)))
	}
	return "refused " + refusal.Target
}

func (p *Prepared) notify(text string) {
	if p.notices != nil {
		_, _ = fmt.Fprintf(p.notices, "skillvisa: %s\n", escape.Line(text))
	}
}
