package hookinstall

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
)

func (t Target) installModule(command Command) (*Plan, error) {
	return t.planModule(moduleFor(t.Harness.Hook, command))
}

func (t Target) planModule(content []byte) (*Plan, error) {
	path, err := t.path()
	if err == nil {
		err = t.checkProjectLink()
	}
	if err != nil {
		return nil, err
	}
	plan := &Plan{Target: path}
	return plan, plan.set(path, content)
}

func moduleFor(spec *hookspec.Hook, command Command) []byte {
	// A list of strings always encodes.
	argv, _ := json.Marshal(command.Argv())
	return []byte(strings.Replace(spec.Module, hookspec.ModuleCommand, string(argv), 1))
}

// parseModule reads the command back from the line that holds it, in any release's module.
func parseModule(content []byte) (Command, bool) {
	var argv []string
	_, rest, _ := bytes.Cut(content, []byte("const command = "))
	_ = json.NewDecoder(bytes.NewReader(rest)).Decode(&argv)
	return commandFrom(argv)
}
