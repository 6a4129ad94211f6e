package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestRevocationsOfTheFirstVersionOpenAndShip(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1/revocations.json")
	if err != nil {
		t.Fatal(err)
	}
	top := testkit.Machine(t, map[string]string{"team/revocations.json": string(sample)})
	c, err := Load(Options{Dir: top, Configs: []string{"team"}})
	if err != nil || !slices.Equal(c.shared.Revoked, []string{"source:github.com/evil/*", "plugin:kit@shop"}) {
		t.Fatal(c, err)
	}
	shipment, err := c.Ship(1)
	if err != nil || !strings.Contains(string(shipment.Layers[len(shipment.Layers)-1].Settings), "SEC-12") {
		t.Error(shipment, err)
	}

	layer, _ := c.OwnLayer()
	if _, err := c.Revoke(t.Context(), layer, []Revocation{{Match: "skill:a"}, {Match: "skill:[b]"}}); err == nil {
		t.Error("an entry that can never match was stored")
	}
	c.Announce = func(string) error { return errors.New("the log is full") }
	if _, err := c.Unrevoke(t.Context(), layer, []Revocation{{Match: "plugin:kit@shop"}}); err == nil {
		t.Error("a withdrawal that could not be logged was made")
	}
	if after, _ := os.ReadFile(filepath.Join(layer.Dir, RevocationsFile)); string(after) != string(sample) {
		t.Errorf("the file is now %s", after)
	}
}
