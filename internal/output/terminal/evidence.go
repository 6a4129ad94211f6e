package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// maxShown bounds each kind of evidence. skillvisa facts prints all of it.
const maxShown = 25

// Fields prints labelled values, and leaves out the empty ones. A label is printed once for a run of values.
func (p *Printer) Fields(fields [][2]string) {
	fields = slices.DeleteFunc(fields, func(field [2]string) bool { return field[1] == "" })
	width := 0
	for _, field := range fields {
		width = max(width, len(field[0]))
	}
	last := ""
	for _, field := range fields {
		label := field[0]
		if label == last {
			label = ""
		}
		last = field[0]
		for _, line := range wrap(escape.Line(field[1]), p.width-width-4) {
			p.write(fmt.Sprintf("  %-*s  %s\n", width, label, line))
			label = ""
		}
	}
}

// Evidence prints all that is known of a skill, and then the decision.
func (p *Printer) Evidence(result *decision.Result) {
	s := result.Skill
	var size int64
	for _, file := range s.Files {
		size += file.Size
	}
	root := "in no known root"
	if s.Root.Path != "" {
		root = fmt.Sprintf("in %s (%s)", p.Path(s.Root.Path), s.Root.Source)
	}
	fields := [][2]string{
		{"path", p.Path(s.Path)},
		{"tier", s.Tier + ", " + root},
		{"content", fmt.Sprintf("%s, %s, %d bytes", s.Kind, prose.Count(len(s.Files), "file"), size)},
		{"digest", s.Digest},
		{"version", s.Manifest.Version},
		{"license", s.Manifest.License},
		{"tools", strings.Join(s.Manifest.AllowedTools, ", ")},
	}
	fields = slices.Concat(fields,
		each("plugin", []facts.Plugin{s.Plugin}, func(p facts.Plugin) string { return strings.TrimSpace(p.ID + " " + p.Version) }),
		each("origin", s.Origin.Records(), Origin),
		each("harnesses", s.Harnesses, describeReach),
		each("hides", s.Shadowing.Shadows, p.describeCopy),
		each("hidden by", s.Shadowing.ShadowedBy, p.describeCopy),
		each("same id", s.Shadowing.Duplicates, p.describeCopy),
		each("constitution", s.Manifest.Constitution, strings.TrimSpace),
		each("requires", s.Manifest.Requirements, func(r facts.Requirement) string { return r.Spec + " (installed: " + r.Installed + ")" }),
		each("declares", describeAccess(s.Declared.Access), strings.TrimSpace),
		each("observed", describeObserved(s.Observed), strings.TrimSpace),
		each("scanners", s.Evidence, func(e facts.Evidence) string {
			return fmt.Sprintf("%s %s (%s) at %s:%d: %s", e.Tool, e.Rule, e.Level, e.File, e.Line, e.Message)
		}),
		each("pins", s.Pins, p.describePin),
		each("signature", s.Signatures, describeSignature),
		each("unpinned", s.Unpinned, strings.TrimSpace),
	)
	p.Line("%s", s.ID)
	p.Fields(fields)
	p.write("\n")
	p.Result(result)
}

func each[T any](label string, items []T, describe func(T) string) [][2]string {
	var fields [][2]string
	for _, item := range items[:min(len(items), maxShown)] {
		fields = append(fields, [2]string{label, describe(item)})
	}
	if more := len(items) - maxShown; more > 0 {
		fields = append(fields, [2]string{label, fmt.Sprintf("and %d more; skillvisa facts prints all", more)})
	}
	return fields
}

func describeReach(h facts.Harness) string {
	if h.Active {
		return h.Name + " loads it as " + h.ID
	}
	return h.Name + " does not load it"
}

func (p *Printer) describeCopy(c facts.Copy) string {
	return fmt.Sprintf("%s (%s), in %s", p.Path(c.Path), c.Tier, c.Harness)
}

func describeAccess(a facts.Access) []string {
	var lines []string
	for i, values := range [][]string{a.Read, a.Write, a.Net, a.Exec, a.Env} {
		if len(values) > 0 {
			lines = append(lines, []string{"read", "write", "net", "exec", "env"}[i]+": "+strings.Join(values, ", "))
		}
	}
	return lines
}

// describeObserved shows each value once, where it first occurs, and the skill's own tests last.
func describeObserved(observed []facts.Observation) []string {
	var lines []string
	seen := map[[2]string]bool{}
	for _, test := range []bool{false, true} {
		first := len(lines)
		for _, o := range observed {
			if key := [2]string{o.Capability, o.Value}; o.Test == test && !seen[key] {
				seen[key] = true
				lines = append(lines, fmt.Sprintf("%s %s at %s:%d", o.Capability, o.Value, o.File, o.Line))
			}
		}
		slices.Sort(lines[first:])
	}
	return lines
}

func (p *Printer) describePin(pin facts.Pin) string {
	text := fmt.Sprintf("%s in %s: %s", pin.Source, p.Path(pin.File), pin.Status)
	if pin.By != "" {
		text += fmt.Sprintf(" (by %s, %.10s: %s)", pin.By, pin.At, pin.Reason)
	}
	return text
}

func describeSignature(s facts.Signature) string {
	text := fmt.Sprintf("%s: %s; signer: %s", s.File, s.Status, cmp.Or(s.Signer, "none configured"))
	if s.Identity != "" {
		text += " (" + s.Identity + ")"
	}
	return text
}

// Origin says all that one record does. It is empty if there is no record, and not yet escaped.
func Origin(r facts.OriginRecord) string {
	if r.Source == "" {
		return ""
	}
	text := r.Source
	for _, part := range [][2]string{{" ", r.Path}, {" at ", r.Commit}, {" on ", r.Ref}, {", from the marketplace ", r.Marketplace}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s; %s by %s; published: %s, %s", text, r.Assurance, r.Via, r.Published, r.Reason), ", ")
}
