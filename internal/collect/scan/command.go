package scan

import (
	"cmp"
	"slices"
	"strings"
)

// input is what a command gets on standard input.
type input struct {
	text string
	at   site
	// file is where it comes from, if that is known and the text is not.
	file string
}

// starts records a program with what its arguments show, and returns the host that it downloads from, if any.
func (at site) starts(argv []string, stdin input) (download string) {
	for _, arg := range argv {
		at.spend(1 + len(arg)/bytesPerStep)
		at.reaches(arg)
	}
	for len(argv) > 0 && at.spend(len(argv)) {
		name, args := programName(argv[0]), argv[1:]
		at.claim(capExec, name)
		if strings.Contains(argv[0], "/") {
			at.runsFile(argv[0])
		}
		if wrapped, ok := unwrap(name, args); ok {
			if name == "env" && len(args) == 0 {
				at.claim(capEnv, anything)
			}
			if name == "xargs" && len(wrapped) > 0 {
				wrapped, stdin = append(slices.Clip(wrapped), hole), input{}
			}
			argv = wrapped
			continue
		}
		at.fetchesPackages(name, args)
		if language := interpreterFormat(name); language != formatData {
			at.interprets(language, args, stdin)
			return ""
		}
		at.handsOn(name, args)
		at.usesFiles(name, args)
		return at.usesNetwork(name, args)
	}
	return ""
}

func programName(word string) string {
	name := strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
	if isNumber(name) || name[0] == '-' || strings.ContainsAny(name, "=\n"+hole+skillFolder) {
		return anything
	}
	return name
}

// isNumber is true of digits, and of nothing at all. Such a word is an option's value, and no program or host.
func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// handsOn looks at the shell lines that a program runs in a container, on another host or as another user.
func (at site) handsOn(name string, args []string) {
	for i, arg := range args {
		afterShell := i > 1 && interpreterFormat(programName(args[i-2])) == formatShell && strings.HasPrefix(args[i-1], "-")
		if afterShell || listed("ssh su runuser", name) {
			at.runsElsewhere(arg)
		}
	}
}

// runsElsewhere records only the downloads that a line runs, as its programs and files need not be this machine's.
func (at site) runsElsewhere(line string) {
	if host, ok := strings.CutPrefix(line, downloaded); ok {
		at.runsDownload(hostOf(host))
	} else if at.spend(len(line) / 4) {
		for _, host := range remoteScriptHosts(strings.ReplaceAll(line, "\n", ";")) {
			at.runsDownload(host)
		}
	}
}

// unwrap returns the command that a program such as sudo or timeout goes on to start.
func unwrap(name string, args []string) (argv []string, ok bool) {
	var valued string
	switch name {
	case "sudo", "doas":
		valued = "-u -g -p -r -t -C -D -R -T -U --user --group --prompt --chdir"
	case "env":
		valued = "-u -C --unset --chdir"
	case "timeout":
		valued = "-k -s --kill-after --signal"
	case "xargs":
		valued = "-I -J -n -P -L -d -s -a -E --max-args --max-procs --delimiter --arg-file"
	case "nice", "stdbuf", "time":
		valued = "-n -i -o -e -f --adjustment --format --output"
	case "nohup", "setsid":
	default:
		return nil, false
	}
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "=")) {
		if listed(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	if name == "timeout" && len(args) > 0 {
		args = args[1:]
	}
	return args, true
}

// programSource says where an interpreter gets its program.
type programSource uint8

const (
	fromStdin programSource = iota
	fromArgument
	fromFile
)

// findProgram reads an interpreter's arguments, and returns the program's text or file with them.
func findProgram(language format, args []string) (programSource, string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		short := len(arg) > 1 && arg[0] == '-' && arg[1] != '-'
		switch {
		case arg == "-" || arg == "/dev/stdin" || language == formatShell && short && strings.Contains(arg, "s"):
			return fromStdin, ""
		case takesProgram(language, arg, short):
			if i+1 == len(args) {
				return fromFile, ""
			}
			return fromArgument, args[i+1]
		case listed("-m -V -v --version -h --help", arg) || language == formatShell && arg == "-n":
			return fromFile, ""
		case listed("-W -X -O", arg) || language == formatShell && short && strings.HasSuffix(arg, "o"):
			i++
		case !strings.HasPrefix(arg, "-"):
			return fromFile, arg
		}
	}
	return fromStdin, ""
}

func takesProgram(language format, arg string, short bool) bool {
	switch language {
	case formatShell:
		return short && strings.Contains(arg, "c")
	case formatPython:
		return short && strings.HasSuffix(arg, "c")
	}
	return short && strings.ContainsAny(arg[len(arg)-1:], "eprc") || listed("--eval --print -Command", arg)
}

func (at site) interprets(language format, args []string, stdin input) {
	source, text := findProgram(language, args)
	if source == fromStdin {
		text, at = stdin.text, cmp.Or(stdin.at, at)
		at.runsFile(stdin.file)
	}
	if host, ok := strings.CutPrefix(text, downloaded); ok {
		at.runsDownload(hostOf(host))
	} else if source == fromFile {
		at.runsFile(text)
	} else if text != "" {
		at.seek(text).embedded(language, text)
	}
}

