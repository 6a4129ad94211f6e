package facts

// Command is a command that a repository defines. Rules in the group "command" judge it.
type Command struct {
	Capability string `json:"capability"`
	// Component is the folder of the part that the command serves, "." for the root.
	Component string `json:"component"`
	// Environment is local, or ci for a workflow step.
	Environment string   `json:"environment"`
	Executable  string   `json:"executable"`
	Arguments   []string `json:"arguments"`
	// WorkingDirectory is relative to Root, with forward slashes.
	WorkingDirectory string `json:"working_directory"`
	// Effects is the access that the command declares. Only a confined run is held to it.
	Effects Access `json:"effects"`
	// Source is script, make, task, convention, workflow or override.
	Source string `json:"source"`
	// Evidence is read from the files as they are now, never from the lock.
	Evidence []CommandEvidence `json:"evidence"`
	// Root is the repository's real, absolute path.
	Root string `json:"root"`
	// Calls lists the programs that the command names, itself first and then through its scripts.
	Calls    []CommandCall `json:"calls"`
	Lock     CommandLock   `json:"lock"`
	Problems []Problem     `json:"problems"`
	Launch   CommandLaunch `json:"launch"`
	// Secrets says where credentials were blanked in Arguments and Evidence.
	Secrets []Secret `json:"secrets" added:"true"`
}

// CommandEvidence is a piece of a repository's file that defines a command or stands behind it.
type CommandEvidence struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Name says what the piece is, such as "scripts.test" or "target lint".
	Name string `json:"name"`
	// Text is the piece itself. A whole file has a Digest instead.
	Text   string `json:"text"`
	Digest string `json:"digest"`
}

// CommandCall is one program that a command starts, as far as its text shows.
type CommandCall struct {
	// Program is in lower case, without its folder or a Windows extension. It is "*" if computed.
	Program string `json:"program"`
	// Direct is true for the argument vector itself, and for what it wraps, as env and sudo do.
	Direct bool `json:"direct"`
	// Installs is true if the call installs packages.
	Installs bool `json:"installs"`
	// ShellText is true if the call hands text to a shell, as sh -c does.
	ShellText bool   `json:"shell_text"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// CommandLock compares a command with the repository's lock.
type CommandLock struct {
	// Status is match, drifted, or absent if the repository has no lock.
	Status  string   `json:"status"`
	Changes []string `json:"changes"`
}

// CommandLaunch is how the caller means to start a command. It is all false unless the action is run.
type CommandLaunch struct {
	// Prompt is true if a person will be asked before the start.
	Prompt         bool `json:"prompt"`
	AllowInstall   bool `json:"allow_install"`
	AllowCIContext bool `json:"allow_ci_context"`
	Confined       bool `json:"confined"`
}
