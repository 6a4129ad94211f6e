package scan

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// maxInstructionWords bounds what is read after one program's name.
	maxInstructionWords = 64
	// sentenceWords end a command that stands in a sentence.
	sentenceWords = "a all an and any are as at before by can command commands does fails first for from if in instead into is it or " +
		"package packages that the them then these this to via when which will with without you your"
)

// findInstructions reads the commands that prose asks for: those that fetch a package, and those that run a file of the skill.
func findInstructions(rec *recorder, text []byte) {
	lines := lineCounter{text: text}
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && isNameByte(text[end]) {
			end++
		}
		if end < len(text) && text[end] == ' ' && mayInstruct(text[start:end]) {
			end = commandEnd(text, end)
			rec.onLine(lines.lineOf(start)).instructs(strings.Fields(string(text[start:end])), startsCode(text[:start]))
		}
		start = end + 1
	}
}

func mayInstruct(word []byte) bool {
	switch string(word) {
	case "npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "uv", "uvx", "pip", "pip3", "pipx",
		"sh", "bash", "dash", "zsh", "python", "python3", "node", "deno", "ruby", "perl", "php", "pwsh":
		return true
	}
	return false
}

func commandEnd(text []byte, from int) int {
	for end := from; end < len(text); end++ {
		switch c := text[end]; {
		case c == '\n' && !bytes.HasSuffix(bytes.TrimSuffix(text[:end], []byte("\r")), []byte(`\`)),
			c == '`' || c == ';' || c == '|' || c == '&' || c == '(' || c == ')',
			(c == '#' || c == '>') && text[end-1] == ' ':
			return end
		}
	}
	return len(text)
}

// startsCode is false in the middle of a sentence, where nothing shows how far a list of packages goes.
func startsCode(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	return len(before) == 0 || strings.IndexByte("\n`$&;!", before[len(before)-1]) >= 0 ||
		bytes.HasSuffix(before, []byte("sudo")) || bytes.HasSuffix(before, []byte("RUN"))
}

func (at site) instructs(words []string, isCode bool) {
	words = slices.DeleteFunc(words, func(word string) bool { return word == `\` })
	for i := 0; i < len(words); i++ {
		if !mayInstruct([]byte(words[i])) {
			continue
		}
		name, args := words[i], commandWords(words[i+1:])
		if !at.spend(len(args)) {
			return
		}
		if command, ok := findPackageCommand(name, args); ok {
			if first := slices.IndexFunc(command.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); first >= 0 && !command.runs && (!isCode || i > 0) {
				args = args[:len(args)-len(command.args)+first+1]
			}
			at.fetchesPackages(name, args)
			i += len(args)
		} else if language := interpreterFormat(name); language != formatData {
			if source, file := findProgram(language, args); source == fromFile && looksInert(file) {
				at.runsFile(file)
			}
		}
	}
}

// commandWords takes off quotes, and stops where a sentence goes on or ends.
func commandWords(words []string) []string {
	var args []string
	for _, word := range words[:min(len(words), maxInstructionWords)] {
		if listed(sentenceWords, word) || word == "-" {
			break
		}
		bare := strings.TrimRight(word, ".,:*")
		if arg := strings.Trim(bare, `"'`); arg != "" {
			args = append(args, arg)
		}
		if bare != word {
			break
		}
	}
	return args
}
