package discover

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
)

var (
	justQuoted     = regexp.MustCompile("\"[^\"]*\"|'[^']*'|`[^`]*`")
	justAssignment = regexp.MustCompile(`^(?:(alias|export|set)\s+)?([\w-]+)\s*:=\s*(.*)`)
	justInclude    = regexp.MustCompile(`^(?:import|mod)\??\s+([\w-]*)\s*(?:['"](.*)['"])?\s*(?:#.*)?$`)
	justHeader     = regexp.MustCompile(`^@?([A-Za-z_][\w-]*)([^:]*):([^#]*)`)
	justDependency = regexp.MustCompile(`\(\s*([\w:-]+)[^)]*\)|([\w:-]+)`)
	justShell      = regexp.MustCompile("(?s)```(.*?)```|`([^`]*)`|shell\\(\\s*['\"]([^'\"]*)")
	justRequired   = regexp.MustCompile(`\s[+$]*[\w-]+(\s|$)`)
)

func (s *Survey) includeJustfile(book *recipeBook, dir, file, prefix string) {
	text, ok := s.include(book, file)
	if !ok {
		return
	}
	var current *recipe
	private, lines := false, strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line, number := lines[i], i+1
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		if current != nil && (line[0] == ' ' || line[0] == '\t') {
			end := i
			for end+1 < len(lines) && (strings.TrimSpace(lines[end+1]) == "" || strings.IndexAny(lines[end+1], " \t") == 0) {
				end++
			}
			current.steps = append(current.steps, justBody(strings.Join(lines[i:end+1], "\n"), number))
			i = end
			continue
		}
		// A line goes on after a backslash, and inside triple quotes.
		for _, fence := range []string{"```", `"""`, "'''"} {
			for open := strings.Count(line, fence)%2 == 1; open && i+1 < len(lines); open = !strings.Contains(lines[i], fence) {
				i++
			}
		}
		for strings.HasSuffix(lines[i], `\`) && i+1 < len(lines) {
			i++
		}
		line, current = strings.ReplaceAll(strings.Join(lines[number-1:i+1], "\n"), "\\\n", " "), nil
		for _, match := range justShell.FindAllStringSubmatch(line, -1) {
			if line[0] != '[' {
				book.shells = append(book.shells, facts.CommandEvidence{File: file, Line: number, Text: match[1] + match[2] + match[3]})
			}
		}
		at := place{dir: dir, file: file, line: number}
		if match := justAssignment.FindStringSubmatch(line); match != nil {
			switch value := strings.TrimSpace(match[3]); {
			case match[1] == "alias":
				book.recipes[prefix+match[2]] = &recipe{at: at, calls: []string{prefix + value}, hidden: true}
			case value != "" && value[0] != '`' && justQuoted.FindString(value) == value:
				book.define(match[2], value[1:len(value)-1])
			}
		} else if match := justInclude.FindStringSubmatch(line); match != nil {
			s.includeJustModule(book, at, prefix, match[1], match[2])
		} else if match := justHeader.FindStringSubmatch(justQuoted.ReplaceAllString(line, `""`)); match != nil {
			name := prefix + match[1]
			// A recipe can be defined once for each platform, and all of them count.
			current = cmp.Or(book.recipes[name], &recipe{at: at})
			current.hidden = private || match[1][0] == '_' || justRequired.MatchString(match[2])
			for _, dependency := range justDependency.FindAllStringSubmatch(match[3], -1) {
				current.calls = append(current.calls, prefix+dependency[1]+dependency[2])
			}
			book.recipes[name], book.fallback = current, cmp.Or(book.fallback, name)
		}
		private = line[0] == '[' && (private || strings.Contains(line, "private"))
	}
}

// justBody is a recipe's shell text. A script in another language counts as a call of its interpreter.
func justBody(body string, line int) facts.CommandEvidence {
	first, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	if interpreter, ok := strings.CutPrefix(first, "#!"); ok && !hasAny(strings.Fields(strings.ReplaceAll(interpreter, "/", " ")), shells) {
		body = interpreter
	}
	return facts.CommandEvidence{Line: line, Text: withoutRecipeMarks(body)}
}

// includeJustModule reads a module, or an import if there is no name.
func (s *Survey) includeJustModule(book *recipeBook, at place, prefix, name, location string) {
	target := place{dir: path.Dir(at.file)}.join(cmp.Or(location, name))
	switch {
	case target == "":
	case name == "":
		s.includeJustfile(book, at.dir, target, prefix)
	default:
		file := cmp.Or(s.tree.first(path.Dir(target), path.Base(target)+".just"), s.tree.first(target, "mod.just "+justfileNames), target)
		s.includeJustfile(book, path.Dir(file), file, prefix+name+"::")
	}
}
