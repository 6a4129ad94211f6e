package launch

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// maxOwnMounts bounds the mounts that a skill's own libraries, or its scripts, can ask for.
const maxOwnMounts = 256

// Script is a run of one of a skill's files, or a call of a Skillware skill.
type Script struct {
	Skill *facts.Skill
	// Path is relative to the skill. Empty means the declared entry.
	Path string
	Args []string
	// Command, if set, is an agent's own command, in the place of Path and Args. Dir is where that was given.
	Command []string
	Dir     string
	// Input, if not nil, is the JSON object that a Skillware skill's execute gets, in place of a script.
	Input []byte
	// Access is all that the run gets.
	Access facts.Access
	Place  workdir.Place
	// Protect adds to the paths that stay read-only in a writable project.
	Protect []string
	// Level, if set, is the only level of confinement to try.
	Level string
	// Early, if set, is a head start for the sandbox.
	Early *sandbox.Early
}

// file returns the skill's file that the run starts from.
func (s *Script) file() (string, error) {
	if s.Input != nil {
		return s.skillwareFile()
	}
	if s.Command != nil {
		return s.commandFile()
	}
	asked := cmp.Or(s.Path, s.Skill.Declared.Entry)
	switch {
	case asked != "":
	case s.has(skillwareModule):
		return "", fmt.Errorf("%s is a Skillware skill; call it with --input '{...}', or name a script", s.Skill.ID)
	default:
		return "", fmt.Errorf("%s declares no entry; %s", s.Skill.ID, s.choices())
	}
	name := path.Clean(filepath.ToSlash(asked))
	if s.Path != "" && !s.has(name) {
		name = cmp.Or(listedName(s.Skill, s.Place.Abs(asked)), name)
	}
	switch {
	case s.has(name):
		return name, nil
	case !filepath.IsLocal(name):
		return "", fmt.Errorf("the script %s is outside the skill %s; %s", asked, s.Skill.ID, s.choices())
	}
	return "", fmt.Errorf("%s has no regular file %s; %s", s.Skill.ID, name, s.choices())
}

func (s *Script) has(name string) bool {
	_, listed := (&lock.Listing{Files: s.Skill.Files, Links: s.Skill.Symlinks}).File(name)
	return listed
}

func (s *Script) choices() string {
	const most = 8
	var scripts []string
	for _, file := range s.Skill.Files {
		if (file.Executable || interpreterFor(file.Path) != "") && path.Base(file.Path) != "__init__.py" {
			scripts = append(scripts, file.Path)
		}
	}
	switch {
	case len(scripts) == 0:
		return "it holds no scripts"
	case len(scripts) > most:
		scripts = append(scripts[:most], "...")
	}
	return "name one of its scripts: " + strings.Join(scripts, ", ")
}

// PrepareScript copies the bytes that the facts describe into a private folder, and sets up a sandbox around that copy.
func PrepareScript(script Script) (*Prepared, error) {
	file, err := script.file()
	if err != nil {
		return nil, err
	}
	access, skill := script.Access.Union(), script.Skill
	if err := checkScopes(&access, true); err != nil {
		return nil, err
	}
	// The skill is a pointer that the caller could change later, so what was copied is noted now.
	source, files, links := skill.Path, slices.Clone(skill.Files), slices.Clone(skill.Symlinks)
	p := &Prepared{access: &access, script: &script, file: file, isSubject: func(judged decision.Input) bool {
		return judged.Skill != nil && judged.Skill.Path == source && slices.Equal(judged.Skill.Files, files) && slices.Equal(judged.Skill.Symlinks, links)
	}}
	return p.prepare(func() (sandbox.Spec, error) { return p.scriptSpec(&script, file) })
}

func (p *Prepared) scriptSpec(script *Script, file string) (spec sandbox.Spec, err error) {
	spec = sandbox.Spec{Finder: finderAt(script.Place), Level: script.Level, Early: script.Early}
	if spec.Env, err = p.passVariables(script.Skill); err != nil {
		return spec, err
	}
	protect := slices.Concat(script.Protect, ownPlaces(script.Skill), []string{script.top()})
	inProject, err := p.grantProject(&spec, script.Place, protect)
	if err != nil {
		return spec, err
	}
	if err := p.grantPaths(&spec, protect); err != nil {
		return spec, err
	}
	if inProject {
		spec.Dir = script.Place.Dir
	}

	if err := p.makeCopy(&spec); err != nil {
		return spec, err
	}
	copied := p.copy.of(script.Skill.Path)
	if inProject && workdir.Within(script.Skill.Path, script.Place.Dir) {
		linkNodeModules(&spec, script.Place.Dir, filepath.Dir(p.copy.to))
	}
	for _, file := range script.Skill.Files {
		if isNativeLibrary(file.Path) && len(spec.Load) < maxOwnMounts {
			spec.Load = append(spec.Load, filepath.Join(copied, file.Path))
		}
		if file.Executable && len(spec.Scripts) < maxOwnMounts {
			spec.Scripts = append(spec.Scripts, filepath.Join(copied, file.Path))
		}
	}

	if script.Input != nil {
		return spec, p.callSkillware(&spec, script, copied)
	}
	if script.Command != nil {
		return spec, p.startCommand(&spec)
	}
	if err := chooseProgram(&spec, file, filepath.Join(copied, file), p.access.Exec); err != nil {
		return spec, err
	}
	if path.Ext(file) == ".py" && script.has(path.Join(path.Dir(file), "__init__.py")) {
		// A script inside a package imports its siblings from the top of the skill, as under python -m.
		spec.Env = append(spec.Env, "PYTHONPATH="+copied)
	}
	spec.Args = append(spec.Args, script.Args...)
	return spec, nil
}

// linkNodeModules lets the copy find the project's packages, as Node would from the skill's own place.
func linkNodeModules(spec *sandbox.Spec, project, above string) {
	modules, link := filepath.Join(project, "node_modules"), filepath.Join(above, "node_modules")
	if info, err := os.Lstat(modules); err == nil && info.IsDir() && os.Symlink(modules, link) == nil {
		spec.Links = append(spec.Links, link)
	}
}

func isNativeLibrary(name string) bool {
	return strings.HasSuffix(name, ".so") || strings.HasSuffix(name, ".node") || strings.Contains(path.Base(name), ".so.")
}
