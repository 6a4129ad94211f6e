package wire

import (
	"bytes"
	"errors"
	"testing"
)

func TestBodiesAreBounded(t *testing.T) {
	const limit = 1 << 20
	content := bytes.Repeat([]byte("a\xff\r\n"), limit/4)
	packed, err := Pack(content, limit)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Unpack(bytes.NewReader(packed), limit); err != nil || !bytes.Equal(got, content) {
		t.Errorf("a body at the limit came back as %d bytes, %v", len(got), err)
	}
	if _, err := Unpack(bytes.NewReader(packed), limit-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("unpacking past the limit: %v", err)
	}
	if _, err := Pack(content, limit-1); !errors.Is(err, ErrTooLarge) {
		t.Errorf("packing past the limit: %v", err)
	}
	for name, body := range map[string][]byte{"cut": packed[:len(packed)-1], "plain": content, "empty": nil} {
		if _, err := Unpack(bytes.NewReader(body), limit); err == nil || errors.Is(err, ErrTooLarge) {
			t.Errorf("a %s body: %v", name, err)
		}
	}
}
