package pins

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// fileTable holds the hashes of many skills' files. A file that is listed without a hash has an empty one.
type fileTable struct {
	hashes map[string]string
	paths  []string
}

func newFileTable(hashes map[string]string) fileTable {
	return fileTable{hashes, slices.Sorted(maps.Keys(hashes))}
}

// below gives the files in a folder, by their paths from there, without those that our listing leaves out.
func (f fileTable) below(dir string) map[string]string {
	files := map[string]string{}
	first, _ := slices.BinarySearch(f.paths, dir+"/")
	for _, full := range f.paths[first:] {
		name, inside := strings.CutPrefix(full, dir+"/")
		if !inside {
			break
		}
		if path.Base(path.Dir(name)) != "__pycache__" || path.Ext(name) != ".pyc" {
			files[name] = f.hashes[full]
		}
	}
	return files
}

// dropUnpinned forgets recorded files, such as a shipped .DS_Store, that are present but outside the listing.
func (t *tree) dropUnpinned(recorded map[string]string) {
	for _, name := range t.listing.Unpinned {
		delete(recorded, name)
	}
}

func readRecord(file string) ([]byte, error) {
	content, err := textfile.Read(file, maxRecordBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, safefs.Cause(err))
	}
	return content, nil
}
