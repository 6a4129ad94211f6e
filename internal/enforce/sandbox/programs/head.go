package programs

import (
	"bytes"
	"debug/elf"
	"io"
	"path"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// Head is what the start of a file says about how to run it.
type Head struct {
	// Binary is true for a native executable of any platform.
	Binary bool
	// Shebang is the first word of a #! line, such as /usr/bin/env.
	Shebang string
	// Interpreter is the name of the program that the line asks for, through env or not, and Options are its arguments.
	Interpreter string
	Options     []string
}

// ReadHead reads the start of a regular file.
func ReadHead(file string) (Head, error) {
	content, err := safefs.ReadHead(file, 512)
	return parseHead(content), err
}

func parseHead(content []byte) Head {
	for _, magic := range []string{elf.ELFMAG, "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"} {
		if bytes.HasPrefix(content, []byte(magic)) && bytes.IndexByte(content, 0) >= 0 {
			return Head{Binary: true}
		}
	}
	text, _ := textfile.Decode(content)
	line, _, _ := strings.Cut(string(textfile.UnixLines(text)), "\n")
	line, found := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !found || len(words) == 0 {
		return Head{}
	}
	head := Head{Shebang: words[0]}
	if path.Base(words[0]) == "env" {
		words = words[1:]
		for len(words) > 0 && (strings.HasPrefix(words[0], "-") || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
	}
	if len(words) > 0 {
		head.Interpreter, head.Options = path.Base(words[0]), words[1:]
	}
	return head
}

// loaderOf returns the dynamic loader that an ELF file names. A skill's binary may name any
// file, so only a binary that is called like a loader counts.
func loaderOf(file string) string {
	if !isBinary(file) {
		return ""
	}
	binary, err := elf.Open(file)
	if err != nil {
		return ""
	}
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type != elf.PT_INTERP {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
		loader, _, _ := strings.Cut(string(text), "\x00")
		if matches, _ := path.Match("ld*.so*", path.Base(loader)); matches && path.IsAbs(loader) && isBinary(loader) {
			return loader
		}
	}
	return ""
}

func isBinary(file string) bool {
	head, _ := ReadHead(file)
	return head.Binary
}
