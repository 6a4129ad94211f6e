// Package giturl reduces the many addresses of a git repository to one name, its source: the host and the path.
package giturl

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// hostAliases are other names under which a public host serves the same repositories.
var hostAliases = map[string]string{
	"www.github.com": "github.com", "ssh.github.com": "github.com", "ssh.github.com:443": "github.com",
	"www.gitlab.com": "gitlab.com", "altssh.gitlab.com:443": "gitlab.com",
}

// caseBlindHosts take a path in any letter case. Elsewhere, another case may be another owner.
var caseBlindHosts = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

var defaultPorts = map[string]string{"https": "443", "http": "80", "ssh": "22", "git": "9418"}

// Source returns the source of an address in any form that git takes, or "" for a local path or a remote helper.
// exact is false if a server could take the address for another repository, as it could one with "..".
// Such a source may restrict, but must give no trust.
func Source(address string) (source string, exact bool) {
	address = strings.TrimSpace(address)
	usual := usualSpelling(address)
	host, rest := split(usual)
	decoded, err := url.PathUnescape(rest)
	if err != nil {
		decoded = rest
	}
	decoded, _, _ = strings.Cut(strings.ReplaceAll(decoded, "#", "?"), "?")
	clean := path.Clean("/" + decoded)[1:]
	// Where an @ follows a colon, what was taken for the path may be the rest of a password.
	if host == "" || clean == "" || strings.Contains(rest, "@") && (strings.Contains(host, ":") || !strings.Contains(address, "://")) {
		return "", false
	}
	// Git's HTTP client decodes a host too.
	name, err := url.PathUnescape(host)
	if err != nil {
		name = host
	}
	return canonical(name, clean), usual == address && clean == strings.Trim(rest, "/") && isPlain(host+"/"+clean, "")
}

// usualSpelling undoes git's rare ways to write an address, so that they do not hide a revoked source.
func usualSpelling(address string) string {
	if helper, rest, named := strings.Cut(address, "::"); named && (helper == "https" || helper == "http") {
		address = rest
	}
	if rest, old := strings.CutPrefix(address, "ssh+git://"); old {
		address = "ssh://" + rest
	}
	// SSH takes any host in brackets. With a port in them, the short form is the long one.
	before, rest, _ := strings.Cut(address, "[")
	host, after, closed := strings.Cut(rest, "]")
	if !closed || strings.Count(host, ":") > 1 || strings.Contains(strings.TrimPrefix(before, "ssh://"), "/") {
		return address
	}
	if repository, short := strings.CutPrefix(after, ":"); short && !strings.HasPrefix(before, "ssh://") {
		return "ssh://" + before + host + "/" + repository
	}
	return before + host + after
}

func split(address string) (host, rest string) {
	scheme, after, hasScheme := strings.Cut(address, "://")
	port, known := defaultPorts[strings.TrimPrefix(strings.ToLower(scheme), "git+")]
	switch {
	case hasScheme && !known:
		return "", ""
	case hasScheme:
		host, rest, _ = strings.Cut(after, "/")
		// Parsers disagree about which host such an address names.
		if strings.ContainsAny(host, `?#\`) || port == "22" && strings.ContainsAny(host, "%[") {
			return "", ""
		}
		return withoutPort(host[strings.LastIndexByte(host, '@')+1:], port), rest
	}
	// The short form of SSH has a colon before any slash. One letter before it is a drive.
	host, rest, short := strings.Cut(address, ":")
	if !short || len(host) == 1 || strings.ContainsAny(host, `/\[`) || strings.HasPrefix(rest, ":") {
		return "", ""
	}
	return host[strings.LastIndexByte(host, '@')+1:], rest
}

// withoutPort drops the usual port from a host, also where it is left empty or has leading zeros.
func withoutPort(host, usual string) string {
	name, port, _ := strings.Cut(host, ":")
	if number := strings.TrimLeft(port, "+0"); port != "" && number != usual {
		return name + ":" + cmp.Or(number, port)
	}
	return name
}

func canonical(host, repository string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if alias, ok := hostAliases[host]; ok {
		host = alias
	}
	if slices.Contains(caseBlindHosts, host) {
		repository = strings.ToLower(repository)
	}
	return host + "/" + strings.TrimSuffix(strings.TrimSuffix(repository, ".git"), "/")
}

func isPlain(text, also string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-._~+:/"+also, r)
	})
}

// Pattern checks a pattern of sources as a person wrote it, perhaps as a URL, and spells it as Source would.
// A * stands for any text inside one element of the path, and ** for any text.
func Pattern(text string) (string, error) {
	host, rest, _ := strings.Cut(text, "/")
	if _, port, hasColon := strings.Cut(host, ":"); hasColon && (port == "" || strings.Trim(port, "0123456789") != "") {
		host, rest = split(text)
	}
	rest = strings.Trim(rest, "/")
	pattern := canonical(host, rest)
	switch public, _, _ := strings.Cut(pattern, "/"); {
	case text == "**":
		return text, nil
	case host == "" || !isPlain(pattern, "*") || rest != "" && path.Clean("/" + rest)[1:] != rest:
		return "", errors.New("write a host and a path, as in github.com/acme/tools or github.com/acme/*")
	case rest == "":
		return "", fmt.Errorf("it names no repository; for all on the host, write %s**", pattern)
	case !strings.ContainsAny(host, ".:*") && strings.Count(pattern, "/") == 1:
		return "", fmt.Errorf("it names no host; write github.com/%s, or ./%[1]s for a folder", pattern)
	case slices.Contains(caseBlindHosts, public) && strings.Count(pattern, "/") == 1 && !strings.Contains(pattern, "**"):
		return "", fmt.Errorf("it names an owner and no repository; write %s/*", pattern)
	case public == "github.com" && strings.Count(pattern, "/") > 2:
		return "", errors.New("it names more than a repository; write github.com/OWNER/REPOSITORY")
	}
	return pattern, nil
}

// Matcher tests names against a pattern of sources or of refs.
func Matcher(pattern string) func(name string) bool {
	expression := strings.NewReplacer(`\*\*`, ".*", `\*`, "[^/]*").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("^" + expression + "$").MatchString
}
