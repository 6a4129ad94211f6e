// Package manifest reads manifest.yaml and SKILL.md frontmatter as leniently as any harness does,
// and reports each repair that this took.
package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// Formats of a manifest.
const (
	Skillware   = "skillware"
	AgentSkills = "agent-skills"
	Command     = "command"
)

// Codes of the problems that a manifest can have.
const (
	codeUnreadable = "manifest_unreadable"
	codeRepaired   = "manifest_repaired"
	codeMissing    = "manifest_missing"
	codeField      = "manifest_field"
	codeDuplicate  = "manifest_duplicate"
	codeLimit      = "limit"
)

const (
	maxBytes    = 1 << 20
	maxProblems = 20
)

// Parsed is what one manifest file says.
type Parsed struct {
	Manifest facts.Manifest
	Declared facts.Declared
	Problems []facts.Problem

	// names holds every name that some parser could take from the file.
	names []string
}

// Parse reads the content of file, which is in one of the formats above.
func Parse(file, format string, content []byte) *Parsed {
	text, encoding, stray := decode(format, content)
	p := &Parsed{Manifest: facts.Manifest{File: file, Format: format, Encoding: encoding, Issuer: map[string]any{}, Extra: map[string]any{}}}

	if stray {
		p.problem(codeRepaired, 1, "starts with bytes that are not its text, so some harnesses do not read it; save it as UTF-8")
	}
	block := frontmatter{text: text, line: 1, found: true, closed: true}
	if format != Skillware {
		block = findFrontmatter(text)
		p.noteNames(block.text[:min(len(block.text), maxBytes)])
	}
	switch {
	case !block.found:
		if format == AgentSkills {
			p.problem(codeMissing, 1, "has no frontmatter; start it with name and description between two --- lines")
		}
		return p
	case len(block.text) > maxBytes:
		p.problem(codeLimit, block.line, "is past the limit of 1 MiB for a manifest")
		return p
	case !block.closed:
		p.problem(codeUnreadable, block.line-1, "has frontmatter that never ends; close it with a --- line")
		// Claude Code ends it at any three dashes, and heeds what stands before them.
		var ends bool
		if block.text, _, ends = bytes.Cut(block.text, []byte("---")); !ends {
			return p
		}
	case block.displaced:
		p.problem(codeRepaired, 1, "has lines above its frontmatter, so some harnesses do not see it; make --- the first line")
	}

	p.readFields(p.parseYAML(textfile.UnixLines(block.text), block.line-1))
	if format == AgentSkills && p.Manifest.Name == "" && len(p.Problems) == 0 {
		p.problem(codeMissing, block.line, "has no name; add one that equals the folder's")
	}
	return p
}

// decode heeds a byte-order mark, unless the manifest shows only once that and other stray bytes are passed over.
func decode(format string, content []byte) (text []byte, encoding string, stray bool) {
	text, encoding = textfile.Decode(content)
	plain := bytes.TrimLeft(content, "\x00\ufeff\ufffd") // To TrimLeft, a byte that is not UTF-8 is U+FFFD.
	switch {
	case len(plain) == len(content) || encoding == "utf-8" && len(plain) == len(text):
	case format == Skillware && bytes.IndexByte(plain, 0) < 0,
		format != Skillware && !findFrontmatter(text).found && findFrontmatter(plain).found:
		return plain, "utf-8", true
	}
	return text, encoding, false
}

// Absorb adds a second manifest of the same folder, so that neither hides what the other asks for.
func (p *Parsed) Absorb(other *Parsed) {
	p.Problems = append(p.Problems, other.Problems...)
	p.Manifest.AllowedTools = union(p.Manifest.AllowedTools, other.Manifest.AllowedTools)
	p.Manifest.EnvVars = union(p.Manifest.EnvVars, other.Manifest.EnvVars)
	extra := maps.Clone(other.Manifest.Extra)
	maps.Copy(extra, p.Manifest.Extra)
	p.Manifest.Extra = extra
	env := union(p.Declared.Env, other.Declared.Env)
	if !p.Declared.Present && (other.Declared.Present || p.Declared.Entry == "") {
		p.Declared = other.Declared
	}
	p.Declared.Env = env
}

func (p *Parsed) problem(code string, line int, format string, args ...any) {
	sameCode := 0
	for _, known := range p.Problems {
		if known.Code == code {
			sameCode++
		}
	}
	if sameCode < maxProblems {
		p.Problems = append(p.Problems, facts.Problem{Code: code, File: p.Manifest.File, Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

func union[T comparable](lists ...[]T) []T {
	var all []T
	seen := map[T]bool{}
	for _, item := range slices.Concat(lists...) {
		if !seen[item] {
			seen[item] = true
			all = append(all, item)
		}
	}
	return all
}

type frontmatter struct {
	text []byte
	// line is the number of text's first line.
	line                     int
	found, closed, displaced bool
}

// findFrontmatter takes a fence to be a whole line, and passes over comments and blank lines above the first.
func findFrontmatter(text []byte) frontmatter {
	var block frontmatter
	inComment, onlyCR := false, bytes.IndexByte(text, '\n') < 0
	for rest, number := text, 1; len(rest) > 0; number++ {
		line, next := cutLine(rest)
		trimmed := bytes.TrimSpace(line)
		fence := bytes.HasPrefix(line, []byte("---")) && len(trimmed) == 3
		switch {
		case block.found && fence && (onlyCR || closesForAll(text[:len(text)-len(rest)], rest)):
			block.text, block.closed = block.text[:len(block.text)-len(rest)], true
			if block.displaced && !hasManifestKey(block.text) {
				return frontmatter{} // Prose between two Markdown rules.
			}
			return block
		case block.found:
		case inComment || bytes.HasPrefix(trimmed, []byte("<!--")):
			inComment = !bytes.Contains(line, []byte("-->"))
		case fence:
			block = frontmatter{text: next, line: number + 1, found: true, displaced: number > 1}
		case len(trimmed) > 0 && trimmed[0] != '#':
			return block
		}
		rest = next
	}
	// Below a heading, a lone --- is a Markdown rule.
	block.found = block.found && !block.displaced
	return block
}

// hasManifestKey looks for a key that names a skill or gives it access.
func hasManifestKey(text []byte) bool {
	for rest := text; len(rest) > 0; {
		var line []byte
		line, rest = cutLine(rest)
		before, _, ok := bytes.Cut(line, []byte(":"))
		key := string(bytes.Trim(before, " \t{\"'"))
		if ok && (isDeclarationKey(key) || slices.Contains([]string{"name", "description", "allowed-tools", "hooks", "metadata", "env_vars"}, key)) {
			return true
		}
	}
	return false
}

// closesForAll is false for a fence beside a lone CR or an unusual space, past which some harnesses read on.
func closesForAll(before, rest []byte) bool {
	after := bytes.TrimPrefix(bytes.TrimLeft(rest[len("---"):], " \t"), []byte("\r"))
	return bytes.HasSuffix(before, []byte("\n")) && (len(after) == 0 || after[0] == '\n')
}

// cutLine splits after the first LF, CRLF or CR.
func cutLine(text []byte) (line, rest []byte) {
	for i, c := range text {
		switch {
		case c == '\r' && i+1 < len(text) && text[i+1] == '\n':
			return text[:i], text[i+2:]
		case c == '\r' || c == '\n':
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}
