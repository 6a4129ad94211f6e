package format

import (
	"cmp"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
)

// jsonStream writes JSON piece by piece, ends each document with a newline, and remembers the first error.
type jsonStream struct {
	encoder *jsontext.Encoder
	err     error
}

// newJSONStream indents, or else writes each document on one line. It keeps the escapes that escape.JSON adds.
func newJSONStream(out io.Writer, indented bool) *jsonStream {
	layout := pick(indented, jsontext.WithIndent("  "), jsontext.Multiline(false))
	return &jsonStream{encoder: jsontext.NewEncoder(out, layout, jsontext.PreserveRawStrings(true), jsontext.AllowDuplicateNames(true))}
}

// object writes what members writes as an element, or as the document.
func (s *jsonStream) object(members func()) {
	s.token(jsontext.BeginObject)
	members()
	s.token(jsontext.EndObject)
}

func (s *jsonStream) array(key string, elements func()) {
	s.token(jsontext.String(key))
	s.token(jsontext.BeginArray)
	elements()
	s.token(jsontext.EndArray)
}

func (s *jsonStream) member(key string, value any) {
	s.token(jsontext.String(key))
	s.element(value)
}

// element writes a value in an array, or a whole document.
func (s *jsonStream) element(value any) {
	encoded, err := jsonutil.Encode(value, "", "")
	s.fail(err)
	s.fail(s.encoder.WriteValue(escape.JSON(encoded)))
}

func (s *jsonStream) token(token jsontext.Token) { s.fail(s.encoder.WriteToken(token)) }

func (s *jsonStream) fail(err error) { s.err = cmp.Or(s.err, err) }
