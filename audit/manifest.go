package audit

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/leftover"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/lock"
)

// manifestCollector says what the skill is: its manifest, its names and its kind.
type manifestCollector struct {
	machine *harness.Machine
	single  bool

	yaml, markdown  *manifest.Parsed
	python, hasCode bool
}

func manifests(machine *harness.Machine) source {
	return func(skill *facts.Skill, _ *harness.Skill) collector {
		return &manifestCollector{machine: machine, single: skill.Root.Layout == "file"}
	}
}

func (c *manifestCollector) see(file lock.File, content []byte) {
	switch {
	case c.single && path.Ext(file.Path) == ".js":
		c.markdown, c.hasCode = &manifest.Parsed{Manifest: facts.Manifest{File: file.Path, Format: manifest.Command, Encoding: "utf-8"}}, true
	case c.single:
		c.markdown = manifest.Parse(file.Path, manifest.Command, content)
	case strings.EqualFold(file.Path, "SKILL.md"):
		if c.markdown == nil || file.Path == "SKILL.md" {
			c.markdown = manifest.Parse(file.Path, manifest.AgentSkills, content)
		}
	case strings.EqualFold(file.Path, "manifest.yaml"):
		if c.yaml == nil || file.Path == "manifest.yaml" {
			c.yaml = manifest.Parse(file.Path, manifest.Skillware, content)
		}
	default:
		c.python = c.python || strings.EqualFold(file.Path, "skill.py")
		c.hasCode = c.hasCode || isCode(file, content) && !leftover.Is(file.Path, content)
	}
}

func isCode(file lock.File, content []byte) bool {
	switch strings.ToLower(path.Ext(file.Path)) {
	case ".py", ".pyc", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".sh", ".bash", ".zsh",
		".ps1", ".bat", ".cmd", ".rb", ".pl", ".php", ".lua", ".r", ".go", ".rs", ".swift", ".jar", ".wasm", ".exe":
		return true
	}
	return slices.ContainsFunc([]string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe"}, func(magic string) bool { return bytes.HasPrefix(content, []byte(magic)) })
}

func (c *manifestCollector) finish(skill *facts.Skill, listing *lock.Listing) {
	parsed := cmp.Or(c.markdown, &manifest.Parsed{})
	switch {
	case c.python && c.yaml != nil:
		if c.markdown != nil {
			c.yaml.Absorb(c.markdown)
			skill.Aliases = append(skill.Aliases, c.markdown.Manifest.Name)
		}
		parsed = c.yaml
	case c.python && c.markdown == nil:
		parsed.Manifest.Format = manifest.Skillware
	case c.markdown == nil && len(listing.Gaps)+len(listing.Links)+len(skill.Problems) == 0:
		skill.Problems = append(skill.Problems, facts.Problem{Code: "unreadable", Message: "lost its SKILL.md or skill.py while it was being read"})
	}
	skill.Manifest, skill.Declared = parsed.Manifest, parsed.Declared
	skill.Problems = append(skill.Problems, parsed.Problems...)
	for i, requirement := range skill.Manifest.Requirements {
		skill.Manifest.Requirements[i].Installed = c.machine.Python.Installed(requirement.Name)
	}
	if skill.Kind = "instructions"; c.hasCode {
		skill.Kind = "executable"
	}

	name, folder := skill.Manifest.Name, filepath.Base(skill.Path)
	if skill.ID == "" && c.python && strings.HasSuffix(filepath.ToSlash(skill.Path), "/"+name) {
		skill.ID = name
	}
	skill.ID = cmp.Or(skill.ID, folder)
	aliases := append(slices.Clone(skill.Aliases), name)
	if !c.single {
		aliases = append(aliases, folder)
	}
	slices.Sort(aliases)
	skill.Aliases = slices.DeleteFunc(slices.Compact(aliases), func(alias string) bool { return alias == "" || alias == skill.ID })
}
