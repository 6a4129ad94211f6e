package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/audit/facts"
)

var openCode = Harness{
	Name:              "opencode",
	ProjectRoot:       ".opencode/skills",
	home:              openCodeHome,
	projectFolders:    []string{".opencode", ".agents", ".claude"},
	projectFiles:      []string{"opencode.json", "opencode.jsonc"},
	userSettings:      []location{openCodeConfigDir, openCodeConfig},
	Switches:          &openCodeOff,
	roots:             openCodeRoots,
	names:             openCodeNames,
	byHeader:          true,
	followsSkillLinks: true,
	arguments:         openCodeArguments,
	Hook:              &openCodeHook,
}

var (
	openCodeHome      = location{variable: "XDG_CONFIG_HOME", inHome: ".config", below: "opencode"}
	openCodeConfigDir = location{variable: "OPENCODE_CONFIG_DIR"}
	openCodeConfig    = location{variable: "OPENCODE_CONFIG"}
	openCodeCache     = location{variable: "XDG_CACHE_HOME", inHome: ".cache", below: "opencode"}
)

func openCodeRoots(l *rootList) {
	// Outside a repository, OpenCode's project is the whole file system.
	project := l.upTo(l.Repo)
	var shared []string
	if !isSet("OPENCODE_DISABLE_EXTERNAL_SKILLS") {
		if !isSet("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS") && !isSet("OPENCODE_DISABLE_CLAUDE_CODE") {
			shared = append(shared, ".claude/skills")
		}
		shared = append(shared, ".agents/skills")
	}
	for _, root := range shared {
		l.user(root)
	}
	for _, root := range shared {
		l.project(root, project...)
	}
	for _, name := range []string{"skill", "skills"} {
		l.user(".config/opencode/" + name)
		l.under(facts.TierUser, "XDG_CONFIG_HOME/opencode/"+name, l.Getenv("XDG_CONFIG_HOME"), "opencode", name)
		if !isSet("OPENCODE_DISABLE_PROJECT_CONFIG") {
			l.project(".opencode/"+name, project...)
		}
		l.user(".opencode/" + name)
		l.under(facts.TierUser, "OPENCODE_CONFIG_DIR/"+name, openCodeConfigDir.at(l.Place), name)
	}
	folders := []string{openCodeHome.at(l.Place), openCodeConfigDir.at(l.Place)}
	if l.Home != "" {
		folders = append(folders, filepath.Join(l.Home, ".opencode"))
	}
	for _, folder := range project {
		folders = append(folders, folder, filepath.Join(folder, ".opencode"))
	}
	for _, folder := range folders {
		// OpenCode's own folder is seldom there, and one look spares two.
		if folder != "" && canEnter(folder) {
			openCodePaths(l, filepath.Join(folder, "opencode.json"))
			openCodePaths(l, filepath.Join(folder, "opencode.jsonc"))
		}
	}
	if file := openCodeConfig.at(l.Place); file != "" {
		openCodePaths(l, file)
	}
}

var openCodeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{env:[^}]+\}`) })

func fillVariables(text string) string {
	return openCodeVariable().ReplaceAllStringFunc(text, func(token string) string { return os.Getenv(token[len("{env:") : len(token)-1]) })
}

// openCodePaths adds the roots that a settings file names. A project can name any variable there,
// so a value shows only as the path of a folder that exists.
func openCodePaths(l *rootList, file string) {
	text := l.readSettings(file)
	var settings object
	// A variable outside quotes makes the file JSON only once it is filled in.
	unquoted := bytes.Contains(text, []byte("{env:")) && decodeJSON(file, text, new(json.RawMessage)) != nil
	if !unquoted {
		l.parseJSON(file, text, &settings)
	} else if decodeJSON(file, []byte(fillVariables(string(text))), &settings) != nil {
		l.fault(file, errors.New("not valid JSON once its {env:NAME} are filled in"))
	}
	folder, tier := filepath.Dir(file), facts.TierExternal
	if l.InProject(folder) {
		tier = facts.TierProject
	}
	skills := settings.object("skills")
	for _, written := range skills.texts("paths") {
		extra := fillVariables(written)
		if strings.Contains(extra, "{file:") {
			l.fault(file, errors.New("skills.paths takes a path from {file:}, which is not followed"))
		} else if extra == written && !unquoted || canEnter(l.Abs(extra)) {
			if root := l.under(tier, "skills.paths in "+filepath.Base(file), extra); tier == facts.TierProject {
				l.vet(root, folder)
			}
		}
	}
	if len(skills.texts("urls")) > 0 {
		l.under(facts.TierExternal, "skills.urls in "+filepath.Base(file), openCodeCache.at(l.Place), "skills")
	}
}

func openCodeNames(root *Root, e *entry) naming {
	holder := path.Base(path.Dir(filepath.ToSlash(root.Path)))
	return byName(e, !e.hidden() || holder == ".claude" || holder == ".agents", e.header().Name != "")
}
