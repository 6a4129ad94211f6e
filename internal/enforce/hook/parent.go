package hook

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Process is how a harness was started. Both lists are nil where the system does not tell.
type Process struct {
	Arguments, Environ []string
	// ID tells it from every other process, past ones too.
	ID string
}

// Parent describes the harness that started this process, directly or through a shell. Only Linux tells.
func Parent(harness string) Process { return ancestor("/proc", os.Getppid(), harness) }

func ancestor(proc string, pid int, harness string) Process {
	read := func(name, separator string) []string {
		content, _ := os.ReadFile(fmt.Sprintf("%s/%d/%s", proc, pid, name))
		return strings.Split(strings.TrimSuffix(string(content), separator), separator)
	}
	argv := read("cmdline", "\x00")
	if among(programName(argv[0]), "sh bash dash zsh ksh fish") && slices.ContainsFunc(argv, func(word string) bool { return among(word, "-c -lc") }) {
		for _, line := range read("status", "\n") {
			if parent, ok := strings.CutPrefix(line, "PPid:\t"); ok {
				pid, _ = strconv.Atoi(parent)
			}
		}
		argv = read("cmdline", "\x00")
	}
	if among(programName(argv[0]), "node bun") {
		// The harness is the script, after the interpreter's own flags.
		for argv = argv[1:]; len(argv) > 0 && strings.HasPrefix(argv[0], "-"); {
			argv = argv[1:]
		}
	}
	if len(argv) == 0 || !strings.Contains(argv[0], harness) {
		return Process{}
	}
	found := Process{Arguments: argv[1:]}
	// The 22nd field is when it started. The second, its name, ends with the last bracket.
	if stat := read("stat", ")"); len(strings.Fields(stat[len(stat)-1])) > 19 {
		found.ID = fmt.Sprint(pid, " ", strings.Fields(stat[len(stat)-1])[19])
	}
	if environ := read("environ", "\x00"); environ[0] != "" {
		found.Environ = environ
	}
	return found
}
