package pins

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// wheel is the RECORD of an installed Skillware: the files that it really shipped.
type wheel struct {
	file, name string
	files      fileTable
	err        error
}

// Foreign reports whether the skill at path lies in Skillware's bundled root although its
// RECORD lists no file there, as when another package dropped it in.
func (r *Records) Foreign(root, path string) bool {
	below, err := filepath.Rel(root, path)
	wheel := r.wheels.get(root, readWheel)
	return err == nil && filepath.IsLocal(below) && wheel != nil && wheel.err == nil &&
		!wheel.ships(filepath.ToSlash(below))
}

// ships is false for a folder of categories, too, into which somebody dropped a skill's main file.
func (w *wheel) ships(id string) bool {
	_, python := w.files.hashes["skills/"+id+"/skill.py"]
	_, markdown := w.files.hashes["skills/"+id+"/SKILL.md"]
	return python || markdown
}

func (r *Records) wheelFor(root string) finder {
	wheel := r.wheels.get(root, readWheel)
	if wheel == nil {
		return nil
	}
	return func(id string) record {
		if wheel.err != nil {
			return corrupt(sourceWheel, wheel.file, wheel.err)
		}
		pin := facts.Pin{Source: sourceWheel, File: wheel.file, ID: id}
		if !wheel.ships(id) {
			pin.Status, pin.Detail = Unverifiable, "Skillware did not ship it, so it is not bundled"
			return fixed(pin)
		}
		pin.Origin = wheel.name
		return func(t *tree) facts.Pin {
			recorded := wheel.files.below("skills/" + id)
			t.dropUnpinned(recorded)
			return t.compareFiles(pin, recorded, t.listing.Hashes())
		}
	}
}

// readWheel reads the RECORD beside a skills folder. It is nil if no Skillware was installed there from a wheel.
func readWheel(root string) *wheel {
	site := filepath.Dir(root)
	if _, err := os.Stat(filepath.Join(site, "skillware")); err != nil || filepath.Base(root) != "skills" {
		return nil
	}
	entries, err := os.ReadDir(site)
	if err != nil {
		return &wheel{file: site, err: err}
	}
	var newest *wheel
	var written int64
	for _, entry := range entries {
		name, isInfo := strings.CutSuffix(entry.Name(), ".dist-info")
		version, isSkillware := strings.CutPrefix(strings.ToLower(name), "skillware-")
		if !isInfo || !isSkillware || strings.IndexFunc(version, unicode.IsDigit) != 0 {
			continue
		}
		// "pip install --target" leaves the folders of earlier versions behind.
		file := filepath.Join(site, entry.Name(), "RECORD")
		if info, err := os.Stat(file); err == nil && (newest == nil || info.ModTime().UnixNano() >= written) {
			newest, written = &wheel{file: file, name: name}, info.ModTime().UnixNano()
		}
	}
	if newest == nil {
		return nil
	}
	content, err := readRecord(newest.file)
	if newest.err = err; err != nil {
		return newest
	}
	if newest.files, err = parseWheelRecord(content); err != nil {
		newest.err = fmt.Errorf("%s: %w; reinstall Skillware", newest.file, err)
	}
	return newest
}

func parseWheelRecord(content []byte) (fileTable, error) {
	reader := csv.NewReader(bytes.NewReader(textfile.UnixLines(content)))
	reader.FieldsPerRecord = 3
	rows, err := reader.ReadAll()
	if err != nil {
		return fileTable{}, err
	}
	hashes := map[string]string{}
	for _, row := range rows {
		name := strings.ReplaceAll(row[0], `\`, "/")
		if !strings.HasPrefix(name, "skills/") || row[1] == "" {
			continue
		}
		encoded, known := strings.CutPrefix(row[1], "sha256=")
		sum, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
		if len(encoded) == 64 {
			// Some installers write hex, against the specification.
			sum, err = hex.DecodeString(encoded)
		}
		if !known || err != nil || len(sum) != 32 {
			return fileTable{}, fmt.Errorf("the hash of %q is not a SHA-256", name)
		}
		hashes[name] = hex.EncodeToString(sum)
	}
	return newFileTable(hashes), nil
}
