package scan

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// scanFile is a pure function of its arguments, and keeps no part of content.
// cut says that content is only the start of the file.
//
// Some programs heed a byte-order mark, while shells and most harnesses take the bytes as they come. So a marked file is read both ways.
func scanFile(name string, content []byte, cut bool) report {
	text, encoding := textfile.Decode(content)
	result := scanText(name, text, cut)
	if startsWithAny(content, "\xff\xfe\x00\x00", "\x00\x00\xfe\xff") {
		// The decoder replaces what is malformed, so it cannot fail.
		wide, _ := utf32.UTF32(utf32.BigEndian, utf32.UseBOM).NewDecoder().Bytes(content)
		result.merge(scanText(name, wide, cut), isDeliberate)
	}
	if encoding == "utf-8" && len(text) == len(content) {
		return result
	}
	plain := text
	if encoding != "utf-8" {
		keep := isDeliberate
		if bytes.IndexByte(content, 0) < 0 {
			keep = nil // As UTF-16 it would hold no ASCII at all, not even a line end.
		}
		if plain = asShellReads(content[2:]); !bytes.Equal(plain, text) {
			result.merge(scanText(name, plain, cut), keep)
		}
	}
	if format, _ := classify(name, plain); format == formatShell && startsWithAny(plain, "#") {
		// After a mark, # starts no comment but the name of a command.
		rec := newRecorder(name, len(plain))
		rec.script(formatShell, slices.Concat([]byte(": "), plain[1:]), &report{})
		result.merge(report{observed: rec.observations()}, isDeliberate)
	}
	return result
}

// asShellReads drops zero bytes, and replaces the bytes that are not UTF-8, at which our parser would stop.
func asShellReads(text []byte) []byte {
	return bytes.ToValidUTF8(bytes.ReplaceAll(text, []byte{0}, nil), []byte("\ufffd"))
}

// merge adds what only another reading shows. If keep is not nil, it must pass each observation.
func (r *report) merge(other report, keep func(facts.Observation) bool) {
	add := func(have, more []facts.Observation) []facts.Observation {
		known := map[claim]bool{}
		for _, seen := range have {
			known[claim{seen.Capability, seen.Value}] = true
		}
		for _, seen := range more {
			if !known[claim{seen.Capability, seen.Value}] && (keep == nil || keep(seen)) {
				have = append(have, seen)
			}
		}
		return have
	}
	if r.runs == nil {
		r.runs = map[string]bool{}
	}
	maps.Copy(r.runs, other.runs)
	r.observed, r.prompt.inline = add(r.observed, other.observed), add(r.prompt.inline, other.prompt.inline)
}

// isDeliberate tells what somebody wrote from what honest text happens to spell when it is read in the wrong way.
func isDeliberate(seen facts.Observation) bool {
	switch {
	case seen.Capability == capOpaque || seen.Capability == capRead || seen.Capability == capWrite:
		return false
	case seen.Capability == capRemote, seen.Capability == capHidden && !strings.HasPrefix(seen.Value, "U+"):
		return true
	case strings.ContainsFunc(seen.Value, func(r rune) bool { return r < ' ' || r > '~' }):
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(seen.Value, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
		return len(word) > 1 && (word == strings.ToLower(word) || word == strings.ToUpper(word))
	})
}

// findTagsInBinary reports tag characters where there are more than chance would put in compressed data.
func findTagsInBinary(rec *recorder, content []byte) {
	// Random bytes start a tag that mirrors a letter once in 16 MiB.
	byChance := 1 + min(len(content)>>12, 3) + len(content)>>22
	if bytes.Count(content, []byte("\xf3\xa0\x81")) > byChance {
		findTags(rec, content)
	}
}
