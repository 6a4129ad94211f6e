package hookinstall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

// planExtension makes the extension repeat the user's entries, or removes it if there are none.
// The harness runs a hook that it finds in both places only once.
func (t Target) planExtension(plan *Plan, entries []entry) error {
	if t.Harness.Hook.Extension == nil || t.Scope != hookspec.User {
		return nil
	}
	extension := t.Harness.Hook.Extension(t.Where)
	present, err := settingsfile.Read(extension.Manifest)
	switch foreign := present != nil && string(present) != extension.Content; {
	case err != nil || foreign && entries == nil:
		return err
	case foreign:
		return fmt.Errorf("%s holds another extension; nothing was changed: remove it and try again", filepath.Dir(extension.Manifest))
	case entries == nil:
		plan.emptied = []string{filepath.Dir(extension.Hooks), filepath.Dir(extension.Manifest)}
		return cmp.Or(plan.set(extension.Manifest, nil), plan.set(extension.Hooks, nil))
	}
	events := map[string][]group{}
	for _, e := range entries {
		events[e.event] = append(events[e.event], group{Matcher: e.matcher, Hooks: []hookspec.Handler{e.handler}})
	}
	hooks, err := json.MarshalIndent(hookspec.Object{"hooks": events}, "", "  ")
	return cmp.Or(err, plan.set(extension.Hooks, append(hooks, '\n')), plan.set(extension.Manifest, []byte(extension.Content)))
}

// planPin keeps projects from switching a managed hook off. A value that the administrator gave is left as it is.
func (t Target) planPin(plan *Plan) error {
	if t.Harness.Hook.Pin == nil || t.Scope != hookspec.Managed {
		return nil
	}
	pin := t.Harness.Hook.Pin(t.Where)
	if _, set := harness.Setting(pin.File, pin.Table+"."+pin.Key); set {
		return nil
	}
	path := workdir.Real(pin.File)
	i := slices.IndexFunc(plan.Changes, func(c Change) bool { return c.Path == path })
	if i < 0 {
		before, err := settingsfile.Read(path)
		if err != nil {
			return err
		}
		i, plan.Changes = len(plan.Changes), append(plan.Changes, Change{Path: path, Before: before, After: before, perm: 0o644})
	}
	add := pinInJSON
	if filepath.Ext(pin.File) == ".toml" {
		add = pinInTOML
	}
	var ok bool
	if plan.Changes[i].After, ok = add(plan.Changes[i].After, pin); !ok {
		return fmt.Errorf("%s cannot be edited; nothing was changed: set %s.%s to true there and try again", pin.File, pin.Table, pin.Key)
	}
	return nil
}

func pinInJSON(content []byte, pin hookspec.Pin) ([]byte, bool) {
	d, err := settingsfile.Parse(pin.File, content, true)
	if err != nil {
		return nil, false
	}
	table, ok := d.Container(&d.Root, 1, pin.Table, struct{}{})
	if ok {
		d.Add(table, 2, pin.Key, true)
	}
	return d.Root.Pack(), ok
}

func pinInTOML(content []byte, pin hookspec.Pin) ([]byte, bool) {
	text, _ := textfile.Decode(content)
	line := pin.Key + " = true\n"
	if header := regexp.MustCompile(`(?m)^\s*\[\s*` + pin.Table + `\s*\].*\n`).FindIndex(text); header != nil {
		text = slices.Concat(text[:header[1]], []byte(line), text[header[1]:])
	} else {
		// A dotted key at the top also agrees with others of its kind.
		text = slices.Concat([]byte(pin.Table+"."+line), text)
	}
	var parsed map[string]any
	err := toml.Unmarshal(text, &parsed)
	table, _ := parsed[pin.Table].(map[string]any)
	return text, err == nil && table[pin.Key] == true
}
