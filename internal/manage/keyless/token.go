package keyless

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const maxTokenSize = 1 << 20

// ReadToken takes an identity token from a file, from stdin if source is "-", or from source itself.
// No error repeats source, which may be a mistyped token.
func ReadToken(source string, stdin io.Reader) (string, error) {
	if source != "-" {
		// The caller's own pipe is welcome here, as in --identity-token <(fetch-token).
		file, err := os.Open(source)
		if err != nil && isToken(source) {
			return source, nil
		}
		if err != nil {
			return "", fmt.Errorf("the identity token is neither a JWT nor a readable file: %w", safefs.Cause(err))
		}
		defer file.Close()
		stdin = file
	}
	content, err := io.ReadAll(io.LimitReader(stdin, maxTokenSize))
	if err != nil {
		return "", fmt.Errorf("cannot read the identity token: %w", safefs.Cause(err))
	}
	content, _ = textfile.Decode(content)
	token := strings.TrimSpace(string(content))
	if !isToken(token) {
		return "", errors.New("the identity token is not a JWT: it should be three parts of base64 with dots between")
	}
	return token, nil
}

// isToken knows a JWT by its three parts, of which the first encodes a JSON object.
func isToken(text string) bool {
	return strings.HasPrefix(text, "ey") && strings.Count(text, ".") == 2 &&
		!strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' })
}
