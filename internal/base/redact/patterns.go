package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A pattern is one way in which secrets are written. The last group of its expression is the candidate.
type pattern struct {
	// hints spare most text the expression: one of them is in the lower case of every match.
	hints      []string
	expression func() *regexp.Regexp
	judge      func(m match) (kind string, secret bool)
}

type match struct {
	// groups are those before the candidate.
	groups       []string
	value, after string
	command      bool
}

func (p pattern) find(spans []span, text, lower string, command bool) []span {
	if !containsAny(lower, p.hints...) {
		return spans
	}
	for _, at := range p.expression().FindAllStringSubmatchIndex(text, -1) {
		start, end := at[len(at)-2], at[len(at)-1]
		m := match{value: text[start:end], after: text[end:], command: command}
		for i := 2; i < len(at)-2; i += 2 {
			m.groups = append(m.groups, text[max(at[i], 0):max(at[i+1], 0)])
		}
		if kind, secret := p.judge(m); secret {
			spans = append(spans, span{start, end, kind})
		}
	}
	return spans
}

const (
	// word ends where a shell's word would.
	word = `([^\s"'\x60\\;|&<>()]+)`
	// quote may have been escaped by a message that quotes the text.
	quote = `(?:\\?["'])?`
	// A cleaned path has one slash where its URL had two.
	scheme   = `(\w\w+)://?`
	nameEnds = `(?:token|secret|pass(?:word|wd|phrase)?|pwd|key|credentials?|auth|authorization|cookie|pat|sig|signature)`
)

var nameHints = []string{"token", "secret", "pass", "pwd", "key", "credential", "auth", "cookie", "_pat", "sig=", "signature="}

var issued = pattern{
	[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "sk-", "k_live_", "xox", "akia", "asia", "aiza", "hf_", "nvapi-", "npm_", "pypi-", "eyj"},
	compiled(`\b((?:gh[pousr]_|hf_|npm_|[sr]k_live_)[A-Za-z0-9]{20,}|(?:github_pat_|glpat-|sk-|xox[abprs]-|AIza|nvapi-|pypi-)[\w-]{20,}|` +
		`A[KS]IA[A-Z0-9]{16}\b|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)`),
	func(m match) (string, bool) {
		// Names such as sk-learn-model-selection start in the same way, but are made of short words.
		random := slices.ContainsFunc(strings.FieldsFunc(m.value, isSeparator), func(part string) bool { return len(part) >= 12 && isRandom(part) })
		return kindToken, random && !isPlaceholder(m.value)
	},
}

var patterns = []pattern{
	issued,
	{[]string{"@"}, compiled(scheme + `([^\s/?#\\"\x60<>]+)@`), judgeUserInfo},
	// After a colon that starts no port, even / and # are part of a password.
	{[]string{"@"}, compiled(scheme + `([\w.%+-]+:\d*[^\d\s/?#\\"\x60<>@][^\s"\x60<>@]*)@`), judgeUserInfo},
	{[]string{"@"}, compiled(`(?:^|[\s"'=])([\w.-]+):([^\s/"'\x60;|&<>()]+)@[\w.-]+\.[a-zA-Z]{2}`), func(m match) (string, bool) {
		return kindURL, m.groups[0] != "mailto" && isRandom(m.value) && !isPlaceholder(m.value)
	}},
	{nameHints, compiled(`(?i)([?&]?)([\w.-]*` + nameEnds + `)` + quote + `(=` + quote + `|[ \t]*[:=][ \t]*` + quote + `)(?:(bearer|basic|token) +)?` + word), judgeAssignment},
	{[]string{"--"}, compiled(`(?i)--([\w-]*` + nameEnds + `) +` + quote + word), func(m match) (string, bool) {
		return kindOf(m.groups[0]), m.value[0] != '-' && !strings.HasPrefix(m.groups[0], "no-") && isSecretValue(m.groups[0], m.value, m.command)
	}},
	{[]string{"bearer "}, compiled(`(?i)\bbearer +` + word), func(m match) (string, bool) {
		return kindToken, isRandom(m.value) && !isPlaceholder(m.value)
	}},
	{[]string{"curl"}, compiled(`\s(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =]+)` + quote + `[^\s:"'/]*:` + word), judgePassword},
	{[]string{"sshpass", "login", "mysql"}, compiled(`\b(?:sshpass +-p *|(?:docker|podman|registry) login\b[^\n;|&]*? -p +|mysql\w*\b[^\n;|&]*? -p)` + quote + word), judgePassword},
	{[]string{"hooks"}, compiled(`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`), func(m match) (string, bool) {
		return kindToken, !isPlaceholder(m.value)
	}},
	{[]string{"private key-----"}, compiled(`PRIVATE KEY-----(?:\s|\\n)*((?:[A-Za-z0-9+/]{16,}(?:\s|\\n)*)+[A-Za-z0-9+/]*=*)`), func(match) (string, bool) {
		return kindKey, true
	}},
}

func judgeUserInfo(m match) (kind string, secret bool) {
	user, password, _ := strings.Cut(m.value, ":")
	switch {
	case strings.HasPrefix(m.after, "@sha256:"), m.command && strings.ContainsAny(m.value, ";|&"), containsAny(m.value, "$("):
		return "", false
	case password != "" && !isPlaceholder(password), len(user) >= 16 && isRandom(user) && !isPlaceholder(user):
		return kindURL, true
	}
	// Over HTTP a name alone may be a token.
	return "", password == "" && strings.HasPrefix(strings.ToLower(m.groups[0]), "http") && user != "git" && !isPlaceholder(user)
}

func judgeAssignment(m match) (kind string, secret bool) {
	inQuery, name, sign, method := m.groups[0] != "", m.groups[1], m.groups[2], m.groups[3]
	if inQuery && slices.Contains([]string{"key", "sig", "signature", "x-amz-signature", "x-goog-signature"}, strings.ToLower(name)) {
		name = "auth"
	} else if method != "" && strings.EqualFold(name, "authorization") {
		return kindToken, isSecretValue("token", m.value, m.command)
	}
	// Prose puts a bare word after a colon, and code may call a function there.
	literal := sign == "=" || strings.ContainsAny(sign, `"'`)
	return kindOf(name), !strings.HasPrefix(m.after, "(") && isSecretValue(name, m.value, literal)
}

func judgePassword(m match) (kind string, secret bool) {
	return kindPassword, !isPlaceholder(m.value) && strings.Trim(m.value, "0123456789") != "" || len(m.value) >= 6 && !isPlaceholder(m.value)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
