package pins

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Git's modes.
const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeFolder     = "40000"
)

// entry is a file with its content, or a link with its target.
type entry struct {
	path, mode string
	content    []byte
}

// entries gives all that the listing covers, or false if some file was too large to hold.
func (t *tree) entries() ([]entry, bool) {
	var entries []entry
	for _, file := range t.listing.Files {
		content, held := t.held[file.Path]
		if !held {
			return nil, false
		}
		mode := modeFile
		if file.Executable {
			mode = modeExecutable
		}
		entries = append(entries, entry{file.Path, mode, content})
	}
	for _, link := range t.listing.Links {
		entries = append(entries, entry{link.Path, modeLink, []byte(link.Target)})
	}
	return entries, true
}

func (t *tree) unpinnedEntries() []entry {
	var entries []entry
	for path, content := range t.unpinned() {
		entries = append(entries, entry{path, modeFile, content})
	}
	return entries
}

func withLF(entries []entry) []entry {
	converted := slices.Clone(entries)
	for i, entry := range entries {
		if isText(entry.content) {
			converted[i].content = toLF(entry.content)
		}
	}
	return converted
}

// folderHash is the skills CLI's hash in an English locale: each path and its content, in ICU order.
func folderHash(entries []entry) string {
	hashed := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		return e.mode == modeLink || strings.Contains("/"+e.path, "/.git/") || strings.Contains("/"+e.path, "/node_modules/")
	})
	collator := collate.New(language.English)
	slices.SortFunc(hashed, func(a, b entry) int {
		return cmp.Or(collator.CompareString(a.path, b.path), strings.Compare(a.path, b.path))
	})
	hash := sha256.New()
	for _, entry := range hashed {
		hash.Write([]byte(entry.path))
		hash.Write(entry.content)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// gitTreeID is the id that git would give a folder of these entries.
func gitTreeID(entries []entry) string {
	// Whole paths in byte order are git's order, which sorts a folder as its name and a slash.
	sorted := slices.SortedFunc(slices.Values(entries), func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return hex.EncodeToString(gitTree(sorted, ""))
}

func gitTree(entries []entry, prefix string) []byte {
	var body []byte
	for len(entries) > 0 {
		name, _, nested := strings.Cut(strings.TrimPrefix(entries[0].path, prefix), "/")
		if !nested {
			body = fmt.Appendf(body, "%s %s\x00%s", entries[0].mode, name, gitObject("blob", entries[0].content))
			entries = entries[1:]
			continue
		}
		folder, count := prefix+name+"/", 1
		for count < len(entries) && strings.HasPrefix(entries[count].path, folder) {
			count++
		}
		body = fmt.Appendf(body, "%s %s\x00%s", modeFolder, name, gitTree(entries[:count], folder))
		entries = entries[count:]
	}
	return gitObject("tree", body)
}

func gitObject(kind string, content []byte) []byte {
	hash := sha1.New()
	fmt.Fprintf(hash, "%s %d\x00", kind, len(content))
	hash.Write(content)
	return hash.Sum(nil)
}
