// Package facts defines the fact document: all that skillvisa knows about one
// skill, and all that a policy sees of it.
//
// In a document from the auditor every key is present and lists are empty, never
// null. It holds no secret values, and no file contents beyond the manifest.
package facts

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/lock"
)

// Schema names this version of the document.
const Schema = "skillvisa.facts/v1"

// Tiers say where a skill came from.
const (
	TierBundled  = "bundled"
	TierManaged  = "managed"
	TierProject  = "project"
	TierUser     = "user"
	TierExternal = "external"
)

// Tiers lists the tiers, from the most trusted.
func Tiers() []string { return []string{TierBundled, TierManaged, TierProject, TierUser, TierExternal} }

// Skill is the fact document. Policy denies one that lacks a key, or has a nil list or map.
//
// Tag a new field added:"true", so that documents saved without it are still judged. Its zero value must give no trust.
type Skill struct {
	Schema string `json:"schema"`
	ID     string `json:"id"`
	// Aliases are the other names that the skill answers to or gives itself.
	Aliases []string `json:"aliases"`
	// Path is real and absolute. It is empty for a name that has no folder.
	Path      string    `json:"path"`
	Harnesses []Harness `json:"harnesses"`
	// Kind is "executable" if the skill holds code, else "instructions".
	Kind   string `json:"kind"`
	Tier   string `json:"tier"`
	Root   Root   `json:"root"`
	Origin Origin `json:"origin" added:"true"`
	Plugin Plugin `json:"plugin" added:"true"`
	Digest string `json:"digest"`
	// ContentDigest leaves out the signature file and the paths that it ignores.
	ContentDigest string        `json:"content_digest"`
	Files         []lock.File   `json:"files"`
	Unpinned      []string      `json:"unpinned"`
	Symlinks      []lock.Link   `json:"symlinks"`
	Shadowing     Shadowing     `json:"shadowing"`
	Manifest      Manifest      `json:"manifest"`
	Declared      Declared      `json:"declared"`
	Observed      []Observation `json:"observed"`
	Evidence      []Evidence    `json:"evidence"`
	Pins          []Pin         `json:"pins"`
	Signatures    []Signature   `json:"signatures"`
	Problems      []Problem     `json:"problems"`
	Secrets       []Secret      `json:"secrets" added:"true"`
	// Settings is empty unless the document is about a project's settings file.
	Settings []Setting `json:"settings" added:"true"`
}

// Harness is one way in which an agent reaches the skill.
type Harness struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Active is false when another copy wins, or when the harness passes this one over.
	Active bool `json:"active"`
}

// Root is the folder in which the skill was found. Path is empty if there is none.
type Root struct {
	Path   string `json:"path"`
	Source string `json:"source"`
	// Layout is flat, registry, nested, file, or path for a skill in no root.
	Layout    string `json:"layout"`
	InProject bool   `json:"in_project"`
}

// Shadowing lists the copies with other content that this skill hides, and that hide it.
type Shadowing struct {
	Shadows    []Copy `json:"shadows"`
	ShadowedBy []Copy `json:"shadowed_by"`
	// Duplicates are in the same root, so that neither hides the other.
	Duplicates []Copy `json:"duplicates" added:"true"`
}

// Copy is another skill with the same id in the same harness.
type Copy struct {
	Harness string `json:"harness"`
	ID      string `json:"id"`
	Path    string `json:"path"`
	Tier    string `json:"tier"`
	Digest  string `json:"digest"`
}

// Manifest is manifest.yaml or the frontmatter of SKILL.md.
type Manifest struct {
	// File is the file that was read, by its real name.
	File string `json:"file"`
	// Format is skillware, agent-skills, command, plugin or settings.
	Format       string         `json:"format"`
	Encoding     string         `json:"encoding"`
	Name         string         `json:"name"`
	Version      string         `json:"version"`
	Description  string         `json:"description"`
	EnvVars      []EnvVar       `json:"env_vars"`
	Constitution []string       `json:"constitution"`
	Requirements []Requirement  `json:"requirements"`
	Issuer       map[string]any `json:"issuer"`
	License      string         `json:"license"`
	AllowedTools []string       `json:"allowed_tools"`
	// Extra holds every other key.
	Extra map[string]any `json:"extra"`
}

// EnvVar is an environment variable that the manifest asks for.
type EnvVar struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
}

// Requirement is a Python package that the manifest asks for.
type Requirement struct {
	Spec string `json:"spec"`
	Name string `json:"name"`
	// Installed is yes, no, or unknown when no Python environment was found.
	Installed string `json:"installed"`
}

// Access is what a script may reach. "*" means any.
type Access struct {
	Read  []string `json:"read"`  // project, skill, or in a flag or grant an absolute path
	Write []string `json:"write"` // likewise
	Net   []string `json:"net"`   // hosts; each covers its subdomains
	Exec  []string `json:"exec"`  // program names
	Env   []string `json:"env"`   // variable names
}

// PresetWorkspace names the access that ordinary scripts need.
const PresetWorkspace = "workspace"

// WorkspaceAccess is the project and any program, with no network and no variable.
func WorkspaceAccess() Access {
	return Access{Read: []string{"project"}, Write: []string{"project"}, Exec: []string{"*"}}
}

// Declared is the access that the skill asks for.
type Declared struct {
	// Present is true if some allow-* key is there.
	Present bool   `json:"present"`
	Entry   string `json:"entry"`
	Access
}

// Problem is something that could not be read, or was read only with a repair.
type Problem struct {
	Code    string `json:"code"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// InManifest reports whether the problem is only about what the manifest says. Any other means that the skill was not read whole.
func (p Problem) InManifest() bool { return strings.HasPrefix(p.Code, "manifest_") }

// Unsearched reports whether the document describes a folder that could not
// be searched for skills, rather than a skill.
func (s *Skill) Unsearched() bool {
	return len(s.Problems) > 0 && s.Problems[0].Code == "unsearched"
}

// Union joins access from several sources into sorted lists. A list that allows anything holds nothing else.
func (a Access) Union(others ...Access) Access {
	for _, b := range others {
		a = Access{slices.Concat(a.Read, b.Read), slices.Concat(a.Write, b.Write), slices.Concat(a.Net, b.Net), slices.Concat(a.Exec, b.Exec), slices.Concat(a.Env, b.Env)}
	}
	tidy := func(list []string) []string {
		if slices.Contains(list, "*") {
			return []string{"*"}
		}
		return append([]string{}, slices.Compact(slices.Sorted(slices.Values(list)))...)
	}
	return Access{tidy(a.Read), tidy(a.Write), tidy(a.Net), tidy(a.Exec), tidy(a.Env)}
}
