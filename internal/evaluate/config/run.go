package config

import "slices"

// RunSettings are the keys under run.
type RunSettings struct {
	MinimumLevel  string   `json:"minimum_level,omitempty" enum:"basic full"`
	ForbiddenGaps []string `json:"forbidden_gaps,omitempty" enum:"attributes descendants library-programs loader metadata nested-paths new-settings protected-paths signals unconfined"`
	// Unenforced is about --allow-unenforced, and Flags about the other --allow-* flags.
	Unenforced string `json:"unenforced,omitempty" enum:"allow deny"`
	Flags      string `json:"flags,omitempty" enum:"allow deny"`
}

// merge takes in one layer. Layers come from the highest to the lowest, and each can only add to the limits.
func (s *RunSettings) merge(c *Config, l *Layer) {
	given := l.Settings.Run
	tightest := func(key string, merged *string, value string, order ...string) {
		switch {
		case slices.Index(order, value) < slices.Index(order, *merged) && value != "":
			c.Ignore(l, key, "a higher layer sets it to "+*merged)
		case value == "allow" && !c.MayLoosen(l, key):
		case value != "":
			*merged = value
		}
	}
	tightest("run.minimum_level", &s.MinimumLevel, given.MinimumLevel, "basic", "full")
	tightest("run.unenforced", &s.Unenforced, given.Unenforced, "allow", "deny")
	tightest("run.flags", &s.Flags, given.Flags, "allow", "deny")
	s.ForbiddenGaps = append(s.ForbiddenGaps, given.ForbiddenGaps...)
}
