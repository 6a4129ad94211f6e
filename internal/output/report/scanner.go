package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// maxValue bounds the JSON held at once.
const maxValue = 128 << 20

var (
	errSyntax   = errors.New("not valid JSON")
	errTooLarge = fmt.Errorf("a value is larger than the limit of %d MiB", maxValue>>20)
)

// scanner cuts a stream of JSON into values without decoding them, so that a value seen before need
// not be decoded again. It checks the punctuation between values; encoding/json must check each value.
type scanner struct {
	source io.Reader
	// unread is the end of buffer's content.
	buffer, unread []byte
}

// fill reads more. It at least doubles what is unread, which keeps the rescanning of a long value linear.
func (s *scanner) fill() error {
	held := len(s.unread)
	if held >= maxValue {
		return errTooLarge
	}
	s.buffer = slices.Grow(append(s.buffer[:0], s.unread...), max(held, 32<<10))
	n, err := io.ReadFull(s.source, s.buffer[held:cap(s.buffer)])
	if s.unread = s.buffer[:held+n]; n > 0 && errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// peek returns the next byte that is not white space.
func (s *scanner) peek() (byte, error) {
	for {
		for i, c := range s.unread {
			if c != ' ' && c != '\n' && c != '\r' && c != '\t' {
				s.unread = s.unread[i:]
				return c, nil
			}
		}
		s.unread = nil
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
}

// skip consumes the next byte if it is c.
func (s *scanner) skip(c byte) bool {
	next, err := s.peek()
	if err != nil || next != c {
		return false
	}
	s.unread = s.unread[1:]
	return true
}

func (s *scanner) expect(c byte) error {
	next, err := s.peek()
	if err == nil && !s.skip(c) {
		return fmt.Errorf("%w: %q where %q belongs", errSyntax, next, c)
	}
	return err
}

// array calls element, which must consume one value, for each element.
func (s *scanner) array(element func() error) error { return s.sequence('[', ']', element) }

// object calls member, which must consume one value, for each key.
func (s *scanner) object(member func(key string) error) error {
	return s.sequence('{', '}', func() error {
		key, err := s.key()
		if err != nil {
			return err
		}
		if err := s.expect(':'); err != nil {
			return err
		}
		return member(key)
	})
}

func (s *scanner) sequence(opening, closing byte, item func() error) error {
	if err := s.expect(opening); err != nil || s.skip(closing) {
		return err
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if !s.skip(',') {
			return s.expect(closing)
		}
	}
}

func (s *scanner) key() (key string, err error) {
	raw, err := s.value()
	switch {
	case err != nil:
		return "", err
	case !bytes.HasPrefix(raw, []byte(`"`)):
		return "", fmt.Errorf("%w: a key is missing or lacks its quotes", errSyntax)
	case !slices.ContainsFunc(raw, func(c byte) bool { return c < ' ' || c == '\\' }):
		return string(raw[1 : len(raw)-1]), nil
	}
	var unescaped string
	err = json.Unmarshal(raw, &unescaped)
	return unescaped, err
}

// value consumes the next value. The bytes hold until the scanner's next use.
func (s *scanner) value() ([]byte, error) {
	if _, err := s.peek(); err != nil {
		return nil, err
	}
	for {
		if n := valueLength(s.unread); n >= 0 {
			value := s.unread[:n]
			s.unread = s.unread[n:]
			return value, nil
		}
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
}

// valueLength is the length of the value that starts text, or -1 if text may end within it.
func valueLength(text []byte) int {
	if c := text[0]; c != '"' && c != '{' && c != '[' {
		return bytes.IndexAny(text, ",]} \t\r\n")
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 && i < len(text) {
			return i + 1
		}
	}
	return -1
}
