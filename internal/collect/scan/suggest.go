package scan

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/manifest"
	"github.com/skillvisa/skillvisa/lock"
)

// SuggestDeclaration returns the YAML lines of a declaration that covers what a skill's code
// was seen to do outside its tests. Comments name what no declaration covers. It returns
// nothing for a skill that has no code and needs no access.
func SuggestDeclaration(skill *facts.Skill) []string {
	var lines []string
	needed := false
	covered, uncovered := SuggestAccess(skill)
	for _, capability := range declarable {
		words, notes := covered[capability], uncovered[capability]
		needed = needed || len(words)+len(notes) > 0
		line := "allow-" + capability + ": " + listOrNone(words)
		if len(notes) > 0 {
			line += " # not covered: " + listOrNone(notes)
		}
		lines = append(lines, line)
	}
	if !needed && skill.Kind != "executable" {
		return nil
	}
	return lines
}

var declarable = []string{capRead, capWrite, capNet, capExec, capEnv}

// SuggestAccess gives, by capability, the words of that declaration and its comments.
func SuggestAccess(skill *facts.Skill) (words, notes map[string][]string) {
	words, notes = map[string][]string{}, map[string][]string{}
	add := func(to map[string][]string, capability, text string) {
		if i, found := slices.BinarySearch(to[capability], text); text != "" && !found {
			to[capability] = slices.Insert(to[capability], i, text)
		}
	}
	for _, seen := range skill.Observed {
		if slices.Contains(declarable, seen.Capability) && !seen.Test {
			word, note := declarationWord(seen, skill)
			add(words, seen.Capability, word)
			add(notes, seen.Capability, note)
		}
	}
	return words, notes
}

func listOrNone(words []string) string {
	if len(words) == 0 {
		return "none"
	}
	return strings.Join(words, ", ")
}

// declarationWord returns the word that declares an observation, or else a note if it needs one.
// It mirrors the rule capability.undeclared, and a test holds the two together.
func declarationWord(seen facts.Observation, skill *facts.Skill) (word, note string) {
	switch {
	case seen.Capability == capRead || seen.Capability == capWrite:
		return pathScope(seen, skill)
	case seen.Capability == capNet && isLoopback(seen.Value), seen.Capability == capEnv && isOrdinaryVariable(seen.Value):
		return "", ""
	case seen.Value == anything:
		return "", "some that the source does not name"
	}
	if word, _ = manifest.GrantValue(seen.Capability, seen.Value); word == "" || word == anything || listed("none no false", strings.ToLower(word)) {
		return "", "some that cannot be listed"
	}
	return word, ""
}

func isOrdinaryVariable(name string) bool {
	return listed("CI HOME LANG LC_ALL NO_COLOR PATH PWD SHELL TERM TMPDIR TZ USER", name)
}

func pathScope(seen facts.Observation, skill *facts.Skill) (word, note string) {
	below := func(folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(seen.Value+"/", folder+"/") })
	}
	reads := seen.Capability == capRead
	switch {
	case below("/tmp"), reads && below("$SKILL", "/usr", "/lib", "/proc", "/sys", "/etc/os-release"):
		return "", ""
	case below("$SKILL"):
		return "skill", ""
	case strings.HasPrefix(seen.Value, "/") || strings.HasPrefix(seen.Value, "~") || below(".."):
		return "", "paths outside the project"
	case reads && slices.ContainsFunc(skill.Files, func(file lock.File) bool { return file.Path == seen.Value }):
		return "", ""
	}
	return "project", ""
}
