// Package textfile reads files as people save them: with a byte-order mark, in UTF-16, or with CRLF.
package textfile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// Decode returns content as UTF-8 without a byte-order mark, and names the encoding that it had.
func Decode(content []byte) (text []byte, encoding string) {
	switch {
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return fromUTF16(content[2:], binary.LittleEndian), "utf-16le"
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return fromUTF16(content[2:], binary.BigEndian), "utf-16be"
	}
	return bytes.TrimPrefix(content, []byte("\xef\xbb\xbf")), "utf-8"
}

func fromUTF16(content []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(content)/2)
	for i := range units {
		units[i] = order.Uint16(content[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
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

// JSONError words an encoding/json error with the file and line.
func JSONError(path string, content []byte, err error) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(content[:min(int(offset), len(content))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON: %w", path, line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := "the document"
		if mismatch.Field != "" {
			field = mismatch.Field
		}
		return fmt.Errorf("%s:%d: %s cannot be a JSON %s", path, line(mismatch.Offset), field, mismatch.Value)
	}
	return fmt.Errorf("%s: %w", path, err)
}
