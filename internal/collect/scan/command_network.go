package scan

import (
	"slices"
	"strings"
)

const (
	curlValued = "-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -T -u -U -w -x -X -y -Y -z " +
		"--cacert --cert --config --connect-timeout --connect-to --cookie --cookie-jar --data --data-ascii --data-binary --data-raw " +
		"--data-urlencode --dump-header --form --form-string --header --json --key --limit-rate --max-filesize --max-redirs --max-time " +
		"--noproxy --oauth2-bearer --output --output-dir --proto --proto-redir --proxy --range --referer --request --resolve --retry " +
		"--retry-delay --retry-max-time --unix-socket --upload-file --url --user --user-agent --write-out"
	wgetValued = "-a -A -e -i -l -o -O -P -R -t -T -U -w --directory-prefix --header --output-document --password " +
		"--post-data --post-file --timeout --tries --user --user-agent"
	sshValued = "-b -B -c -D -e -E -F -i -I -J -l -L -m -o -O -p -Q -R -S -w -W"
)

// usesNetwork knows the programs whose arguments show that they connect. It returns the host of a download.
func (at site) usesNetwork(name string, args []string) (download string) {
	switch name {
	case "curl":
		return at.curl(parseArguments(args, curlValued))
	case "wget":
		parsed := parseArguments(args, wgetValued)
		at.touchesEach(capWrite, parsed.values("-O -P --output-document --directory-prefix"))
		at.touchesEach(capRead, parsed.values("-i --post-file"))
		if host := at.fetches(parsed.operands); slices.Contains(parsed.values("-O --output-document"), "-") {
			return host
		}
	case "ssh", "sftp":
		at.connectsFirst(parseArguments(args, sshValued))
	case "nc", "ncat", "telnet", "ping":
		if parsed := parseArguments(args, "-c -e -i -p -q -s -w -W -x"); !parsed.has("-l -U") {
			at.connectsFirst(parsed)
		}
	case "scp":
		at.connectsRemote(parseArguments(args, "-c -F -i -J -l -o -P -S").operands)
	case "rsync":
		at.connectsRemote(parseArguments(args, "-e --rsh --exclude --include").operands)
	case "git":
		at.git(args)
	case "gh":
		if len(args) > 0 && listed("api pr issue repo release run workflow search gist", args[0]) {
			at.claim(capNet, anything)
		}
	default:
		if reachesRegistry(name, args) {
			at.claim(capNet, anything)
		}
	}
	return ""
}

func (at site) curl(parsed arguments) (download string) {
	outputs := parsed.values("-o --output")
	at.touchesEach(capWrite, outputs)
	at.touchesEach(capRead, parsed.values("-T --upload-file"))
	for _, data := range parsed.values("-d -F --data --data-binary --form --json") {
		if field, file, ok := strings.Cut(data, "@"); ok && (field == "" || strings.HasSuffix(field, "=")) {
			file, _, _ = strings.Cut(file, ";")
			at.touches(capRead, file)
		}
	}
	if parsed.has("--unix-socket") {
		return ""
	}
	host := at.fetches(append(parsed.values("--url"), parsed.operands...))
	if parsed.has("-O --remote-name") || len(outputs) > 0 && outputs[0] != "-" {
		return ""
	}
	return host
}

// fetches returns the last host. Beside a URL or an unknown word, another operand is more likely an option that was not understood.
func (at site) fetches(operands []string) (host string) {
	anyURL := slices.ContainsFunc(operands, hasScheme)
	anyUnknown := slices.Contains(operands, hole)
	for _, operand := range operands {
		switch {
		case hasScheme(operand):
			host = at.requests(operand)
		case anyURL:
		case anyUnknown && !strings.Contains(operand, "/"):
			host = at.requests(hole)
		case strings.ContainsAny(operand, ".:"+hole) || strings.HasPrefix(operand, "localhost"):
			host = at.requests("http://" + operand)
		}
	}
	return host
}

func (at site) connectsFirst(parsed arguments) {
	if len(parsed.operands) > 0 {
		at.connects(parsed.operands[0])
	}
}

// connectsRemote records the operands that are URLs or of the form host:path, and reports whether there was one.
func (at site) connectsRemote(operands []string) (found bool) {
	for _, operand := range operands {
		if hasScheme(operand) {
			at.requests(operand)
			found = true
		} else if host, _, ok := strings.Cut(operand, ":"); ok && !strings.Contains(host, "/") {
			at.connects(host)
			found = true
		}
	}
	return found
}

func (at site) git(args []string) {
	parsed := parseArguments(args, "-b -c -C -m -o --branch --depth --filter --git-dir --work-tree")
	if len(parsed.operands) == 0 || !listed("clone fetch pull push ls-remote", parsed.operands[0]) {
		return
	}
	remote := parsed.operands[1:min(2, len(parsed.operands))]
	localClone := parsed.operands[0] == "clone" && len(remote) == 1 && !strings.HasPrefix(remote[0], hole)
	if !at.connectsRemote(remote) && !localClone {
		at.claim(capNet, anything)
	}
}

// reachesRegistry knows the commands of package managers that download.
func reachesRegistry(name string, args []string) bool {
	var commands string
	switch name {
	case "pip", "pip3", "pipx", "conda", "brew", "gem", "cargo", "dnf", "yum":
		commands = "install download"
	case "apt", "apt-get":
		commands = "install update"
	case "npm", "pnpm", "yarn":
		commands = "install i ci add publish"
	case "docker", "podman":
		commands = "pull push login"
	default:
		return false
	}
	operands := parseArguments(args, "").operands
	return len(operands) > 0 && listed(commands, operands[0])
}
