package decision

import (
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// Actions that policy is asked about.
const (
	ActionAudit   = "audit"
	ActionLoad    = "load"
	ActionInstall = "install"
	ActionRun     = "run"
	// ActionChange is for an agent that is about to use skillvisa itself, or to write its settings.
	ActionChange = "change"
)

// Actions lists the actions.
func Actions() []string {
	return []string{ActionAudit, ActionLoad, ActionInstall, ActionRun, ActionChange}
}

// Input is a policy's input. It holds a skill or a command, never both. For a change it holds neither.
type Input struct {
	Skill   *facts.Skill   `json:"skill,omitempty"`
	Command *facts.Command `json:"command,omitempty"`
	Request Request        `json:"request"`
}

// Request says what is about to be done with the subject.
type Request struct {
	Action string `json:"action"`
	// Time is policy's only clock. The gate fills in a zero one.
	Time    time.Time `json:"time"`
	Harness string    `json:"harness"`
	// User, Host, OS and Project say who asks and where. The gate fills in those that are empty.
	User    string  `json:"user"`
	Host    string  `json:"host"`
	OS      string  `json:"os"`
	Project Project `json:"project"`
	// Access is all that a run would get, and Flags the part of it that --allow-* flags add.
	Access facts.Access `json:"access"`
	Flags  facts.Access `json:"flags"`
	// AllowUnenforced is true if the caller accepts a run whose limits are not applied.
	AllowUnenforced bool    `json:"allow_unenforced"`
	Sandbox         Sandbox `json:"sandbox"`
	// Rivals holds, for a run, the paths of the skills with other content that answer to the same name.
	Rivals []string `json:"rivals,omitempty"`
	// Script is set when an agent's own command starts one of the skill's scripts.
	Script *Script `json:"script,omitempty"`
	// Destination is set for an install.
	Destination Destination `json:"destination,omitzero"`
	// Session is the harness's id for the conversation, if a hook asks.
	Session string `json:"session,omitempty"`
	// Reading is true for a load in which an agent only reads the skill's files, and neither invokes nor runs it.
	Reading bool `json:"reading,omitempty"`
	// Change is set for the action of that name.
	Change Change `json:"change,omitzero"`
}

// Change is what an agent is about to do to the gate itself: run skillvisa, or write a file.
type Change struct {
	// Command is as in "trust add". Arguments are all the words after the program's name.
	Command   string   `json:"command,omitempty"`
	Arguments []string `json:"arguments,omitempty"`
	// Path lies in a layer, or is one of the files on which the hook depends.
	Path string `json:"path,omitempty"`
	// Run is set for the command run, unless it would start nothing.
	Run *TypedRun `json:"run,omitempty"`
}

// TypedRun is a use of run that an agent wrote itself.
type TypedRun struct {
	// Skill is an id or a path, as it was typed.
	Skill string `json:"skill"`
	// Flags names those that the hook would not have written, and Variables those that the command sets.
	Flags     []string `json:"flags"`
	Variables []string `json:"variables"`
	// Outside lists the folders beyond the session's own that the run could take for the project.
	Outside []string `json:"outside"`
	// Confined is true if the hook would send the skill's scripts through run, and Preset if they would get the preset there.
	Confined bool `json:"confined"`
	Preset   bool `json:"preset"`
}

// Script is a skill's script that an agent's command starts.
type Script struct {
	// File is relative to the skill. It is empty if the command does not show which file it starts.
	File string `json:"file"`
	// Obstacle says why the command cannot be sent through run. It is empty if it can.
	Obstacle string `json:"obstacle"`
}

// Destination is the folder that a skill would be installed as.
type Destination struct {
	Path string `json:"path"`
	// Conflict says what is there and would be lost: local work, or a skill from another source.
	// It is empty if nothing is, or if the caller chose to overwrite it.
	Conflict string `json:"conflict"`
	// Replaces lists the harnesses' own roots that are the folder or lie in it.
	Replaces []ProvidedRoot `json:"replaces"`
}

// ProvidedRoot is a root whose skills count as bundled or managed.
type ProvidedRoot struct {
	Harness string `json:"harness"`
	Tier    string `json:"tier"`
}

// Sandbox is what this machine can enforce for a run.
type Sandbox struct {
	// Level is full, basic or none; it is empty for other actions.
	Level string   `json:"level"`
	Gaps  []string `json:"gaps"`
	// Requested is the level that the caller named. It is empty for the strongest that works.
	Requested string `json:"requested,omitempty"`
	// Fallbacks says why each stronger level was not used.
	Fallbacks []string `json:"fallbacks,omitempty"`
}

// Project is the folder that an agent works in. Source is that of its clone's main remote. Either can be empty.
type Project struct {
	Path   string `json:"path"`
	Source string `json:"source"`
}
