package signkey

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// PassphraseVariable names the environment variable that holds a private key's passphrase.
const PassphraseVariable = "SKILLVISA_KEY_PASSPHRASE"

func passphrase(path string) ([]byte, error) {
	if value, set := os.LookupEnv(PassphraseVariable); set {
		return []byte(value), nil
	}
	if !atTerminal() {
		return nil, errors.New("it is encrypted, and there is no terminal at which to ask: set " + PassphraseVariable)
	}
	return prompt("Passphrase for " + escape.Line(path))
}

// NewPassphrase gets the passphrase for a new key from PassphraseVariable, or else by asking twice
// at the terminal. It is empty if there is neither.
func NewPassphrase() ([]byte, error) {
	if value, set := os.LookupEnv(PassphraseVariable); set || !atTerminal() {
		return []byte(value), nil
	}
	first, err := prompt("Passphrase for the new key (empty for none)")
	if err != nil || len(first) == 0 {
		return nil, err
	}
	second, err := prompt("The same again")
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(first, second) {
		return nil, errors.New("the two passphrases differ")
	}
	return first, nil
}

func atTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func prompt(question string) ([]byte, error) {
	fmt.Fprintf(os.Stderr, "%s: ", question)
	defer fmt.Fprintln(os.Stderr)
	answer, err := term.ReadPassword(int(os.Stdin.Fd()))
	if err != nil {
		return nil, fmt.Errorf("cannot read the passphrase: %w", err)
	}
	return answer, nil
}
