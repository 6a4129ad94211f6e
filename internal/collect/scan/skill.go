package scan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/lock"
)

const (
	// maxFilesPerValue is in how many files the same capability and value are listed.
	maxFilesPerValue = 5
	// maxValues bounds the values of each capability; those of tests are counted apart.
	maxValues = 1000
)

// Skill gathers the observations of one skill's files. The zero value is ready for use.
type Skill struct {
	reports map[string]report
	// named lists the files that have each name, whatever their folder.
	named map[string][]string
}

// Add scans a file. content may be only its start, and is not kept.
func (s *Skill) Add(file lock.File, content []byte) {
	if s.reports == nil {
		s.reports, s.named = map[string]report{}, map[string][]string{}
	}
	s.named[path.Base(file.Path)] = append(s.named[path.Base(file.Path)], file.Path)
	s.reports[file.Path] = scanFile(file.Path, content, int64(len(content)) < file.Size)
}

// Observations returns what the files show, by file and line. It is never nil.
func (s *Skill) Observations(manifest facts.Manifest, entry string) []facts.Observation {
	frontmatter := readManifest(manifest, s.reports[manifest.File].prompt)
	frontmatter.runsFile(entry)
	all := append(frontmatter.observations(), s.disguisedCode(frontmatter.runs)...)
	var shared map[claim]bool
	for name, found := range s.reports {
		if name == manifest.File || strings.EqualFold(path.Base(name), "SKILL.md") {
			all = append(all, found.prompt.inline...)
		}
		sources := len(found.loaded) > 0
		guesses := len(found.mayBeFunctions) > 0 && s.loadsUnseen(found, map[string]bool{})
		if sources && shared == nil {
			shared = s.sharedDefinitions()
		}
		for _, seen := range found.observed {
			// What a script does not define may come from one that it sources.
			if key := (claim{seen.Capability, seen.Value}); !sources || !shared[key] {
				if guesses && seen.Capability == capExec && found.mayBeFunctions[seen.Value] {
					seen.Value = anything
				}
				all = append(all, seen)
			}
		}
	}
	for i := range all {
		all[i].Test = all[i].Test && all[i].File != path.Clean(entry)
	}
	sortObservations(all)
	return fold(all)
}

// disguisedCode lists the files that were passed over as media or leftovers, but that the manifest or another file runs.
func (s *Skill) disguisedCode(byManifest map[string]bool) (observed []facts.Observation) {
	runs := map[string]bool{}
	maps.Copy(runs, byManifest)
	for _, found := range s.reports {
		maps.Copy(runs, found.runs)
		maps.Copy(runs, found.prompt.runs)
	}
	for name, found := range s.reports {
		if found.inert && runs[path.Base(name)] {
			observed = append(observed, facts.Observation{Capability: capOpaque, Value: executed, File: name, Line: 1})
		}
	}
	return observed
}

// sharedDefinitions are the functions and variables of the skill's shell scripts, but for
// the variables that a script both sets and takes from the environment.
func (s *Skill) sharedDefinitions() map[claim]bool {
	shared := map[claim]bool{}
	for _, found := range s.reports {
		maps.Copy(shared, found.defines)
	}
	for _, found := range s.reports {
		for _, seen := range found.observed {
			if key := (claim{seen.Capability, seen.Value}); found.defines[key] {
				delete(shared, key)
			}
		}
	}
	return shared
}

// fold bounds a sorted list. Each capability has its own bound, and passing one is itself reported.
func fold(all []facts.Observation) []facts.Observation {
	type group struct {
		claim
		test bool
	}
	files, values := map[group]int{}, map[group]int{}
	kept := []facts.Observation{}
	for _, seen := range slices.Compact(all) {
		value, capability := group{claim{seen.Capability, seen.Value}, seen.Test}, group{claim{capability: seen.Capability}, seen.Test}
		fileLimit := maxFilesPerValue
		if seen.Capability == capOpaque {
			fileLimit = maxValues // The file is what matters there.
		} else if files[value] == 0 {
			if values[capability]++; values[capability] == maxValues+1 {
				rest := facts.Observation{Capability: capOpaque, Value: overflow, File: seen.File, Line: seen.Line, Test: seen.Test}
				if seen.Capability == capPackage { // A catalogue of packages is ordinary prose, and hides no code.
					rest.Capability, rest.Value = capPackage, anything
				}
				kept = append(kept, rest)
			}
			if values[capability] > maxValues {
				continue
			}
		}
		if files[value]++; files[value] <= fileLimit {
			kept = append(kept, seen)
		}
	}
	return kept
}
