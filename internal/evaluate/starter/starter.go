// Package starter writes a first layer of policy: a rule, its test and a config.yaml.
package starter

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

//go:embed layer
var layer embed.FS

// Write puts the files in dir and returns their paths. If any is there already it writes none.
func Write(dir string) ([]string, error) {
	names := []string{"config.yaml", "policies/no_cloud_keys.rego", "policies/no_cloud_keys_test.rego"}
	var paths []string
	for _, name := range names {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(path); err == nil {
			return nil, fmt.Errorf("%s exists already, so nothing was written; name an empty folder", path)
		}
		paths = append(paths, path)
	}
	for i, name := range names {
		content, err := layer.ReadFile("layer/" + name)
		if err == nil {
			err = atomicfile.Save(paths[i], content, 0o644)
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}
