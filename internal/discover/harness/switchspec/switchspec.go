// Package switchspec holds the terms in which a harness describes its switches: the settings that
// turn a plugin off or hide a skill.
package switchspec

import "github.com/skillvisa/skillvisa/internal/base/workdir"

// Switches are those of one harness.
type Switches struct {
	// Plugin is nil if it has no plugins.
	Plugin func(workdir.Place, Subject) Switch
	Skill  func(workdir.Place, Subject) Switch
	// Launch reads the arguments with which the harness is about to start.
	Launch func(where workdir.Place, args []string) Launch
	// ManagedFolder holds the record of what was changed for every user. It is nil if nothing can be.
	ManagedFolder func() string
	// Daemon is true if one process outlives its sessions, and reads the settings anew for each.
	Daemon bool
	// Comments is true if the harness accepts them in its JSON settings.
	Comments bool
}

// The kinds of subject.
const (
	Plugin = "plugin"
	Skill  = "skill"
)

// Subject is a plugin or a skill, under the id by which the harness knows it.
type Subject struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Path string `json:"path"`
	// InPlugin is true for a plugin's skill.
	InPlugin bool `json:"-"`
}

// Switch turns one subject off. It has no files if the harness has no such switch.
type Switch struct {
	Setting
	// Files are where the harness looks for the setting. Of those that give a Value, the first prevails.
	Files []File
}

// Setting is an entry in a JSON or TOML file.
type Setting struct {
	Key  []string `json:"key"`
	Form Form     `json:"form"`
	// Off is a boolean or a text or, as a Member in TOML, a table of those.
	Off any `json:"off"`
	// ByPath is true if it names one copy. Otherwise it covers every copy with the id.
	ByPath bool `json:"by_path,omitempty"`
}

// Form says how a setting holds its Off.
type Form string

// The forms.
const (
	// Value is the key's value.
	Value Form = "value"
	// Member is anywhere in the key's list.
	Member Form = "member"
	// Last ends the key's list, in which a later rule beats an earlier one.
	Last Form = "last"
)

// File is a settings file. Its path is empty if it is not known.
type File struct {
	Path  string
	Scope Scope
}

// Scope says whom a file serves, and so whether it may be written.
type Scope string

// The scopes.
const (
	// ReadOnly is for a file that others keep, such as one that a project commits.
	ReadOnly Scope = ""
	// Local is for the user's own settings inside a project.
	Local   Scope = "local"
	User    Scope = "user"
	Managed Scope = "managed"
)
