package manifest

import (
	"bytes"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// Header is the part of a SKILL.md by which harnesses name a skill and decide to load it.
type Header struct {
	Name string
	// OtherNames are what other parsers could take from the file.
	OtherNames     []string
	HasFrontmatter bool
	HasDescription bool
	// StartsWithFence is false after a byte-order mark or any other line.
	StartsWithFence bool
}

// ReadHeader reads the start of a SKILL.md. A file that cannot be read has an empty header.
func ReadHeader(path string) Header {
	if file, err := safefs.OpenFile(path); err == nil {
		var head [4 << 10]byte
		n, _ := file.Read(head[:])
		file.Close()
		// A line that the buffer cuts short could pass for a fence.
		if header, ok := quickHeader(head[:bytes.LastIndexByte(head[:n], '\n')+1]); ok {
			return header
		}
	}
	header, _ := fullHeader(readManifestHead(path))
	return header
}

// IsSound reports whether every harness can be expected to accept the SKILL.md at path.
func IsSound(path string) bool {
	_, sound := fullHeader(readManifestHead(path))
	return sound
}

// ReadFields parses the whole frontmatter of a SKILL.md.
func ReadFields(path string) facts.Manifest {
	return Parse("", AgentSkills, readManifestHead(path)).Manifest
}

func readManifestHead(path string) []byte {
	// UTF-16 doubles the size, and one more line shows that the limit was passed.
	head, _ := safefs.ReadHead(path, 2*maxBytes+4096)
	return head
}

func fullHeader(content []byte) (header Header, sound bool) {
	parsed := Parse("", AgentSkills, content)
	text, _, _ := decode(AgentSkills, content)
	block := findFrontmatter(text)
	header = Header{
		Name:            parsed.Manifest.Name,
		HasFrontmatter:  block.found,
		HasDescription:  strings.TrimSpace(parsed.Manifest.Description) != "",
		StartsWithFence: bytes.HasPrefix(content, []byte("---")),
	}
	for _, name := range union(parsed.names) {
		if name != "" && name != header.Name {
			header.OtherNames = append(header.OtherNames, name)
		}
	}
	return header, len(parsed.Problems)+len(header.OtherNames) == 0 && header.HasDescription && parsed.Manifest.Encoding == "utf-8"
}

// quickHeader spares the YAML parser in the usual case: a plain name on the first line, and nothing that could give another.
func quickHeader(head []byte) (Header, bool) {
	block := findFrontmatter(head)
	if !block.closed || block.displaced || bytes.Contains(block.text, []byte("---")) {
		return Header{}, false
	}
	first, rest := cutLine(block.text)
	name, ok := strings.CutPrefix(string(first), "name: ")
	name = strings.TrimSpace(name)
	if len(name) > 2 && name[0] == '"' && name[len(name)-1] == '"' {
		name = name[1 : len(name)-1]
	}
	if !ok || !madeOf(name, "-_") || !isLetter(name[0]) || strings.EqualFold(name, "null") || len(rest) == 0 || !isLetter(rest[0]) {
		return Header{}, false
	}
	header := Header{Name: name, HasFrontmatter: true, StartsWithFence: true}
	for len(rest) > 0 {
		var line []byte
		line, rest = cutLine(rest)
		if len(line) > 0 && !isLetter(line[0]) && line[0] != ' ' && line[0] != '#' || mayName(line) {
			return Header{}, false
		}
		if value, ok := bytes.CutPrefix(line, []byte("description: ")); ok {
			header.HasDescription = isPlainlyText(bytes.TrimSpace(value), rest)
		}
	}
	return header, header.HasDescription
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// isPlainlyText is true for a value, or the block below it, that starts with a word.
func isPlainlyText(value, below []byte) bool {
	if len(bytes.Trim(value, ">|-+")) == 0 && bytes.HasPrefix(below, []byte(" ")) {
		value, _ = cutLine(below)
	}
	value = bytes.TrimLeft(value, " \"'")
	return len(value) > len("null") && isLetter(value[0])
}
