package harness

var antigravity = Harness{
	Name:           "antigravity",
	ProjectRoot:    ".agents/skills",
	projectFolders: []string{".agents"},
	roots:          func(l *rootList) { l.project(".agents/skills", l.upToRepo()...) },
	names:          folderNames,
}
