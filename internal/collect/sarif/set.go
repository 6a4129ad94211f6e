// Package sarif reads other scanners' findings from SARIF, and gives each to the skill that holds its file.
package sarif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const (
	maxLogSize = 256 << 20
	// maxPerRule is how many findings of one tool, rule and level a skill's facts list.
	maxPerRule = 20
	maxText    = 500
)

// Set holds findings by the real, absolute path of their file. The zero value is empty.
type Set struct {
	findings []facts.Evidence
}

// Load reads SARIF files. Relative paths, theirs and those in them, start from dir.
func Load(dir string, names []string) (*Set, error) {
	set := &Set{}
	for _, name := range names {
		if err := set.load(dir, name); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(set.findings, func(a, b facts.Evidence) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Tool, b.Tool),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Level, b.Level), cmp.Compare(a.Message, b.Message))
	})
	set.findings = slices.Compact(set.findings)
	return set, nil
}

func (s *Set) load(dir, name string) error {
	file := name
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	content, err := textfile.Read(file, maxLogSize)
	if err != nil {
		return fmt.Errorf("cannot read the evidence in %s: %w", name, safefs.Cause(err))
	}
	var log sarifLog
	if err := json.Unmarshal(content, &log); err != nil {
		return fmt.Errorf("%w; --evidence takes a scanner's SARIF 2.1.0 output", textfile.JSONError(name, content, err))
	}
	if log.Version != "2.1.0" || log.Runs == nil {
		return fmt.Errorf(`%s is not SARIF 2.1.0, which has "version": "2.1.0" and "runs"; have the scanner write that format`, name)
	}
	places := locator{bases: []string{dir, filepath.Dir(file)}, found: map[string]string{}}
	for _, run := range log.Runs {
		if run.failed() {
			return fmt.Errorf("%s says that %s did not finish its scan; run it again", name, cmp.Or(run.Tool.Driver.Name, "the scanner"))
		}
		if err := s.add(&run, &places); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	return nil
}

// add refuses a run of which no finding can be placed, as it would otherwise pass for a clean one.
func (s *Set) add(run *sarifRun, places *locator) error {
	rules, before := run.rulesByID(), len(s.findings)
	lost, anyLost := "", false
	for _, found := range run.Results {
		if !found.isFinding() {
			continue
		}
		id := run.ruleID(found)
		for _, at := range found.locations() {
			name := run.path(at.PhysicalLocation.ArtifactLocation)
			file := places.find(name)
			if file == "" {
				lost, anyLost = cmp.Or(lost, name), true
				continue
			}
			s.findings = append(s.findings, facts.Evidence{
				Tool: shorten(run.Tool.Driver.Name), Rule: shorten(id), Level: found.level(rules[id]), Message: found.message(rules[id]),
				File: file, Line: max(at.PhysicalLocation.Region.StartLine, 0), Suppressed: found.suppressed(),
			})
		}
	}
	if anyLost && len(s.findings) == before {
		return fmt.Errorf("has findings only for files that are not here, such as %q; "+
			"run skillvisa in the folder that was scanned, or keep the log there", lost)
	}
	return nil
}

// locator finds the file that a log names, below the first base that has it.
type locator struct {
	bases []string
	found map[string]string
}

func (l *locator) find(name string) string {
	if file, ok := l.found[name]; ok || name == "" {
		return file
	}
	l.found[name] = ""
	for _, base := range l.bases {
		candidate := name
		if !filepath.IsAbs(name) {
			candidate = filepath.Join(base, name)
		}
		if file, err := filepath.EvalSymlinks(candidate); err == nil {
			l.found[name] = file
			break
		}
	}
	return l.found[name]
}

// shorten redacts first, as scanners quote the secrets that they find, and half of one is not recognised.
func shorten(text string) string {
	text = redact.Text(text[:min(len(text), 16*maxText)])
	if len(text) <= maxText {
		return text
	}
	return strings.ToValidUTF8(text[:maxText], "") + "..."
}

// For returns the findings about the skill's files, with paths relative to it. It is never nil.
func (s *Set) For(skill *facts.Skill) []facts.Evidence {
	own, counts := []facts.Evidence{}, map[facts.Evidence]int{}
	if skill.Path == "" {
		return own
	}
	start, _ := slices.BinarySearchFunc(s.findings, skill.Path, func(e facts.Evidence, path string) int { return cmp.Compare(e.File, path) })
	for _, finding := range s.findings[start:] {
		rest, ok := strings.CutPrefix(finding.File, skill.Path)
		if !ok {
			break
		}
		if rest != "" && rest[0] != filepath.Separator {
			continue
		}
		if finding.File = strings.TrimPrefix(filepath.ToSlash(rest), "/"); skill.Root.Layout == "file" {
			finding.File = filepath.Base(skill.Path)
		}
		kind := facts.Evidence{Tool: finding.Tool, Rule: finding.Rule, Level: finding.Level, Suppressed: finding.Suppressed}
		if counts[kind]++; counts[kind] <= maxPerRule {
			own = append(own, finding)
		}
	}
	return own
}
