package scan

import (
	"net/netip"
	"path"
	"strings"
)

func (at site) readsVariable(name string) {
	if !known(name) {
		name = anything
	}
	if name != "" {
		at.claim(capEnv, name)
	}
}

// requests records a request to a URL and returns its host, which is empty if there is none.
func (at site) requests(url string) string {
	if url == "" || strings.HasPrefix(url, "file:") || strings.HasPrefix(url, "data:") || strings.HasPrefix(url, "about:") {
		return ""
	}
	host := anything
	if hasScheme(url) {
		host = hostOf(url)
	}
	at.claim(capNet, host)
	return host
}

// connects records a connection to an address, which may lack a scheme.
func (at site) connects(address string) {
	if address != "" && address[0] != '/' { // A path is a Unix socket.
		at.claim(capNet, hostOf(address))
	}
}

func hasScheme(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && !strings.ContainsAny(scheme, "/?= ")
}

// hostOf drops all but the host, so that no password or token reaches the facts.
func hostOf(address string) string {
	if hasScheme(address) {
		_, address, _ = strings.Cut(address, "://")
	}
	if end := strings.IndexAny(address, `/?#\`); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	bracketed, _, _ := strings.Cut(strings.TrimPrefix(address, "["), "]")
	if ip, err := netip.ParseAddr(bracketed); err == nil {
		return ip.WithZone("").String()
	}
	host, _, _ := strings.Cut(address, ":")
	// In BASE + path the unknown part is the path, if BASE ends in a whole name.
	if whole, ok := strings.CutSuffix(host, hole); ok && strings.Contains(whole, ".") && !strings.HasSuffix(whole, ".") && !strings.HasSuffix(whole, "-") {
		host = whole
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	foreign := func(r rune) bool { return r < 0x80 && !isNameByte(byte(r)) && r != '.' && r != '-' }
	if isNumber(host) || listed("http https", host) || !known(host) || strings.Contains(host, skillFolder) || strings.ContainsFunc(host, foreign) {
		return anything
	}
	return host
}

func isLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func (at site) runsDownload(host string) {
	if host != "" && !isLoopback(host) {
		at.claim(capRemote, host)
	}
}

// touches records a read or a write of a file or folder.
func (at site) touches(capability, name string) {
	if name == "" || name == "-" || name == ":memory:" || isStream(name) {
		return
	}
	at.reaches(name)
	at.claim(capability, at.shownPath(name))
}

func isStream(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	return ok && (listed("null zero random urandom stdin stdout stderr tty", device) || strings.HasPrefix(device, "fd/"))
}

// shownPath is the path as far as it is known, with "*" for the rest.
func (at site) shownPath(name string) string {
	start, _, partial := strings.Cut(name, hole)
	if pattern := strings.IndexAny(start, "*?"); pattern >= 0 {
		start, partial = start[:pattern], true
	}
	anchored := strings.HasPrefix(start, "/") || strings.HasPrefix(start, "~") || strings.HasPrefix(start, skillFolder)
	if start == "" || start == "/" && partial || at.moved && !anchored {
		return anything
	}
	if partial {
		start += anything
	}
	shown := path.Clean(start)
	switch {
	case strings.HasPrefix(start, skillFolder) && !strings.HasPrefix(shown, skillFolder):
		return anything
	case strings.HasPrefix(start, "~") && !strings.HasPrefix(shown, "~"):
		return start
	}
	return strings.ReplaceAll(shown, skillFolder, "$SKILL")
}

// credentialStores are where common tools keep secrets, below the home folder.
const credentialStores = ".ssh .aws .azure .gnupg .kube .netrc .npmrc .pypirc .pgpass .git-credentials .vault-token " +
	".password-store .docker/config.json .config/gcloud .config/gh .cargo/credentials.toml .cache/huggingface/token " +
	".claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json Library/Keychains"

// maxPathLength is the longest path that Linux opens.
const maxPathLength = 4096

// reaches records the credential store, if any, that a path or a program's argument leads into.
func (at site) reaches(text string) {
	if text == "/etc/shadow" {
		at.claim(capCredential, text)
	}
	if len(text) > maxPathLength || !strings.Contains(text, "/.") && !strings.Contains(text, "/Library/") {
		return
	}
	for store := range strings.SplitSeq(credentialStores, " ") {
		start := strings.Index(text, store)
		if start < 1 || text[start-1] != '/' {
			continue
		}
		home, rest := text[:start-1], text[start+len(store):]
		// Projects have folders of these names too, so an unknown folder is not taken for the home folder.
		if (rest == "" || rest[0] == '/' || rest[0] == ':') && !strings.ContainsAny(home, " \n") && isHome(home) {
			at.claim(capCredential, "~/"+store)
		}
	}
}

func isHome(folder string) bool {
	return strings.HasSuffix(folder, "~") || folder == "/root" || listed("/home /Users", path.Dir(folder))
}

// namesCredentialStore is a quick test of whether a string literal could be part of such a path.
func namesCredentialStore(literal string) bool {
	if len(literal) > maxValueLength {
		return false
	}
	for part := range strings.SplitSeq(literal, "/") {
		if part == "Keychains" || len(part) > 3 && part[0] == '.' && (listed(credentialStores, part) || strings.Contains(credentialStores, " "+part+"/")) {
			return true
		}
	}
	return false
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80
}
