package redact

import (
	"slices"
	"strings"
	"unicode"
)

// certainty says how surely a name is that of a secret.
type certainty int

const (
	never certainty = iota
	// maybe is for a name such as auth, which as often holds the name of a method.
	maybe
	surely
)

func certaintyOf(name string) certainty {
	lower := strings.ReplaceAll(strings.ToLower(name), "-", "_")
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool {
			return strings.HasSuffix(lower, end) || end[0] == '_' && lower == end[1:]
		})
	}
	switch {
	case endsIn("public_key", "publickey", "_pub_key") || lower == "key" || lower == "pwd":
		return never
	case endsIn("token", "secret", "password", "passwd", "passphrase", "apikey", "api_key", "accesskey", "access_key",
		"secretkey", "secret_key", "privatekey", "private_key"):
		return surely
	case endsIn("_key", "_pass", "_pwd", "_pat", "_auth", "authorization", "credential", "credentials", "cookie", "secrets"):
		return maybe
	}
	return never
}

func kindOf(name string) string {
	if containsAny(strings.ToLower(name), "pass", "pwd") {
		return kindPassword
	}
	return kindToken
}

// isSecretValue judges one word that is given for name. literal says that it cannot be prose.
func isSecretValue(name, value string, literal bool) bool {
	switch sure := certaintyOf(name); {
	case sure == never || isPlaceholder(value):
		return false
	case sure == surely && literal:
		return len(value) >= 6 || kindOf(name) == kindPassword && len(value) >= 3
	}
	return isRandom(value)
}

// isSecretField judges the whole value of a field, which may be a sentence about the secret.
func isSecretField(name, value string) bool {
	if certaintyOf(name) == never || strings.Contains(value, "://") {
		return false
	}
	words := strings.Fields(value)
	return slices.ContainsFunc(words, func(word string) bool { return isSecretValue(name, strings.Trim(word, `"'`), len(words) == 1) })
}

// isPlaceholder is true of what stands for a secret, or says where one is.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(strings.TrimRight(value, ".,:"))
	isVariable := value == strings.ToUpper(value) && strings.Contains(value, "_") && !strings.ContainsAny(value, "0123456789")
	return lower == "" || strings.ContainsAny(lower[:1], "$<{[*@~") || isVariable || isVariableName(value) ||
		len(lower) > 1 && lower[0] == '%' && strings.HasSuffix(lower, "%") ||
		strings.HasPrefix(lower, "./") || lower[0] == '/' && value == strings.ToLower(value) ||
		containsAny(strings.ToLower(value), "${", "$(", "{{", "...", "…", Mask, "xxxx", "your", "example", "placeholder", "changeme", "redacted", ".env", "env:") ||
		slices.Contains(ordinaryWords, lower)
}

// isVariableName is true of names such as S3_SECRET, which hold a digit.
func isVariableName(value string) bool {
	return value == strings.ToUpper(value) && strings.Contains(value, "_") && certaintyOf(value) != never
}

var ordinaryWords = strings.Fields("true false yes no none null required optional string boolean bearer basic oauth oauth2 " +
	"pass passwd password pwd token secret apikey api_key api-key value inherit default enabled disabled x-oauth-basic")

// isRandom tells a generated value from words, versions and names.
func isRandom(value string) bool {
	const shortest = 8
	return slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), func(part string) bool {
		var upper, lower, digits int
		for _, r := range part {
			switch {
			case r > unicode.MaxASCII:
				return false
			case unicode.IsUpper(r):
				upper++
			case unicode.IsLower(r):
				lower++
			case unicode.IsDigit(r):
				digits++
			}
		}
		return len(part) >= shortest && (digits > 0 && upper+lower > 0 || upper > 3 && lower > 1 || len(part) >= 20)
	})
}

func isSeparator(r rune) bool { return strings.ContainsRune("-_.,:/", r) }
