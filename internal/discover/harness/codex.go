package harness

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

func codexRoots(l *rootList) {
	home, system := l.folderFrom("CODEX_HOME", ".codex"), workdir.SystemFolder("/etc/codex", "/etc/codex", "")
	for _, folder := range slices.Backward(codexProject(l, home, system)) {
		l.project(".agents/skills", folder)
		l.project(".codex/skills", folder)
	}
	l.user(".agents/skills")
	l.under(facts.TierUser, "CODEX_HOME/skills", home, "skills")
	l.under(facts.TierBundled, "CODEX_HOME/skills/.system", home, "skills", ".system")
	l.under(facts.TierManaged, "administrator", system, "skills")
	if home != "" {
		codexPlugins(l, home)
	}
}

// codexProject lists the working folder and its parents as far as the top of Codex's project, nearest first.
// Which settings file prevails does not matter, as the widest project covers them all.
func codexProject(l *rootList, settingsFolders ...string) []string {
	project, parents := l.upToRepo(), l.upTo("")
	for _, folder := range slices.DeleteFunc(settingsFolders, func(folder string) bool { return folder == "" }) {
		for _, name := range []string{"config.toml", "managed_config.toml"} {
			markers := codexMarkers(l, filepath.Join(folder, name))
			top := slices.IndexFunc(parents, func(parent string) bool {
				return slices.ContainsFunc(markers, func(marker string) bool { return isThere(filepath.Join(parent, marker)) })
			})
			if top >= len(project) {
				project = parents[:top+1]
			}
		}
	}
	return project
}

func codexMarkers(l *rootList, file string) []string {
	text := l.readSettings(file)
	// Without the key, the file names no root whether or not it parses.
	if !bytes.Contains(text, []byte("project_root_markers")) {
		return nil
	}
	var settings struct {
		Markers []string `toml:"project_root_markers"`
	}
	if err := toml.Unmarshal(text, &settings); err != nil {
		l.fault(file, err)
	}
	return settings.Markers
}

func codexNames(root *Root, e *entry) naming {
	n := byName(e, e.depth() <= 6 && !e.hidden() && !e.linkedFile, e.header().HasDescription)
	n.id = strings.Join(strings.Fields(n.id), " ")
	if root.prefix != "" {
		n.id, n.aliases = root.prefix+n.id, []string{n.id}
	}
	return n
}