// seek moves on to where text starts, if that is close.
func (at site) seek(text string) site {
	start, _, _ := strings.Cut(text[:min(len(text), 16)], hole)
	ahead := at.text[min(at.offset, len(at.text)):min(at.offset+256, len(at.text))]
	at.offset += max(strings.Index(ahead, start), 0)
	return at
}

// arguments are a command's words, told apart.
type arguments struct {
	operands []string
	options  []option
}

type option struct{ flag, value string }

// parseArguments follows getopt. valued lists the options that take a value; one listed twice takes two.
func parseArguments(args []string, valued string) arguments {
	var parsed arguments
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			parsed.operands = append(parsed.operands, args[i+1:]...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			parsed.operands = append(parsed.operands, arg)
			continue
		}
		flag, value, attached := strings.Cut(arg, "=")
		if arg[1] != '-' {
			last := 1
			for ; last < min(len(arg), 16)-1 && !listed(valued, "-"+arg[last:last+1]); last++ {
				parsed.options = append(parsed.options, option{flag: "-" + arg[last:last+1]})
			}
			flag, value = "-"+arg[last:last+1], arg[last+1:]
			attached = value != ""
		}
		for name := range strings.SplitSeq(valued, " ") {
			if name == flag && !attached && i+1 < len(args) {
				i++
				value = args[i]
			}
		}
		parsed.options = append(parsed.options, option{flag, value})
	}
	return parsed
}

// values returns what was given for any of the flags.
func (a arguments) values(flags string) []string {
	var values []string
	for _, option := range a.options {
		if listed(flags, option.flag) {
			values = append(values, option.value)
		}
	}
	return values
}

func (a arguments) has(flags string) bool { return len(a.values(flags)) > 0 }

// from returns the operands after the first n.
func (a arguments) from(n int) []string { return a.operands[min(n, len(a.operands)):] }

func (at site) touchesEach(capability string, names []string) {
	for _, name := range names {
		if !strings.HasPrefix(name, downloaded) {
			at.touches(capability, name)
		}
	}
}

func (at site) usesFiles(name string, args []string) {
	switch name {
	case "printenv":
		names := parseArguments(args, "").operands
		if len(names) == 0 {
			names = []string{hole}
		}
		for _, variable := range names {
			at.readsVariable(variable)
		}
	case "cat", "wc", "ls", "cmp", "sha256sum", "md5sum":
		at.touchesEach(capRead, parseArguments(args, "").operands)
	case "head", "tail":
		at.touchesEach(capRead, parseArguments(args, "-n -c -s --lines --bytes --pid").operands)
	case "base64":
		at.touchesEach(capRead, parseArguments(args, "-w -b -o --wrap").operands)
	case "rm", "rmdir", "tee", "mv":
		at.touchesEach(capWrite, parseArguments(args, "").operands)
	case "mkdir", "touch":
		at.touchesEach(capWrite, parseArguments(args, "-m -d -t -r --mode").operands)
	case "mktemp":
		at.touches(capWrite, temporaryFile(args))
	case "chmod", "chown":
		at.touchesEach(capWrite, parseArguments(args, "").from(1))
	case "cp", "ln":
		if files := parseArguments(args, "").operands; len(files) > 1 {
			at.touchesEach(capWrite, files[len(files)-1:])
			if name == "cp" {
				at.touchesEach(capRead, files[:len(files)-1])
			}
		}
	case "grep", "egrep", "fgrep":
		at.filters(parseArguments(args, "-e -f -m -d -A -B -C --include --exclude --exclude-dir --max-count --context"), "-e -f", "")
	case "sed":
		// The sed of macOS takes a suffix after -i, which may be empty.
		args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "" || arg == "''" })
		if i := slices.Index(args, "-i") + 1; i > 0 && i < len(args) && args[i][0] == '.' && !strings.Contains(args[i], "/") {
			args = slices.Delete(args, i, i+1)
		}
		at.filters(parseArguments(args, "-e -f"), "-e -f", "-i --in-place")
	case "awk":
		at.filters(parseArguments(args, "-v -F -f"), "-f", "")
	case "jq":
		if parsed := parseArguments(args, "-f --indent --arg --arg --argjson --argjson --slurpfile --slurpfile --rawfile --rawfile"); !parsed.has("-n --args --jsonargs") {
			at.filters(parsed, "-f", "")
		}
	}
}

// filters handles the programs whose first operand is a pattern, unless an option gives it.
func (at site) filters(parsed arguments, patternFlags, inPlaceFlags string) {
	files := parsed.from(1)
	if parsed.has(patternFlags) {
		files = parsed.operands
	} else if len(files) > 1 && parsed.operands[0] == hole {
		// What is not known may be options, and the next word the pattern.
		files = append(unknownText(), files[1:]...)
	}
	at.touchesEach(capRead, files)
	if parsed.has(inPlaceFlags) {
		at.touchesEach(capWrite, files)
	}
}

// temporaryFile is what mktemp makes from these arguments.
func temporaryFile(args []string) string {
	parsed := parseArguments(args, "-p --suffix")
	if folders := parsed.values("-p"); len(folders) > 0 {
		return joinPath(folders[0], hole)
	}
	if len(parsed.operands) == 0 || parsed.has("-t --tmpdir") {
		return temporary
	}
	start, _, _ := strings.Cut(parsed.operands[0], "XXX")
	return start + hole
}
