package harness

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
)

// The harnesses.
const (
	Skillware   = "skillware"
	Claude      = "claude"
	Codex       = "codex"
	Gemini      = "gemini"
	Copilot     = "copilot"
	Cursor      = "cursor"
	OpenCode    = "opencode"
	Antigravity = "antigravity"
)

// naming is what a harness makes of one folder in one of its roots.
type naming struct {
	id string
	// aliases invoke the skill too, but only if no skill has them as its id.
	aliases []string
	// altIDs are ids that the harness may have read from a broken manifest.
	altIDs []string
	loads  bool
	// mayLoad is true where only the frontmatter speaks against loading, which a harness may read otherwise.
	mayLoad bool
}

type harness struct {
	name  string
	roots func(*rootList)
	names func(*Root, *entry) naming
	// ranked is true if the first root wins. Otherwise any copy may load.
	ranked bool
	// byHeader is true if frontmatter decides the id and whether the skill loads.
	byHeader  bool
	foldsCase bool
}

func harnesses() []harness {
	return []harness{
		{name: Skillware, roots: skillwareRoots, names: skillwareNames, ranked: true},
		{name: Claude, roots: claudeRoots, names: claudeNames, ranked: true},
		{name: Codex, roots: codexRoots, names: codexNames, byHeader: true},
		{name: Gemini, roots: geminiRoots, names: geminiNames, ranked: true, byHeader: true, foldsCase: true},
		{name: Copilot, roots: copilotRoots, names: copilotNames, ranked: true, byHeader: true, foldsCase: true},
		{name: Cursor, roots: cursorRoots, names: folderNames},
		{name: OpenCode, roots: openCodeRoots, names: openCodeNames, byHeader: true},
		{name: Antigravity, roots: antigravityRoots, names: folderNames},
	}
}

// Names lists the harnesses.
func Names() []string {
	var names []string
	for _, h := range harnesses() {
		names = append(names, h.name)
	}
	return names
}

// CheckName returns an error unless name is a harness or empty.
func CheckName(name string) error {
	if name != "" && !slices.Contains(Names(), name) {
		return fmt.Errorf("%q is not a harness; choose one of %s", name, strings.Join(Names(), ", "))
	}
	return nil
}

// byName names a skill by its frontmatter, or else its folder. The harness must look there, and accept the frontmatter.
func byName(e *entry, searched, accepted bool) naming {
	header := e.header()
	n := naming{id: header.Name, altIDs: header.OtherNames, mayLoad: searched && e.exactName() && header.HasFrontmatter}
	n.loads = n.mayLoad && accepted
	if n.id == "" {
		n.id = e.folderName()
	}
	return n
}

func folderNames(_ *Root, e *entry) naming { return naming{id: e.folderName(), loads: e.exactName()} }

func geminiRoots(l *rootList) {
	l.project(".agents/skills", l.Dir)
	l.project(".gemini/skills", l.Dir)
	home := l.folderFrom("GEMINI_CLI_HOME", "")
	l.under(facts.TierUser, "~/.agents/skills", home, ".agents", "skills")
	l.under(facts.TierUser, "~/.gemini/skills", home, ".gemini", "skills")
	if home == "" {
		return
	}
	extensions := filepath.Join(home, ".gemini", "extensions")
	rank := l.rank + 1
	for _, extension := range l.subfolders(extensions) {
		folder := geminiExtension(filepath.Join(extensions, extension))
		l.add(Root{Path: filepath.Join(folder, "skills"), Tier: facts.TierExternal, Source: "extension " + extension, rank: rank})
	}
}

func geminiNames(_ *Root, e *entry) naming {
	header := e.header()
	n := byName(e, e.depth() <= 1 && !e.hidden() && e.rel != "node_modules", header.StartsWithFence && header.Name != "" && header.HasDescription)
	clean := func(name string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(`:\/<>*?"|`, r) {
				return '-'
			}
			return r
		}, name)
	}
	n.id, n.altIDs = clean(n.id), nil
	for _, name := range header.OtherNames {
		n.altIDs = append(n.altIDs, clean(name))
	}
	return n
}

func copilotRoots(l *rootList) {
	for _, root := range []string{".github/skills", ".agents/skills", ".claude/skills"} {
		l.project(root, l.upToRepo()...)
	}
	home := l.folderFrom("COPILOT_HOME", ".copilot")
	l.under(facts.TierUser, "~/.copilot/skills", home, "skills")
	l.user(".agents/skills")
	var added []string
	if home != "" {
		added = copilotPlugins(l, home)
	}
	// Which of the rest wins is not known, so they share a rank.
	rest := Root{Tier: facts.TierExternal, Source: "skillDirectories", rank: l.rank + 1}
	for _, rest.Path = range added {
		l.add(rest)
	}
	for folder := range strings.SplitSeq(os.Getenv("COPILOT_SKILLS_DIRS"), ",") {
		if rest.Path, rest.Source = strings.TrimSpace(folder), "COPILOT_SKILLS_DIRS"; rest.Path != "" {
			l.add(rest)
		}
	}
	for _, folder := range l.upToRepo() {
		l.projectRoot(Root{Source: ".claude/commands", commands: true, rank: rest.rank}, folder)
	}
}

func copilotNames(root *Root, e *entry) naming {
	if root.commands {
		n := naming{id: cmp.Or(root.prefix, strings.TrimSuffix(e.folderName(), ".md")), loads: e.depth() <= 1}
		if name := manifest.ReadHeader(e.real).Name; name != "" && name != n.id {
			n.altIDs = []string{name}
		}
		return n
	}
	return byName(e, !e.hidden() && !e.belowSkill, true)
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

func antigravityRoots(l *rootList) { l.project(".agents/skills", l.upToRepo()...) }
