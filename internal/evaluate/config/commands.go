package config

import (
	"fmt"
	"strings"
)

// CommandSettings are the keys under commands, which bear on the commands that repositories define.
type CommandSettings struct {
	// Forbid holds patterns of programs' names.
	Forbid             []string `json:"forbid,omitempty"`
	RequireConfinement bool     `json:"require_confinement,omitempty"`
	// Env names further variables that commands get.
	Env []string `json:"env,omitempty"`
}

func (s *CommandSettings) validate() error {
	for _, name := range s.Forbid {
		if strings.ContainsAny(name, `/\ `) {
			return fmt.Errorf("%q cannot be forbidden; give a program's name alone, such as curl", name)
		}
	}
	for _, name := range s.Env {
		if strings.ContainsAny(name, "=* ") {
			return fmt.Errorf("%q cannot be passed on; give a variable's name alone, such as DATABASE_URL", name)
		}
	}
	return nil
}

// merge takes in one layer. Layers come from the highest to the lowest.
func (s *CommandSettings) merge(c *Config, l *Layer) {
	given := l.Settings.Commands
	for _, name := range given.Forbid {
		s.Forbid = append(s.Forbid, strings.TrimSuffix(strings.ToLower(name), ".exe"))
	}
	s.RequireConfinement = s.RequireConfinement || given.RequireConfinement
	if c.MayLoosen(l, "commands.env") {
		s.Env = append(s.Env, given.Env...)
	}
}
