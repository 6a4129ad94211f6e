// Package render prints repositories' commands for people and agents. Text from a repository stays text.
package render

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

// columns writes rows without a header or a frame. The last cell is never broken, so a command can be copied.
func columns(p *terminal.Printer, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var text strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&text, "%-*s  ", widths[i], cell)
		}
		p.Line("%s", strings.TrimRight(text.String(), " "))
	}
}

func heading(p *terminal.Printer, text string) {
	p.Line("")
	p.Line("%s", text)
}

// Vector quotes a command for a POSIX shell.
func Vector(command *facts.Command) string {
	return discover.Quote(append([]string{command.Executable}, command.Arguments...))
}

// inFolder adds the working folder to a command, unless that is the one a reader would assume.
func inFolder(vector, dir, assumed string) string {
	if dir == assumed {
		return vector
	}
	return fmt.Sprintf("%s  (in %s)", vector, dir)
}

// Label names a command's capability, with its component and environment where they are not the usual ones.
func Label(capability, component, environment string) string {
	if component != "." && component != "" {
		capability += " of " + component
	}
	if environment == discover.CI {
		capability += " (ci)"
	}
	return capability
}

// Components lists the components. Those without commands are only counted, as a monorepo may have hundreds.
func Components(p *terminal.Printer, survey *discover.Survey) {
	components := survey.Components
	rows := [][]string{{"COMPONENT", "NAME", "TOOLS", "WORKSPACE", "CAPABILITIES"}}
	idle := 0
	for _, c := range components {
		if len(c.Capabilities) == 0 && len(components) > 20 {
			idle++
			continue
		}
		rows = append(rows, []string{c.Path, list(c.Names), list(c.Tools), cmp.Or(c.Workspace, "-"), list(c.Capabilities)})
	}
	if len(components) == 0 {
		p.Line("No components: found no package.json, go.mod, pyproject.toml, Cargo.toml or Makefile.")
		return
	}
	columns(p, rows)
	if idle > 0 {
		p.Line("and %d without commands, which --format json lists", idle)
	}
}

func list(items []string) string { return cmp.Or(strings.Join(items, ", "), "-") }

// Survey lists every command that the files give, and the steps that could not be converted.
func Survey(p *terminal.Printer, survey *discover.Survey) {
	rows := [][]string{{"COMPONENT", "CAPABILITY", "ENVIRONMENT", "EVIDENCE", "COMMAND"}}
	for _, c := range survey.Commands {
		rows = append(rows, []string{
			c.Component, c.Capability, c.Environment, firstEvidence(c.Evidence), inFolder(c.String(), c.WorkingDirectory, c.Component),
		})
	}
	if len(survey.Commands) == 0 {
		p.Line("No commands found. Record one with: skillvisa repo override CAPABILITY -- COMMAND")
	} else {
		columns(p, rows)
	}
	if len(survey.Unconvertible) == 0 {
		return
	}
	heading(p, "Not convertible to an argument vector:")
	rows = nil
	for _, step := range survey.Unconvertible {
		rows = append(rows, []string{"  " + prose.Position(step.File, step.Line), list(step.Capabilities), brief(step.Reason), brief(step.Text)})
	}
	columns(p, rows)
}

func firstEvidence(evidence []facts.CommandEvidence) string {
	if len(evidence) == 0 {
		return repo.LockFile
	}
	return prose.Position(evidence[0].File, evidence[0].Line)
}

func brief(text string) string {
	const most = 60
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-3]) + "..."
	}
	return string(runes)
}

// Effects lists the access that a command declares.
func Effects(effects facts.Access) string {
	parts := []string{"reads the repository"}
	if len(effects.Write) > 0 {
		parts[0] = "reads and writes the repository"
	} else if len(effects.Read) == 0 {
		parts[0] = "no files of the repository"
	}
	for _, kind := range []struct {
		values          []string
		none, all, some string
	}{
		{effects.Net, "no network", "any host", "the hosts "},
		{effects.Exec, "no other program", "any program", "the programs "},
	} {
		switch joined := strings.Join(kind.values, ", "); joined {
		case "":
			parts = append(parts, kind.none)
		case "*":
			parts = append(parts, kind.all)
		default:
			parts = append(parts, kind.some+joined)
		}
	}
	if len(effects.Env) > 0 {
		parts = append(parts, "asks for "+strings.Join(effects.Env, ", "))
	}
	return strings.Join(parts, "; ")
}

// Evidence lists up to most pieces of evidence, with their text.
func Evidence(p *terminal.Printer, evidence []facts.CommandEvidence, most int) {
	for _, piece := range evidence[:min(most, len(evidence))] {
		text := cmp.Or(piece.Text, piece.Digest)
		if !strings.Contains(text, "\n") {
			p.Line("  %s", strings.TrimSpace(prose.Position(piece.File, piece.Line)+"  "+piece.Name+"  "+text))
			continue
		}
		p.Line("  %s  %s", prose.Position(piece.File, piece.Line), piece.Name)
		for part := range strings.SplitSeq(text, "\n") {
			p.Line("    | %s", strings.ReplaceAll(part, "\t", "  "))
		}
	}
	if len(evidence) > most {
		p.Line("  and %d more, which skillvisa repo explain lists", len(evidence)-most)
	}
}
