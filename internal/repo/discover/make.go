package discover

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/makefile"
	"github.com/skillvisa/skillvisa/internal/repo/shelltext"
)

// makefileNames are in the order in which make tries them.
const makefileNames = "GNUmakefile makefile Makefile"

// makeProject is a Makefile with the files that it includes.
type makeProject struct {
	files     []string
	variables makefile.Variables
	rules     map[string][]makeRule
	// patterns are the targets that hold a %.
	patterns    []string
	defaultGoal string
	// digests pin each file whole, since any line of a Makefile can change what a target runs.
	digests []facts.CommandEvidence
	// shells are the $(shell ...) calls that make may run as it reads, whatever the target.
	shells []facts.CommandEvidence
}

type makeRule struct {
	file string
	makefile.Rule
}

// makefile returns the file that make would read in dir. Make does not care whether git ignores it.
func (t *tree) makefile(dir string) string {
	for name := range strings.FieldsSeq(makefileNames) {
		if file := path.Join(dir, name); t.has(file) || t.ignored[file] {
			return file
		}
	}
	return ""
}

// loadMake reads a Makefile as make would from dir.
func (s *Survey) loadMake(dir, file string) *makeProject {
	key := dir + "\x00" + file
	if s.makefiles[key] == nil {
		s.makefiles[key] = &makeProject{variables: makefile.Variables{}, rules: map[string][]makeRule{}}
		s.includeMake(s.makefiles[key], dir, file)
	}
	return s.makefiles[key]
}

func (s *Survey) includeMake(project *makeProject, dir, file string) {
	if slices.Contains(project.files, file) {
		return
	}
	project.files = append(project.files, file)
	text, _ := s.text(file)
	parsed := makefile.Parse(text)
	project.digests = append(project.digests, wholeFile(file, parsed.Substance))
	for _, assignment := range parsed.Assignments {
		project.variables.Assign(assignment)
		if assignment.Operator == "!=" {
			parsed.Statements = append(parsed.Statements, makefile.Line{Text: "$(shell " + assignment.Value + ")", Number: assignment.Number})
		}
	}
	for _, include := range parsed.Includes {
		for _, pattern := range project.words(include.Text) {
			for _, included := range s.tree.glob(place{dir: dir}.join(pattern)) {
				s.includeMake(project, dir, included)
			}
		}
	}
	for _, statement := range parsed.Statements {
		if strings.Contains(statement.Text, "shell") {
			_, shells := project.variables.Expand(statement.Text)
			project.shells = append(project.shells, facts.CommandEvidence{File: file, Line: statement.Number, Text: strings.Join(shells, "\n")})
		}
	}
	for _, rule := range parsed.Rules {
		for _, target := range project.words(rule.Targets) {
			project.rules[target] = append(project.rules[target], makeRule{file, rule})
			if strings.Contains(target, "%") {
				project.patterns = appendNew(project.patterns, target)
			} else if project.defaultGoal == "" && target[0] != '.' {
				project.defaultGoal = target
			}
		}
	}
	if goals := project.words("$(.DEFAULT_GOAL)"); len(goals) == 1 {
		project.defaultGoal = goals[0]
	}
}

// words expands text, and keeps the words that are fully known.
func (p *makeProject) words(text string) []string {
	expanded, _ := p.variables.Expand(text)
	return slices.DeleteFunc(strings.Fields(expanded), func(word string) bool { return strings.Contains(word, shelltext.Unknown) })
}

func (s *Survey) readMake(dir string) {
	if s.tree.first(dir, makefileNames) == "" || SetAside(dir) {
		return
	}
	file := s.tree.makefile(dir)
	s.register(file, "", "", "make")
	for _, target := range slices.Sorted(maps.Keys(s.loadMake(dir, file).rules)) {
		if capability, rank, known := s.targetCapability("make", dir, target); known {
			s.offer(Origin{"make", rank, path.Base(file) + " has a target named " + target, SourceMake}, dir, capability, []string{"make", target})
		}
	}
}

