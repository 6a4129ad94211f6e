package scan

import (
	"bytes"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
)

const (
	// maxValueLength keeps a fact document small whatever a file holds.
	maxValueLength = 200
	// maxEmbedding bounds code within code, such as Python in a here-document that starts a shell.
	maxEmbedding = 4
	// A file may take stepsPerByte steps of analysis for each byte, which keeps scanning linear.
	stepsPerByte = 16
	spareSteps   = 1 << 18
	maxSteps     = 1 << 26
	// bytesPerStep is how much text one step may copy or search.
	bytesPerStep = 32
)

// recorder gathers one file's claims, each with the first line that makes it.
type recorder struct {
	file  string
	lines map[claim]int
	steps int
	// moved is true once the script has changed its working folder.
	moved bool
	runs  map[string]bool
}

func newRecorder(file string, size int) *recorder {
	return &recorder{file: file, lines: map[claim]int{}, steps: min(spareSteps+stepsPerByte*size, maxSteps)}
}

func (r *recorder) add(capability, value string, line int) {
	if len(value) > maxValueLength {
		// A secret that is cut short could no longer be recognised.
		value = redact.Text(value[:min(len(value), 16*maxValueLength)])
		value = value[:min(len(value), maxValueLength)] + "..."
	}
	key := claim{capability, strings.ToValidUTF8(value, "?")}
	if known, ok := r.lines[key]; !ok || line < known {
		r.lines[key] = line
	}
}

// spend reports whether the analysis may go on.
func (r *recorder) spend(steps int) bool {
	r.steps -= steps
	return r.steps >= 0
}

func (r *recorder) observations() []facts.Observation {
	if r.steps < 0 {
		r.add(capOpaque, overflow, 1)
	}
	if len(r.lines) == 0 {
		return nil
	}
	list := make([]facts.Observation, 0, len(r.lines))
	test := isTest(r.file)
	for key, line := range r.lines {
		// A value is often a slice of the whole source, which must not stay in memory.
		list = append(list, facts.Observation{Capability: key.capability, Value: strings.Clone(key.value), File: r.file, Line: line, Test: test})
	}
	sortObservations(list)
	return fold(list)
}

// code is a script, or a piece of one language inside another.
type code struct {
	*recorder
	text      string
	firstLine int
	// pinned puts every claim on firstLine, for text whose lines are not the file's.
	pinned   bool
	depth    int
	newlines []int
}

// site is the place in some code where a claim is made.
type site struct {
	*code
	offset int
}

// onLine is a site for a claim that comes from no script.
func (r *recorder) onLine(line int) site {
	return site{code: &code{recorder: r, firstLine: line, pinned: true}}
}

func (at site) line() int {
	if at.pinned {
		return at.firstLine
	}
	if at.newlines == nil {
		at.newlines = make([]int, 0, strings.Count(at.text, "\n")+1)
		end := 0
		for line := range strings.Lines(at.text) {
			end += len(line)
			at.newlines = append(at.newlines, end-1)
		}
	}
	before, _ := slices.BinarySearch(at.newlines, at.offset)
	return at.firstLine + min(before, max(len(at.newlines)-1, 0))
}

func (at site) claim(capability, value string) {
	at.add(capability, value, at.line())
}

// embedded scans text, a program in the given language that is run from here.
func (at site) embedded(language format, text string) {
	switch {
	case language == formatOtherCode:
		at.runsElsewhere(text)
	case text == hole && language == formatShell:
		at.claim(capExec, anything)
	case strings.HasPrefix(text, hole) && language != formatShell:
		at.claim(capDynamic, "eval")
	case at.depth == maxEmbedding:
		at.claim(capOpaque, unparsed)
	case at.spend(len(text) + 256):
		// The lines hold if the text stands here as it is, give or take an opening quote.
		start, _, _ := strings.Cut(text[:min(len(text), 16)], hole)
		near := at.text[min(at.offset, len(at.text)):min(at.offset+len(start)+1, len(at.text))]
		inner := &code{recorder: at.recorder, text: text, firstLine: at.line(), depth: at.depth + 1,
			pinned: at.pinned || !strings.Contains(near, start)}
		moved := at.moved
		if language == formatShell {
			scanShell(inner)
		} else {
			scanProgram(inner, language)
		}
		at.moved = moved
	}
}

// lineCounter gives the lines of offsets that only ever grow.
type lineCounter struct {
	text         []byte
	offset, seen int
}

func (c *lineCounter) lineOf(offset int) int {
	c.seen += bytes.Count(c.text[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.seen + 1
}
