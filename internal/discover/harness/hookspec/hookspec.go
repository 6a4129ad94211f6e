// Package hookspec holds the terms in which a harness describes its hook: the events, what they ask,
// the replies, and the settings that install the hook or switch it off.
package hookspec

import (
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// TimeoutSeconds is how long a harness waits for the hook. Most load the skill once it has passed.
const TimeoutSeconds = 30

// Object is a JSON object to be written.
type Object = map[string]any

// Hook is how one harness asks, listens, and keeps hooks in its settings.
type Hook struct {
	Triggers []Trigger
	// Parse says what the event would load, and records in the event what it could not read.
	Parse func(*Event) Request
	// Admit is nil where silence admits. An explicit "allow" would also skip the user's permission prompt.
	Admit func(eventName string, admitted []*facts.Skill) any
	// Refuse must also serve an event whose name could not be read.
	Refuse func(eventName, reason string) any
	// Ask puts the load to the user. It is nil, or returns nil, where the harness would load the skill without asking.
	Ask func(eventName, question string) any
	// StartVariable names the folder in which the session began, if the agent can leave it.
	StartVariable string

	// Files lists the settings from which the harness takes hooks. Ours goes into the first. An unknown path is empty.
	Files   func(workdir.Place) map[Scope][]string
	Handler func(argv []string) Handler
	// Grouped is true if handlers sit in groups under a matcher. Otherwise they stand alone, and the file has a version.
	Grouped bool
	// Comments is true if the harness accepts them in these files.
	Comments bool
	// Switches lists the settings that can keep a hook of the scope from running. It is nil if there are none.
	Switches func(workdir.Place, Scope) []Switch
	// Note is what a user must know after installing.
	Note string
}

// Trigger is an event that the hook listens to.
type Trigger struct {
	Event, Matcher string
	// Probe gives the fields of such an event that loads the skill with this name and folder. Doctor sends it.
	Probe func(name, folder string) Object
}

// Request is all that one event would load.
type Request struct {
	// Dirs are the folders from which the harness may have found skills. Relative paths start at the first.
	Dirs []string
	// Names are about to load, and are judged even if they have no folder.
	Names []string
	// Paths count only if they lie inside a skill.
	Paths []string
	// Folders are skills, wherever they lie.
	Folders []string
	// Agents are subagents about to start.
	Agents []string
	// Prompt may mention a skill by a word that follows one of the Sigils.
	Prompt, Sigils string
	// Command is a shell command about to run, in CommandDir if that is set.
	Command, CommandDir string
}

// Scope says whose settings hold a hook.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Managed Scope = "managed"
)

// OwnFile is the name of a settings file that holds nothing but our hook.
const OwnFile = "skillvisa.json"

// Switch is a setting that turns hooks off.
type Switch struct {
	// Files are JSON or TOML. The first that has the dotted Key prevails.
	Files []string
	Key   string
	// Off is the value that does it: a boolean, or a name that the key's list holds.
	Off any
}