// targetCapability goes by a target's name and, for names that mean different things in different projects, by what it runs.
func (s *Survey) targetCapability(program, dir, target string) (capability string, rank int, known bool) {
	if !oneOf(target, "all check install setup bootstrap init sync") {
		return byName(target)
	}
	t := s.newTracer()
	t.call(place{dir: dir}, []string{program, target})
	runs := func(capability string) bool { return slices.Contains(t.capabilities, capability) }
	switch {
	case target == "all":
		return Build, RankGuess, !runs(TestAll) && !runs(TestUnit) && !runs(Lint)
	case target == "check" && runs(Lint) && !runs(TestAll):
		return Lint, RankGuess, true
	case target == "check":
		return TestAll, RankGuess, runs(TestAll) || !runs(Typecheck)
	}
	// In most Makefiles, install copies the product into the system.
	return Install, RankSynonym, runs(Install) && !runs(Build)
}

type makeCall struct {
	dir, file string
	targets   []string
}

func parseMakeCall(words []string) makeCall {
	call := makeCall{dir: "."}
	for i := 1; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		if len(flag) > 2 && oneOf(flag[:2], "-C -f") {
			flag, value, joined = flag[:2], words[i][2:], true
		}
		namesFolder, namesFile := oneOf(flag, "-C --directory"), oneOf(flag, "-f --file --makefile")
		if (namesFolder || namesFile) && !joined && i+1 < len(words) {
			i++
			value = words[i]
		}
		switch {
		case namesFolder:
			call.dir = path.Join(call.dir, value)
		case namesFile:
			call.file = value
		case !joined && !strings.HasPrefix(flag, "-") && strings.Trim(flag, "0123456789") != "":
			call.targets = append(call.targets, flag)
		}
	}
	return call
}

// make follows a call of make into its targets' recipes.
func (t *tracer) make(at place, words []string) {
	call := parseMakeCall(words)
	at.dir = at.join(call.dir)
	file := at.join(call.file)
	if call.file == "" {
		file = t.survey.tree.makefile(at.dir)
	}
	if at.dir == "" || !t.survey.tree.has(file) && !t.survey.tree.ignored[file] {
		return
	}
	project := t.survey.loadMake(at.dir, file)
	if len(call.targets) == 0 {
		call.targets = []string{project.defaultGoal}
	}
	for _, target := range call.targets {
		t.target(project, at.dir, target)
	}
	if t.enter("makefile", at.dir, file) {
		t.pin(project.digests...)
		t.inherit(project.files...)
		for _, shell := range project.shells {
			t.text(place{dir: at.dir, file: shell.File, line: shell.Line}, shell.Text)
		}
	}
}

func (t *tracer) target(project *makeProject, dir, target string) {
	if !t.enter("target", dir, target) {
		return
	}
	for _, rule := range project.rules[target] {
		lines := []string{rule.Text}
		for _, line := range rule.Recipe {
			lines = append(lines, "\t"+line.Text)
		}
		t.pin(facts.CommandEvidence{File: rule.file, Line: rule.Number, Name: "target " + target, Text: strings.TrimSpace(strings.Join(lines, "\n"))})
		if expanded, _ := project.variables.Expand(rule.Prerequisites); strings.Contains(expanded, shelltext.Unknown) {
			t.call(place{dir: dir, file: rule.file, line: rule.Number}, []string{shelltext.Unknown})
		}
		for _, prerequisite := range project.words(rule.Prerequisites) {
			t.target(project, dir, prerequisite)
		}
		for _, line := range rule.Recipe {
			expanded, shells := project.variables.Expand(line.Text)
			at := place{dir: dir, file: rule.file, line: line.Number}
			t.text(at, strings.Join(shells, "\n"))
			t.text(at, withoutRecipeMarks(expanded))
		}
	}
	for _, pattern := range project.patterns {
		prefix, suffix, _ := strings.Cut(pattern, "%")
		if len(project.rules[target]) == 0 && strings.HasPrefix(target, prefix) && strings.HasSuffix(target, suffix) {
			t.target(project, dir, pattern)
		}
	}
}

// withoutRecipeMarks drops the @, - and + that tell make how to run a line.
func withoutRecipeMarks(recipe string) string {
	lines := strings.Split(recipe, "\n")
	for i, line := range lines {
		if i == 0 || !strings.HasSuffix(lines[i-1], `\`) {
			lines[i] = strings.TrimLeft(line, "@-+ \t")
		}
	}
	return strings.Join(lines, "\n")
}
