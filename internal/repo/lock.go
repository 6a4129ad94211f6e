package repo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/repo/discover"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
)

// LockFile is the lock's path in a repository.
const LockFile = ".skillvisa/commands.lock.json"

const (
	lockVersion  = 1
	maxLockBytes = 32 << 20
)

type lockDocument struct {
	Version  int                 `json:"version"`
	Commands []*discover.Command `json:"commands"`
}

// readLock returns nil if the repository has no lock.
func readLock(root string) ([]*discover.Command, error) {
	file, err := repopath.Real(root, LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", LockFile, err)
	}
	content, err := textfile.Read(file, maxLockBytes)
	if err != nil {
		return nil, err
	}
	commands, err := parseLock(content)
	if err != nil {
		return nil, fmt.Errorf("%w\nCorrect the file. To start again without its overrides, delete it and run: skillvisa repo init", err)
	}
	return commands, nil
}

func parseLock(content []byte) ([]*discover.Command, error) {
	// The version is read alone first, since a later one may have other keys.
	var header struct{ Version int }
	if err := json.Unmarshal(content, &header); err != nil {
		return nil, textfile.JSONError(LockFile, content, err)
	}
	if header.Version != lockVersion {
		return nil, fmt.Errorf("%s has version %d, and this skillvisa reads version %d", LockFile, header.Version, lockVersion)
	}
	var document lockDocument
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&document); err != nil {
		return nil, textfile.JSONError(LockFile, content, err)
	}
	if document.Commands == nil {
		return nil, fmt.Errorf("%s has no list of commands", LockFile)
	}
	overridden := map[slot]bool{}
	for i, command := range document.Commands {
		err := validate(command)
		if err == nil && command.Source == discover.SourceOverride {
			if overridden[slotOf(command)] {
				err = fmt.Errorf("is a second override of %s in %s", command.Capability, command.Component)
			}
			overridden[slotOf(command)] = true
		}
		if err != nil {
			return nil, fmt.Errorf("%s: commands[%d]: %w", LockFile, i, err)
		}
		command.Redact()
	}
	return document.Commands, nil
}

// validate checks a command that a person or a lock gave, and puts it in its usual form.
func validate(command *discover.Command) (err error) {
	if command == nil {
		return errors.New("must be an object")
	}
	if err := errors.Join(checkCapability(command.Capability), checkEnvironment(command.Environment)); err != nil {
		return err
	}
	if command.Component, err = repopath.Clean(command.Component); err != nil {
		return fmt.Errorf("component %w", err)
	}
	if command.WorkingDirectory, err = repopath.Clean(command.WorkingDirectory); err != nil {
		return fmt.Errorf("working_directory %w", err)
	}
	if command.Executable == "" || strings.Contains(strings.Join(command.Vector(), ""), "\x00") {
		return errors.New("executable is empty, or the command holds a NUL")
	}
	if strings.ContainsAny(command.Executable, `/\`) && !path.IsAbs(command.Executable) {
		if _, err := repopath.Clean(command.WorkingDirectory + "/" + command.Executable); err != nil {
			return fmt.Errorf("executable %w", err)
		}
	}
	if scopes := slices.Concat(command.Effects.Read, command.Effects.Write); slices.ContainsFunc(scopes, func(scope string) bool { return scope != "project" }) {
		return fmt.Errorf(`effects may read and write only "project", not %q`, scopes)
	}
	jsonutil.Fill(command)
	return nil
}

func checkCapability(capability string) error {
	if !slices.Contains(discover.Capabilities(), capability) {
		return fmt.Errorf("%q is not a capability; use one of %s", capability, strings.Join(discover.Capabilities(), ", "))
	}
	return nil
}

func checkEnvironment(environment string) error {
	if environment != discover.Local && environment != discover.CI {
		return fmt.Errorf("%q is not an environment; use local or ci", environment)
	}
	return nil
}

func writeLock(root string, commands []*discover.Command) error {
	// A cloned repository may have made the folder a link to somewhere else.
	if _, err := repopath.Real(root, path.Dir(LockFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: %w", LockFile, err)
	}
	commands = slices.Clone(commands)
	slices.SortStableFunc(commands, discover.Compare)
	for i, command := range commands {
		// The lock is the only place that defines an override, so it keeps what the team typed.
		if command.Source == discover.SourceOverride {
			commands[i] = new(*command)
			commands[i].Arguments = command.WholeArguments()
		}
	}
	content, err := jsonutil.Encode(lockDocument{lockVersion, commands}, "", "  ")
	if err != nil {
		return err
	}
	if len(content) > maxLockBytes {
		return fmt.Errorf("cannot write %s: it would pass the limit of %d bytes", LockFile, maxLockBytes)
	}
	return atomicfile.Write(filepath.Join(root, filepath.FromSlash(LockFile)), content, 0o644)
}
