package python

import "path/filepath"

// SitePath is the import path that one folder of packages gives: itself, and the sources of its editable installs.
func SitePath(site string) []string {
	e := &Environment{}
	e.addSites(site, filepath.Dir(site))
	e.add(site, site)
	return e.ImportPath
}
