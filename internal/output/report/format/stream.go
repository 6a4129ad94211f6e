package format

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// jsonStream writes one indented document piece by piece, and remembers the first error.
type jsonStream struct {
	out   *bufio.Writer
	depth int
	// empty is true until the open object or array has a member.
	empty   bool
	scratch bytes.Buffer
	err     error
}

// object writes what members writes as an element, or as the document.
func (s *jsonStream) object(members func()) { s.nest("", '{', '}', members) }

func (s *jsonStream) array(key string, elements func()) { s.nest(key, '[', ']', elements) }

func (s *jsonStream) nest(key string, opening, closing byte, content func()) {
	s.begin(key)
	_ = s.out.WriteByte(opening)
	s.depth, s.empty = s.depth+1, true
	content()
	if s.depth--; !s.empty {
		_, _ = s.out.WriteString("\n" + s.indent())
	}
	_ = s.out.WriteByte(closing)
	if s.empty = false; s.depth == 0 {
		_ = s.out.WriteByte('\n')
	}
}

func (s *jsonStream) begin(key string) {
	if s.depth > 0 {
		_, _ = s.out.WriteString(pick(s.empty, "\n", ",\n") + s.indent())
	}
	if s.empty = false; key != "" {
		_, _ = s.out.WriteString(`"` + key + `": `)
	}
}

func (s *jsonStream) indent() string { return strings.Repeat("  ", s.depth) }

func (s *jsonStream) member(key string, value any) {
	s.begin(key)
	_, _ = s.out.Write(bytes.TrimSuffix(s.encode(value, "  "), []byte("\n")))
}

func (s *jsonStream) element(value any) { s.member("", value) }

// line writes a whole document on one line.
func (s *jsonStream) line(value any) { _, _ = s.out.Write(s.encode(value, "")) }

func (s *jsonStream) encode(value any, indent string) []byte {
	s.scratch.Reset()
	encoder := json.NewEncoder(&s.scratch)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(s.indent(), indent)
	s.fail(encoder.Encode(value))
	return escape.JSON(s.scratch.Bytes())
}

func (s *jsonStream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}
