package hookspec

import (
	"path/filepath"
	"runtime"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// Handler is one hook in a settings file, with the keys of every harness.
type Handler struct {
	Type       string `json:"type,omitempty"`
	Name       string `json:"name,omitempty"`
	Matcher    string `json:"matcher,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	PowerShell string `json:"powershell,omitempty"`
	Timeout    int64  `json:"timeout,omitempty"`
	TimeoutSec int64  `json:"timeoutSec,omitempty"`
	OnFailure  string `json:"onFailure,omitempty"`
	FailClosed bool   `json:"failClosed,omitempty"`
	// Async is never written. A hook that has it cannot block.
	Async bool `json:"async,omitempty"`
}

// OnWindows picks a value by platform.
func OnWindows[T any](windows, elsewhere T) T {
	if runtime.GOOS == "windows" {
		return windows
	}
	return elsewhere
}

// POSIX writes an argument vector as a command line for sh.
func POSIX(argv []string) string { return joinQuoted(argv, escape.ShellWord) }

// POSIXOrBlock turns a missing or killed binary into exit code 2, which blocks where other codes admit.
func POSIXOrBlock(argv []string) string { return POSIX(argv) + " || exit 2" }

// PowerShell writes it for PowerShell.
func PowerShell(argv []string) string {
	return "& " + joinQuoted(argv, func(word string) string { return "'" + strings.ReplaceAll(word, "'", "''") + "'" })
}

// CommandPrompt writes it for cmd.exe.
func CommandPrompt(argv []string) string {
	return joinQuoted(argv, func(word string) string {
		if escape.ShellWord(word) == word {
			return word
		}
		return `"` + word + `"`
	})
}

func joinQuoted(argv []string, quote func(string) string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = quote(filepath.ToSlash(word))
	}
	return strings.Join(words, " ")
}
