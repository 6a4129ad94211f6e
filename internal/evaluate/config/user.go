package config

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// UserFolder is the user's layer, or "" if there is no home folder.
func UserFolder(where workdir.Place) string {
	if base := where.Getenv("XDG_CONFIG_HOME"); base != "" {
		return filepath.Join(where.Abs(base), "skillvisa")
	}
	return layerIn(where.Home)
}

func layerIn(home string) string {
	if home == "" {
		return ""
	}
	return filepath.Join(home, ".config", "skillvisa")
}

// userFolders gives the user's layer and, if a variable has moved that, the one that it displaced in the account's home folder.
func (c *Config) userFolders(named string) (user, displaced string, err error) {
	if named != "" {
		return c.Abs(named), "", nil
	}
	user, account := UserFolder(c.Place), layerIn(c.AccountHome)
	if account != "" && (workdir.Exists(account) || deadLinkAt(account) != "") {
		if workdir.Real(user) == workdir.Real(account) {
			return account, "", nil
		}
		return user, account, nil
	}
	if _, err := os.UserHomeDir(); err != nil && os.Getenv("XDG_CONFIG_HOME") == "" {
		return "", "", errors.New("cannot tell where the user's layer is: " + err.Error() + "; set it, or name the layer with --user-layer")
	}
	return user, "", nil
}

// From makes a path in the settings of the layer in dir absolute. Only for the layer that lies in
// a moved home folder, outside the project, does ~ follow the move wherever it leads.
func (c *Config) From(dir, path string) string {
	if dir == layerIn(c.Home) && !c.ProjectControls(c.Home) {
		return c.Place.From(dir, path)
	}
	return c.Anchored(dir, path)
}

// keepDistrust takes from a displaced layer the settings that can restrict, though they count as trust elsewhere.
func (c *Config) keepDistrust(l *Layer) error {
	kept := &Layer{Kind: l.Kind, Dir: l.Dir, Revision: l.Revision, displaced: true, file: l.file, lines: l.lines}
	kept.Settings.Data = l.Settings.Data
	for _, root := range l.Settings.Roots {
		if root.Tier == facts.TierExternal {
			kept.Settings.Roots = append(kept.Settings.Roots, root)
		}
	}
	return c.trust(kept)
}
