package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/repo/shelltext"
)

const shells = "sh bash dash zsh ksh ash fish"

// programName is the name by which rules know a program.
func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	if strings.Contains(name, shelltext.Unknown) {
		return "*"
	}
	if extension := path.Ext(name); oneOf(extension, ".exe .cmd .bat .com") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// unversioned maps python3.12 to python, and pip3 to pip.
func unversioned(word string) string {
	name := programName(word)
	if bare := strings.TrimRight(name, "0123456789."); oneOf(bare, "python pip") {
		return bare
	}
	return name
}

// hasAny reports whether a call has one of the space-separated words.
func hasAny(words []string, wanted string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(word, wanted) })
}

// operands are the words after the program that are not flags.
func operands(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+")
	})
}

// startsWith reports whether a call begins with one of the comma-separated phrases, flags aside.
func startsWith(words []string, phrases string) bool {
	program := unversioned(words[0])
	if !strings.Contains(phrases, program) {
		return false
	}
	call := strings.Join(append([]string{program}, operands(words)...), " ") + " "
	for phrase := range strings.SplitSeq(phrases, ",") {
		if rest, found := strings.CutPrefix(call, strings.TrimSpace(phrase)); found && strings.HasPrefix(rest, " ") {
			return true
		}
	}
	return false
}

// wrapped returns the call that a wrapper such as env or uv run starts, or nil.
func wrapped(words []string) []string {
	program := unversioned(words[0])
	if program == "python" {
		if at := slices.Index(words, "-m"); at > 0 && at+1 < len(words) {
			return words[at+1:]
		}
		return nil
	}
	for _, wrapper := range []struct {
		phrases string
		// skip counts the operands before the wrapped program, and valued lists the flags that take a value.
		skip   int
		valued string
	}{
		{"env, cross-env, exec, nohup, time, setsid, busybox, corepack, xvfb-run, c8, nyc", 0, "-u --unset -C --chdir"},
		{"sudo, doas, pkexec", 0, "-u --user -g --group"},
		{"nice, xargs", 0, "-n -I -P -L -d"},
		{"command", 0, ""},
		{"timeout", 1, "-k -s --kill-after --signal"},
		{"npx, bunx, pnpx, uvx", 0, "-p --package --from --with --python"},
		{"npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x, poetry run, pdm run, hatch run, pipenv run, pipx run, coverage run, uv run", 1,
			"-p --package --python --with --group --only-group --no-group --extra --project --directory --env-file --source"},
	} {
		if !startsWith(words, wrapper.phrases) || program == "command" && hasAny(words, "-v -V") {
			continue
		}
		for i := 1; i < len(words); i++ {
			switch word := words[i]; {
			case oneOf(word, wrapper.valued):
				i++
			case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
			case wrapper.skip > 0:
				wrapper.skip--
			default:
				return words[i:]
			}
		}
	}
	return nil
}

// shellText returns the text that a call hands to a shell.
func shellText(words []string) (text string, found bool) {
	program := programName(words[0])
	for i, word := range words[1:] {
		rest := words[i+2:]
		switch flag := strings.ToLower(word); {
		case program == "eval":
			return strings.Join(words[1:], " "), true
		case program == "cmd" && oneOf(flag, "/c /k"),
			oneOf(program, "powershell pwsh") && oneOf(flag, "-c -command -e -ec -enc -encodedcommand"),
			program == "env" && oneOf(word, "-S --split-string"):
			return strings.Join(rest, " "), true
		case oneOf(program, shells+" su npx") && word != "" && word[0] == '-' && !strings.HasPrefix(word, "--") && strings.Contains(word, "c"):
			if script := operands(words[i+1:]); len(script) > 0 {
				return script[0], true
			}
		case program == "npx" && !strings.HasPrefix(word, "-"), oneOf(program, shells) && strings.HasSuffix(word, ".sh"):
			return "", false // The flags from here on are the script's own.
		}
	}
	return "", false
}

// installs reports whether a call installs packages, the project's own or any other.
func installs(words []string) bool {
	if oneOf(programName(words[0]), nodeManagers) {
		return parseNodeCall(words).installs
	}
	return startsWith(words, `pip install, pipx install, uv sync, uv add, uv pip install, uv pip sync, uv tool install,
		poetry install, poetry sync, poetry add, pdm install, pdm sync, pdm add, pipenv install, pipenv sync, conda install,
		go mod download, go get, go install, cargo fetch, cargo install, bundle install, gem install, composer install,
		apt install, apt-get install, apk add, dnf install, yum install, brew install`)
}

// installsDependencies tells the install of a project's dependencies from that of some tool.
func installsDependencies(words []string) bool {
	switch {
	case !installs(words):
		return false
	case oneOf(programName(words[0]), nodeManagers):
		rest := parseNodeCall(words).rest
		return len(rest) == 0 || oneOf(rest[0], "install i ci clean-install") && len(operands(rest)) == 0
	case startsWith(words, "pip install, uv pip install"):
		return slices.ContainsFunc(words, func(word string) bool {
			return oneOf(word, ". -e --editable -r --requirement --group") || strings.HasPrefix(word, ".[")
		})
	}
	return startsWith(words, `uv sync, uv pip sync, poetry install, poetry sync, pdm install, pdm sync, pipenv install,
		pipenv sync, go mod download, cargo fetch, bundle install, composer install`)
}

// fetches reports whether a call may download packages as a matter of course.
func fetches(words []string) bool {
	return installs(words) || startsWith(words, "uv run, uvx, pipx run, pnpm dlx, yarn dlx, hatch run, tox, nox")
}

// capabilityOf tells what a call does, or returns "".
func capabilityOf(words []string) string {
	if installsDependencies(words) {
		return Install
	}
	if capability := capabilityByName(words); capability != "" {
		return capability
	}
	if inner := wrapped(words); inner != nil {
		return capabilityOf(inner)
	}
	switch {
	case hasAny(words, "--version --help"):
		return ""
	case startsWith(words, "go test, cargo test, cargo nextest run, gotestsum, pytest, unittest, tox, nox, hatch test, jest, vitest, mocha, bun test"),
		programName(words[0]) == "node" && hasAny(words, "--test"):
		if hasAny(words, "-short --lib tests/unit tests/unit/ test/unit") {
			return TestUnit
		}
		return TestAll
	case startsWith(words, "go vet, golangci-lint run, staticcheck, cargo clippy, ruff check, flake8, pylint, pre-commit run, eslint, oxlint, biome lint, biome check, biome ci"):
		return Lint
	case startsWith(words, "cargo check, mypy, pyright, basedpyright, ty check"), startsWith(words, "tsc, vue-tsc") && hasAny(words, "--noEmit"):
		return Typecheck
	case startsWith(words, "go build, cargo build, uv build, poetry build, pdm build, hatch build, build, tsc, vite build"):
		return Build
	}
	return ""
}

// capabilityByName reads the name of the script, target, task or tox environment that a call asks for.
func capabilityByName(words []string) string {
	var names []string
	switch program := programName(words[0]); {
	case oneOf(program, nodeManagers):
		names = []string{parseNodeCall(words).script}
	case oneOf(program, "make gmake"):
		names = parseMakeCall(words).targets
	case oneOf(program, "poe task just turbo tox nox") || startsWith(words, "pdm run, hatch run"):
		names = operands(words)
	}
	for _, name := range slices.Backward(names) {
		if capability, _, known := byName(name); known {
			return capability
		}
	}
	return ""
}
