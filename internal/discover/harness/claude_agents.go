package harness

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

const maxAgentBytes = 4 << 20

// claudePreloads returns the skills that a Claude Code subagent gets as it starts. Every definition with
// that name counts, not just the one that should win.
func claudePreloads(m *Machine, agent string) (skills []string, err error) {
	if faults := m.faultsInScope(); len(faults) > 0 && strings.Contains(agent, ":") {
		return nil, faults[0]
	}
	return m.preloadsIn(m.agentFolders(agent), agent)
}

func copilotPreloads(m *Machine, agent string) ([]string, error) {
	folders := []agentFolder{{join(copilotHome.at(m.Place), "agents"), agent}}
	for _, folder := range append(m.upToRepo(), m.launch().Folders...) {
		for _, holder := range []string{".github", ".claude"} {
			folders = append(folders, agentFolder{filepath.Join(m.Abs(folder), holder, "agents"), agent})
		}
	}
	for _, root := range m.Roots {
		if root.harness == m.only && root.plugin != nil {
			folders = append(folders, agentFolder{filepath.Join(filepath.Dir(root.Path), "agents"), agent})
		}
	}
	return m.preloadsIn(folders, agent)
}

func (m *Machine) preloadsIn(folders []agentFolder, agent string) (skills []string, err error) {
	for name, listed := range m.launch().Defined {
		if sameAgent(name, agent) {
			skills = append(skills, listed...)
		}
	}
	for _, folder := range folders {
		entries, err := definitionsIn(folder.path)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			names, err := preloadsOf(e, folder.agent)
			if err != nil {
				return nil, err
			}
			skills = append(skills, names...)
		}
	}
	slices.Sort(skills)
	return slices.Compact(skills), nil
}

func definitionsIn(folder string) ([]*entry, error) {
	if !isThere(folder) {
		return nil, nil
	}
	w := &walker{commands: true}
	w.walk(workdir.Real(folder))
	for _, e := range w.entries {
		if e.problem != nil {
			return nil, fmt.Errorf("%s %s, so it is unknown what subagents preload", e.real, e.problem.Message)
		}
	}
	return w.entries, nil
}

// agentFolder is a place for definitions, with the name to look for there.
type agentFolder struct{ path, agent string }

// claudeHomes lists the folders that hold agents and workflows, apart from plugins.
func (m *Machine) claudeHomes() []string {
	homes := []string{filepath.Join(claudeManaged(), ".claude")}
	for _, where := range m.places() {
		if config := claudeHome.at(where); config != "" {
			homes = append(homes, config)
		}
	}
	for _, folder := range append(m.upTo(m.Repo), m.launch().Folders...) {
		homes = append(homes, filepath.Join(m.Abs(folder), ".claude"))
	}
	return homes
}

func (m *Machine) agentFolders(agent string) (folders []agentFolder) {
	homes := m.claudeHomes()
	pluginName, _, inPlugin := strings.Cut(agent, ":")
	plugins := slices.Clone(m.plugins)
	for _, home := range homes {
		folders = append(folders, agentFolder{filepath.Join(home, "agents"), agent})
		if !inPlugin {
			continue
		}
		names, _ := safefs.List(filepath.Join(home, "skills"), maxNamesPerFolder)
		for _, name := range names {
			if p, ok := folderPlugin(filepath.Join(home, "skills", name.Name)); ok {
				plugins = append(plugins, p)
			}
		}
	}
	for _, p := range plugins {
		if inPlugin && sameAgent(p.Name, pluginName) {
			for _, path := range p.paths("agents", p.Agents) {
				folders = append(folders, agentFolder{path, agent})
			}
		}
	}
	return folders
}

// sameAgent compares as Claude Code does, which takes "Code Reviewer" for code-reviewer.
// A plugin's name and subfolders come before the last colon.
func sameAgent(a, b string) bool {
	key := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, norm.NFKC.String(name[strings.LastIndexByte(name, ':')+1:]))
	}
	return key(a) == key(b)
}

// preloadsOf reads the skills of one definition, if it has the agent's name.
func preloadsOf(e *entry, agent string) ([]string, error) {
	header := manifest.ReadHeader(e.real)
	names := append([]string{header.Name, strings.TrimSuffix(strings.TrimSuffix(path.Base(e.id()), ".md"), ".agent")}, header.OtherNames...)
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" && sameAgent(name, agent) }) {
		return nil, nil
	}
	content, err := safefs.ReadFile(e.real, maxAgentBytes)
	if err != nil {
		return nil, err
	}
	text, _ := textfile.Decode(content)
	parsed := manifest.Parse(e.real, manifest.Command, content)
	listed, found := parsed.Manifest.Extra["skills"]
	if len(parsed.Problems) > 0 && (!found && bytes.Contains(text, []byte("\nskills:")) || bytes.Count(text, []byte("\nskills:")) > 1) {
		return nil, fmt.Errorf("%s %s; until then it is unknown which skills the subagent preloads", e.real, parsed.Problems[0].Message)
	}
	items, isList := listed.([]any)
	if !isList && listed != nil {
		items = []any{listed}
	}
	var skills []string
	for _, item := range items {
		skills = append(skills, strings.FieldsFunc(fmt.Sprint(item), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
	}
	return skills, nil
}
