// Package policies embeds the built-in Rego: the rules, and the router that applies levels and waivers.
package policies

import (
	"embed"
	"io/fs"
	"strings"
)

//go:generate go test -run IndexIsFresh ../internal/evaluate/engine -update
//go:generate go test -run RuleReference . -update

//go:embed rules skillvisa
var files embed.FS

// Modules returns the Rego, without its tests, by slash-separated path.
func Modules() map[string]string {
	modules := map[string]string{}
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".rego") && !strings.HasSuffix(path, "_test.rego") {
			text, _ := files.ReadFile(path)
			modules[path] = string(text)
		}
		return nil
	})
	return modules
}
