package scan

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

const (
	npmValued = "-p -c -w --package --call --prefix --registry --cache --workspace --filter --tag"
	pipValued = "-r -c -e -i -f -t -p --requirement --constraint --editable --index-url --extra-index-url --index --find-links --target " +
		"--prefix --python --from --spec --with --no-binary --only-binary --trusted-host --platform --timeout --upgrade-strategy"
)

// packageCommand is a command that fetches packages.
type packageCommand struct {
	registry, valued string
	// runs is true if the first operand is the only package, and the rest are its arguments.
	runs bool
	args []string
}

func findPackageCommand(name string, args []string) (command packageCommand, ok bool) {
	follows := func(words string) bool {
		if len(args) == 0 || !listed(words, args[0]) {
			return false
		}
		args = args[1:]
		return true
	}
	if interpreterFormat(name) == formatPython && follows("-m") && follows("pip") {
		name = "pip"
	}
	switch name {
	case "npx", "bunx", "pnpx":
		return packageCommand{"npm", npmValued, true, args}, true
	case "npm", "pnpm", "yarn", "bun":
		runs := follows("dlx x") || name == "npm" && follows("exec")
		follows("global")
		ok = runs || follows("install i add")
		return packageCommand{"npm", npmValued, runs, args}, ok
	case "uvx":
		return packageCommand{"pypi", pipValued, true, args}, true
	case "pip", "pip3", "pipx", "uv":
		tool := name == "pipx" || name == "uv" && follows("tool")
		follows("pip")
		runs := tool && follows("run")
		ok = runs || follows("install add")
		return packageCommand{"pypi", pipValued, runs, args}, ok
	}
	return packageCommand{}, false
}

// packages lists what the command asks for, with any version.
func (c packageCommand) packages() []string {
	if !c.runs {
		return parseArguments(c.args, c.valued).operands
	}
	end := 0
	for ; end < len(c.args) && strings.HasPrefix(c.args[end], "-"); end++ {
		if listed(c.valued, c.args[end]) {
			end++
		}
	}
	parsed := parseArguments(c.args[:min(end+1, len(c.args))], c.valued)
	named := parsed.values("--from --spec --package")
	if c.registry == "npm" {
		named = append(named, parsed.values("-p")...)
	}
	if len(named) == 0 {
		named = parsed.operands
	}
	return append(named, parsed.values("--with")...)
}

var (
	packageSpec = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((?:@[\w.-]+/)?[A-Za-z0-9][\w.-]*)(?:\[[\w,. -]*\])?([@=<>~!].*)?$`)
	})
	exactVersion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(npm@v?\d+\.\d+\.\d+|pypi(@|===?)\d)[\w.+!-]*$|[@#][0-9a-f]{40}\b`)
	})
)

// fetchesPackages records each package that a command takes at whatever version is the newest.
func (at site) fetchesPackages(name string, args []string) {
	command, ok := findPackageCommand(name, args)
	if !ok {
		return
	}
	for _, spec := range command.packages() {
		spec = spec[:min(len(spec), maxPathLength)]
		switch parts := packageSpec().FindStringSubmatch(spec); {
		case parts != nil:
			isFile := listed(".whl .gz .tgz .zip .txt", path.Ext(parts[1]))
			if !isFile && !isNumber(parts[1]) && known(parts[2]) && !exactVersion().MatchString(command.registry+parts[2]) {
				at.claim(capPackage, command.registry+":"+strings.ToLower(parts[1]))
			}
		case strings.HasPrefix(spec, hole) && !strings.Contains(spec, "/"),
			(hasScheme(spec) || strings.HasPrefix(spec, "github:")) && !exactVersion().MatchString(spec):
			at.claim(capPackage, anything)
		}
	}
}
