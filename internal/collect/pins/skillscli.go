package pins

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const (
	// The skills CLI itself discards a global lock of an earlier version.
	cliGlobalVersion = 3

	cliCaveat        = "the skills CLI hashes the source, then drops metadata.json and caches and resolves links as it copies"
	folderHashCaveat = cliCaveat + "; its hash also depends on the installer's locale"
	treeIDCaveat     = cliCaveat + "; a git tree id also depends on file modes"
)

// cliLock is a project or global lock of the skills CLI, by the name of the installed folder.
type cliLock struct {
	version int
	entries map[string]cliEntry
	err     error
}

type cliEntry struct {
	name        string
	Source      string `json:"source"`
	SourceType  string `json:"sourceType"`
	SourceURL   string `json:"sourceUrl"`
	SkillPath   string `json:"skillPath"`
	Ref         string `json:"ref"`
	PinnedRef   string `json:"pinnedRef"`
	ProjectHash string `json:"computedHash"`
	GlobalHash  string `json:"skillFolderHash"`
	UpdatedAt   string `json:"updatedAt"`
}

func (r *Records) cliFor(root string) []finder {
	var finders []finder
	if project, ok := projectOf(root); ok {
		finders = append(finders, r.cliFinder(sourceCLI, filepath.Join(project, cliLockFile), 0))
	}
	if !r.isUserRoot(root) {
		return finders
	}
	if filepath.IsAbs(r.stateHome) {
		finders = append(finders, r.cliFinder(sourceCLIGlobal, filepath.Join(r.stateHome, "skills", ".skill-lock.json"), cliGlobalVersion))
	}
	// gh writes here whatever XDG_STATE_HOME says.
	return append(finders, r.cliFinder(sourceCLIGlobal, filepath.Join(r.home, ".agents", ".skill-lock.json"), cliGlobalVersion))
}

func (r *Records) cliFinder(source, file string, minVersion int) finder {
	stored := r.cliLocks.get(file, readCLILock)
	if safefs.IsAbsent(stored.err) || stored.err == nil && stored.version < minVersion {
		return nil
	}
	return func(folder string) record {
		if stored.err != nil {
			return corrupt(source, file, stored.err)
		}
		entry, ok := stored.entries[folder]
		if !ok {
			return nil
		}
		pin := facts.Pin{
			Source: source, File: file, ID: entry.name, Digest: cmp.Or(entry.ProjectHash, entry.GlobalHash),
			Origin: origin(entry.Source, entry.Ref), At: entry.UpdatedAt,
		}
		from := Fetch{URL: cmp.Or(entry.SourceURL, entry.Source), Ref: cmp.Or(entry.PinnedRef, entry.Ref), Global: source == sourceCLIGlobal}
		from.Path, _ = path.Split(entry.SkillPath)
		switch entry.SourceType {
		case "github":
			from.URL = withHost(from.URL, "")
		case "local", "node_modules", "well-known":
			from.URL = ""
		}
		return func(t *tree) facts.Pin { return t.fetched(t.compareCLI(pin), from) }
	}
}

func (t *tree) compareCLI(pin facts.Pin) facts.Pin {
	hash, caveat := folderHash, folderHashCaveat
	if len(pin.Digest) == 40 {
		hash, caveat = gitTreeID, treeIDCaveat
	}
	pin.Status = Unverifiable
	entries, whole := t.entries()
	switch {
	case len(pin.Digest) != 40 && len(pin.Digest) != 64:
		pin.Detail = "it records no hash of a known kind"
	case !whole:
		pin.Detail = "the skill is too large to hash in that tool's way"
	case hash(entries) == pin.Digest, len(t.unpinned()) > 0 && hash(append(t.unpinnedEntries(), entries...)) == pin.Digest:
		pin.Status = Match
	case metadata(t.skill, "github-tree-sha") == pin.Digest:
		pin.Detail = ghCaveat
	default:
		pin.Status, pin.Caveat, pin.Detail = Mismatch, caveat, "its hash is not the recorded "+prose.ShortDigest(pin.Digest)
		if pin.LineEndsOnly = hash(withLF(entries)) == pin.Digest; pin.LineEndsOnly {
			pin.Detail = lineEndsDetail
		}
	}
	return pin
}

func readCLILock(file string) *cliLock {
	content, err := readRecord(file)
	if err != nil {
		return &cliLock{err: err}
	}
	stored, err := parseCLILock(file, content)
	if err != nil {
		return &cliLock{err: fmt.Errorf("%w; repair it or restore a copy", err)}
	}
	return stored
}

func parseCLILock(file string, content []byte) (*cliLock, error) {
	var document struct {
		Version int                 `json:"version"`
		Skills  map[string]cliEntry `json:"skills"`
	}
	if err := json.Unmarshal(content, &document); err != nil {
		return nil, textfile.JSONError(file, content, err)
	}
	if document.Skills == nil || document.Version == 0 {
		return nil, fmt.Errorf(`%s: it lacks "version" or "skills"`, file)
	}
	stored := &cliLock{version: document.Version, entries: map[string]cliEntry{}}
	for _, name := range slices.Sorted(maps.Keys(document.Skills)) {
		entry := document.Skills[name]
		entry.name = name
		stored.entries[cliFolder(name)] = entry
	}
	return stored, nil
}

// cliFolder is the folder that the skills CLI installs a name to.
func cliFolder(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '_'
	})
	folder := strings.Trim(strings.Join(words, "-"), ".-")
	return cmp.Or(folder[:min(len(folder), 255)], "unnamed-skill")
}

const ghCaveat = "gh rewrites SKILL.md as it installs, so the tree id cannot be recomputed"

// ghClaim reports the origin that "gh skill" writes into the frontmatter, where any author can type it too.
func ghClaim(skill *facts.Skill) []record {
	source := cmp.Or(metadata(skill, "github-repo"), metadata(skill, "local-path"))
	treeID := metadata(skill, "github-tree-sha")
	if source == "" && treeID == "" {
		return nil
	}
	pin := facts.Pin{
		Source: sourceGH, File: filepath.Join(skill.Path, skill.Manifest.File), Status: Unverifiable,
		ID: metadata(skill, "github-path"), Digest: treeID, Origin: origin(source, metadata(skill, "github-ref")),
		Detail: "the skill's own unsigned claim; " + ghCaveat,
	}
	from := Fetch{URL: withHost(metadata(skill, "github-repo"), ""), Ref: metadata(skill, "github-ref"), Path: pin.ID}
	return []record{func(t *tree) facts.Pin { return t.fetched(pin, from) }}
}

func metadata(skill *facts.Skill, key string) string {
	values, _ := skill.Manifest.Extra["metadata"].(map[string]any)
	text, _ := values[key].(string)
	return text
}
