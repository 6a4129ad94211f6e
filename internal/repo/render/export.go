package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/repo"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
)

// Export is what an agent needs to work in a repository. It holds no path of this machine, so it can be committed.
type Export struct {
	Version     int               `json:"version"`
	Commands    []ExportedCommand `json:"commands"`
	Unavailable []Unavailable     `json:"unavailable"`
}

// ExportedCommand is a resolved command that policy allows. Its scripts' text is left to repo explain.
type ExportedCommand struct {
	Capability       string       `json:"capability"`
	Component        string       `json:"component"`
	Environment      string       `json:"environment"`
	Executable       string       `json:"executable"`
	Arguments        []string     `json:"arguments"`
	WorkingDirectory string       `json:"working_directory"`
	Effects          facts.Access `json:"effects"`
	Evidence         []Location   `json:"evidence"`
}

// Location is where a piece of evidence stands.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Answer is one resolution for an agent. It has a command only if its status is resolved.
type Answer struct {
	Status  string           `json:"status" jsonschema:"resolved, ambiguous, missing or denied"`
	Reason  string           `json:"reason"`
	Command *ExportedCommand `json:"command,omitempty"`
}

// NewAnswer withholds a command that policy denies.
func NewAnswer(resolution *repo.Resolution) Answer {
	if !resolution.Usable() {
		status, reason := obstacle(resolution)
		return Answer{Status: status, Reason: escape.Line(reason)}
	}
	c := resolution.Command
	evidence := []Location{}
	for _, piece := range c.Evidence {
		evidence = append(evidence, Location{piece.File, piece.Line})
	}
	return Answer{resolution.Status, escape.Line(resolution.Reason), &ExportedCommand{
		c.Capability, c.Component, c.Environment, c.Executable, c.Arguments, c.WorkingDirectory, c.Effects, evidence,
	}}
}

// Unavailable is a capability that is ambiguous or denied.
type Unavailable struct {
	Capability string `json:"capability"`
	Component  string `json:"component"`
	Status     string `json:"status"`
	Reason     string `json:"reason"`
}

// NewExport sorts resolutions into those that an agent may use and the rest.
func NewExport(resolutions []*repo.Resolution) *Export {
	export := &Export{Version: 1, Commands: []ExportedCommand{}, Unavailable: []Unavailable{}}
	for _, resolution := range resolutions {
		if answer := NewAnswer(resolution); answer.Command != nil {
			export.Commands = append(export.Commands, *answer.Command)
		} else {
			export.Unavailable = append(export.Unavailable, Unavailable{resolution.Capability, resolution.Component, answer.Status, answer.Reason})
		}
	}
	return export
}

// Markdown writes the export as a section for AGENTS.md or the like.
func (e *Export) Markdown(w io.Writer) {
	fmt.Fprint(w, "## Repository commands\n\n")
	if len(e.Commands) == 0 {
		fmt.Fprintln(w, "No command is available.")
	} else {
		fmt.Fprint(w, "Run each command in its folder, which is relative to the repository's root. A `ci` command may need a CI runner.\n\n",
			"| Component | Capability | Command | Folder | Environment |\n|---|---|---|---|---|\n")
	}
	for _, c := range e.Commands {
		vector := discover.Quote(append([]string{c.Executable}, c.Arguments...))
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s |\n", code(c.Component), c.Capability, code(vector), code(c.WorkingDirectory), c.Environment)
	}
	if len(e.Unavailable) > 0 {
		fmt.Fprint(w, "\nThese have no usable command. Ask rather than guess; `skillvisa repo explain` says why.\n\n",
			"| Component | Capability | Status |\n|---|---|---|\n")
	}
	for _, u := range e.Unavailable {
		fmt.Fprintf(w, "| %s | %s | %s |\n", code(u.Component), u.Capability, u.Status)
	}
}

// code makes a code span for a table's cell, which text cannot break out of.
func code(text string) string {
	return escape.MarkdownCode(strings.ReplaceAll(escape.Line(text), "|", `\|`))
}
