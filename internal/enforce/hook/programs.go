package hook

import (
	"path"
	"slices"
	"strings"
)

// use is the most that a command does with the files that it names.
type use int

const (
	names use = iota
	reads
	runs
)

// program says what a well-known program does with its arguments.
type program struct {
	use
	// writes is true if it may change a file that it names, and removes if also all that lies below one.
	writes, removes bool
	// copies is true if its last argument can be a folder that takes the others.
	copies bool
	// shell is true if its arguments and input are commands, and interprets if they are code in another language.
	shell, interprets bool
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/"))), ".exe")
}

// describe takes any program that it does not know to run and to write what it names.
func describe(words []string) program {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(words[1:], func(word string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
		})
	}
	name, subcommand := programName(words[0]), ""
	if len(words) > 1 {
		subcommand = words[1]
	}
	switch {
	case name == "skillvisa":
		return program{use: reads}
	case words[0] != name && !strings.HasPrefix(words[0], "/bin/") && !strings.HasPrefix(words[0], "/usr/"):
		// A skill's own script can have any name.
	case among(name, "cd pushd popd pwd ls tree du stat test [ echo printf true false realpath dirname basename which"),
		name == "find" && !has("-exec", "-ok", "-delete", "-fprint", "-fls"),
		name == "git" && among(subcommand, "add status ls-files check-ignore") && !has("-p", "--patch", "-v", "--verbose"):
		return program{use: names}
	case among(name, "mkdir touch"):
		return program{use: names, writes: true}
	case among(name, "rm rmdir chmod chown"):
		return program{use: names, writes: true, removes: true}
	case among(name, "cat head tail less more nl wc grep egrep rg diff cmp file jq cut tr strings xxd od sha256sum"),
		name == "sed" && !has("-i", "--in-place"),
		name == "git" && among(subcommand, "diff log show blame grep commit"):
		return program{use: reads}
	case among(name, "sed sort uniq tee"):
		return program{use: reads, writes: true}
	case among(name, "cp mv ln install rsync"):
		return program{use: runs, writes: true, removes: name == "mv", copies: true}
	}
	// A wrapper such as sudo or env can come first.
	found := program{use: runs, writes: true}
	for _, word := range words {
		name := strings.TrimRight(programName(word), "0123456789.")
		found.shell = found.shell || among(name, "sh bash dash zsh ksh eval")
		found.interprets = found.interprets || among(name, "python node deno bun perl ruby php pwsh powershell cmd")
		found.removes = found.removes || name == "rm"
	}
	return found
}
