package config

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestStoredTrustOpensWhole(t *testing.T) {
	got, err := readTrustFile(filepath.Join("testdata", "v1", TrustFile))
	want := []TrustedSource{
		{Source: "github.com/acme/*"},
		{Source: "github.com/partner/tools", Ref: "release/*", Assurance: "verified"},
		{Source: "/srv/scratch"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
