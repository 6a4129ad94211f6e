package textfile

import (
	"bufio"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader is Decode for a file too large to hold in memory.
func NewReader(source io.Reader) io.Reader {
	buffered := bufio.NewReader(source)
	// Every byte-order mark starts with one of the highest bytes; other files need no second copy.
	if first, _ := buffered.Peek(1); len(first) == 0 || first[0] < 0xef {
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}
