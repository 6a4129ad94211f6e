package harness

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// maxRecordBytes is generous, as some harnesses keep each project's history in the same file.
const maxRecordBytes = 256 << 20

// projectRecord is a file in which a harness lists the folders that it was started in, or was told to trust.
type projectRecord struct {
	folder location
	file   string
	// key holds the folders, as a list or as the keys of a table. It is empty if the whole file does.
	key string
}

// RecordedProjects lists the folders that the harnesses' own records name. Some may be gone.
func RecordedProjects(where workdir.Place) (folders, notices []string) {
	for _, h := range registered {
		for _, record := range h.projectRecords {
			path := join(record.folder.at(where), record.file)
			named, err := record.read(path)
			if err != nil && !safefs.IsAbsent(err) {
				notices = append(notices, fmt.Sprintf("%s cannot be read (%v), so projects of %s may be missing; name their folder with --under", path, safefs.Cause(err), h.Name))
			}
			folders = append(folders, named...)
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) }), slices.Compact(notices)
}

func (r projectRecord) read(path string) (folders []string, err error) {
	text, err := textfile.Read(path, maxRecordBytes)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if filepath.Ext(path) == ".toml" {
		err = toml.Unmarshal(text, &document)
	} else {
		err = decodeJSON(r.file, text, &document)
	}
	if r.key == "" {
		return slices.Collect(maps.Keys(document)), err
	}
	table, _ := document[r.key].(map[string]any)
	list, _ := document[r.key].([]any)
	for _, item := range list {
		folder, _ := item.(string)
		folders = append(folders, folder)
	}
	return slices.AppendSeq(folders, maps.Keys(table)), err
}

// ProjectsBelow lists the folders at or below top in which an agent could be started with skills of their own: repositories,
// and folders that configure a harness. It follows no link and enters no dot folder or node_modules.
// missed says, by path, what the search could not cover.
func (m *Machine) ProjectsBelow(top string) (folders []string, missed map[string]string) {
	missed = map[string]string{}
	for _, place := range new(Machine).eachFolder(top, func(name string) bool { return name[0] == '.' || name == "node_modules" }, func(folder string, names []safefs.Entry) bool {
		if holds(names, ".git") || slices.ContainsFunc(registered, func(h *Harness) bool { return h.worksIn(folder, names) }) {
			folders = append(folders, folder)
		}
		return true
	}) {
		missed[place.path] = place.why
	}
	return folders, missed
}

// worksIn reports whether a folder configures the harness. In a repository, only a root that a survey from its top would miss counts,
// since each folder costs another walk of the repository.
func (h *Harness) worksIn(folder string, names []safefs.Entry) bool {
	holder, _, _ := strings.Cut(h.ProjectRoot, "/")
	if h.Python || !holds(names, holder) || !isThere(filepath.Join(folder, h.projectFolders[0])) {
		return false
	}
	if place, err := workdir.Find(folder); err != nil || place.Project == place.Dir {
		return true
	}
	return isThere(filepath.Join(folder, h.ProjectRoot)) &&
		!slices.ContainsFunc(registered, func(other *Harness) bool { return slices.Contains(other.subfolders.holders, holder) })
}

// ProjectOf is the folder whose project root holds a skill, or else the top of the skill's repository, or "".
func ProjectOf(skill string) string {
	for _, h := range registered {
		holder, _, _ := strings.Cut(h.ProjectRoot, "/")
		if at := strings.LastIndex(filepath.ToSlash(skill), "/"+holder+"/"); at > 0 && !h.Python {
			return skill[:at]
		}
	}
	return workdir.RepoOf(skill)
}
