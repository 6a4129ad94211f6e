package config

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// IsLayer tells a layer from a bare folder of Rego.
func IsLayer(dir string) bool {
	return slices.ContainsFunc([]string{SettingsFile, PoliciesFolder, ApprovalsFile, TrustFile, RevocationsFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

// OnlyFolder takes dir as the organisation's whole policy, with the layers that o names but none of this machine's.
func (o Options) OnlyFolder(dir string, where workdir.Place) Options {
	o.Alone = true
	if abs := where.Abs(dir); filepath.Base(abs) == PoliciesFolder && !IsLayer(abs) {
		dir = filepath.Dir(abs)
	}
	if IsLayer(dir) {
		o.Organisation = dir
	} else {
		o.Policies = append(slices.Clone(o.Policies), dir)
	}
	return o
}

// WithCandidate puts the layer in dir in place of the organisation's, or adds dir if it is a bare folder of rules.
// If the candidate also replaces a pulled bundle, replaced is the folder of that bundle's layer.
func (o Options) WithCandidate(dir string, present *Config) (options Options, replaced string) {
	if !IsLayer(dir) {
		o.Policies = append(slices.Clone(o.Policies), dir)
		return o, ""
	}
	o.Organisation, o.Configs = dir, nil
	// Where the organisation's layer is empty, its policy is what the user has pulled.
	if top := slices.IndexFunc(present.Layers, func(l *Layer) bool { return !l.IsEmpty() }); top >= 0 {
		if layer := present.Layers[top]; layer.Kind == User && layer.Revision > 0 {
			o.Shipments, replaced = map[string]*Shipment{layer.Dir: nil}, layer.Dir
		}
	}
	return o, replaced
}
