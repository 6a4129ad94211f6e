package escape

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON rewrites encoded JSON so that it is safe to print and decodes to the same value.
// encoding/json leaves C1 controls, direction overrides and tag characters as they are.
func JSON(encoded []byte) []byte {
	hidden := func(r rune) bool { return r >= 0x7f && unsafe(r) }
	var out []byte
	for {
		at := bytes.IndexFunc(encoded, hidden)
		if at < 0 {
			break
		}
		r, size := utf8.DecodeRune(encoded[at:])
		out = append(out, encoded[:at]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		encoded = encoded[at+size:]
	}
	if out == nil {
		return encoded
	}
	return append(out, encoded...)
}
