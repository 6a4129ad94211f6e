package harness

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tailscale/hujson"
)

// FuzzWithoutComments compares with hujson, whose own parser recurses without a bound and so cannot read a project's files.
func FuzzWithoutComments(f *testing.F) {
	f.Add([]byte("// a\n{\"a\": \"//\\\"\", /* b\n*/ \"c\": [1,/**/],}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		got := withoutComments(slices.Clone(text))
		if bytes.Count(got, []byte("\n")) != bytes.Count(text, []byte("\n")) {
			t.Fatalf("%q lost or gained a line: %q", text, got)
		}
		if len(text) > 1<<16 {
			return
		}
		want, err := hujson.Standardize(slices.Clone(text))
		if err == nil && !slices.EqualFunc(bytes.Fields(got), bytes.Fields(want), bytes.Equal) {
			t.Fatalf("%q became %q, and in hujson %q", text, got, want)
		}
	})
}
