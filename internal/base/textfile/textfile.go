// Package textfile reads files as people save them: with a byte-order mark, in UTF-16, or with CRLF.
package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// Decode returns content as UTF-8 without a byte-order mark, and names the encoding that it had.
func Decode(content []byte) (text []byte, encoding string) {
	switch string(content[:min(2, len(content))]) {
	case "\xff\xfe":
		encoding = "utf-16le"
	case "\xfe\xff":
		encoding = "utf-16be"
	default:
		return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), "utf-8"
	}
	// The decoder replaces what is malformed, so it cannot fail.
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, encoding
}

// NewReader is Decode for a file too large to hold in memory.
func NewReader(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}

// UnixLines turns CRLF, and a lone CR as old Macs saved it, into LF.
func UnixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// Read reads a regular file of at most limit bytes and decodes it. It never waits on a pipe.
func Read(path string, limit int64) ([]byte, error) {
	content, err := safefs.ReadFile(path, limit)
	if err != nil {
		return nil, err
	}
	text, _ := Decode(content)
	return text, nil
}

// JSONError adds the file and line to an encoding/json error.
func JSONError(path string, content []byte, err error) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(content[:min(int(offset), len(content))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON: %w", path, line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s:%d: %s cannot be a JSON %s", path, line(mismatch.Offset), cmp.Or(mismatch.Field, "the document"), mismatch.Value)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// EncodeLike is the reverse of Decode: it gives text the byte-order mark and the encoding that original has.
func EncodeLike(original, text []byte) []byte {
	switch {
	case bytes.HasPrefix(original, []byte("\xef\xbb\xbf")):
		text = append([]byte("\xef\xbb\xbf"), text...)
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	}
	return text
}
