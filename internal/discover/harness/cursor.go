package harness

import (
	"github.com/skillvisa/skillvisa/audit/facts"
)

var cursor = Harness{
	Name:              "cursor",
	ProjectRoot:       ".cursor/skills",
	home:              location{inHome: ".cursor"},
	projectFolders:    []string{".cursor", ".agents", ".claude", ".codex"},
	roots:             cursorRoots,
	subfolders:        subfolderRule{holders: []string{".agents", ".cursor"}, anywhere: true},
	names:             folderNames,
	followsSkillLinks: true,
	Hook:              &cursorHook,
}

func cursorRoots(l *rootList) {
	roots := []string{".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"}
	for _, root := range roots {
		l.project(root, l.upToRepo()...)
	}
	for _, root := range roots {
		l.user(root)
	}
	l.under(facts.TierBundled, "~/.cursor/skills-cursor", l.Home, ".cursor", "skills-cursor")
}
