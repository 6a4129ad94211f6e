package launch

import (
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/programs"
)

const pythonName = "python3"

var interpreterByExtension = map[string]string{
	".py": pythonName, ".rb": "ruby", ".pl": "perl", ".php": "php", ".ps1": "pwsh", ".sh": "bash", ".bash": "bash",
	".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node", ".mts": "node", ".cts": "node",
}

func interpreterFor(file string) string {
	return interpreterByExtension[strings.ToLower(path.Ext(file))]
}

// chooseProgram picks what starts the file. A #! line gives a name to find on PATH, never a path to trust.
func chooseProgram(spec *sandbox.Spec, name, copied string, allowed []string) error {
	head, err := programs.ReadHead(copied)
	if err != nil {
		return err
	}
	if head.Binary {
		spec.Program, spec.Own = copied, true
		return os.Chmod(copied, 0o755)
	}
	interpreter := head.Interpreter
	switch listed := slices.Contains(allowed, strings.ToLower(interpreter)) || slices.Contains(allowed, sandbox.Any); {
	case interpreter != "" && (programs.IsInterpreter(interpreter) || listed):
		spec.Args = head.Options
	case interpreterFor(name) != "":
		interpreter = interpreterFor(name)
	case interpreter != "":
		return fmt.Errorf("%s asks to be run by %s, which is not a known interpreter; allow it with --allow-exec %[2]s", name, interpreter)
	default:
		return fmt.Errorf("cannot tell how to run %s: it has no #! line and no known extension", name)
	}
	spec.Args = append(spec.Args, copied)
	if spec.Program, err = findInterpreter(spec.Finder, interpreter); err != nil {
		return fmt.Errorf("%s needs %w; install it", name, err)
	}
	return nil
}

// findInterpreter takes either of Python's two names for the other.
func findInterpreter(finder programs.Finder, name string) (string, error) {
	names := []string{name}
	if name == "python" || name == pythonName {
		names = []string{pythonName, "python"}
		if runtime.GOOS == "windows" { // where python3 is often a link to the store
			slices.Reverse(names)
		}
	}
	for _, candidate := range names {
		if found, err := finder.Find(candidate); !errors.Is(err, programs.ErrNotFound) {
			return found, err
		}
	}
	return "", fmt.Errorf("%s, which is %w", name, programs.ErrNotFound)
}
