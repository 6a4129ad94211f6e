package switches

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

const recordVersion = 1

// record is the stored account of what has been changed in one harness's settings.
type record struct {
	Version int          `json:"version"`
	Files   []fileRecord `json:"files"`
	// Pending is stored before the settings are written, so that a crash in between loses nothing.
	Pending []fileRecord `json:"pending,omitempty"`
}

type fileRecord struct {
	Path string `json:"path"`
	// Project is set for a file that holds only in that project.
	Project string `json:"project,omitempty"`
	// Created is true if the file is there only for these edits.
	Created bool `json:"created,omitempty"`
	// Digest is of the content that the edits left.
	Digest string `json:"digest"`
	Edits  []edit `json:"edits"`
}

type edit struct {
	Subject switchspec.Subject `json:"subject"`
	Setting switchspec.Setting `json:"setting"`
	// Splice undoes it exactly, if nobody has written the file since. Otherwise Trace helps to.
	Splice splice             `json:"splice"`
	Trace  settingsfile.Trace `json:"trace"`
}

// splice puts Old in place of Length bytes. It spares the record a copy of the settings, which can hold secrets.
type splice struct {
	At     int    `json:"at"`
	Length int    `json:"length"`
	Old    []byte `json:"old,omitempty"`
}

// reversal returns the splice that turns after into before.
func reversal(before, after []byte) splice {
	start, end, shorter := 0, 0, min(len(before), len(after))
	for start < shorter && before[start] == after[start] {
		start++
	}
	for end < shorter-start && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	return splice{start, len(after) - start - end, before[start : len(before)-end]}
}

func (s splice) apply(text []byte) (_ []byte, fits bool) {
	if s.At < 0 || s.Length < 0 || s.Length > len(text)-s.At {
		return nil, false
	}
	return slices.Concat(text[:s.At], s.Old, text[s.At+s.Length:]), true
}

func digest(content []byte) string {
	if content == nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(content))
}

// readRecord returns the files with edits, having worked out how far an interrupted run got.
func readRecord(path string) (files []fileRecord, interrupted bool, err error) {
	content, err := settingsfile.Read(path)
	if content == nil {
		return nil, false, err
	}
	var stored record
	text, _ := textfile.Decode(content)
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, false, fmt.Errorf("%w; repair it, or delete it and switch its plugins and skills on by hand", textfile.JSONError(path, text, err))
	}
	if stored.Version != recordVersion {
		return nil, false, fmt.Errorf("%s has version %d, and this skillvisa reads version %d; use the release that wrote it", path, stored.Version, recordVersion)
	}
	for _, file := range slices.Concat(stored.Files, stored.Pending) {
		if slices.ContainsFunc(file.Edits, func(e edit) bool { return len(e.Setting.Key) == 0 }) {
			return nil, false, fmt.Errorf("%s: an edit of %s has no key; repair it, or delete it and switch its plugins and skills on by hand", path, file.Path)
		}
	}
	files = stored.Files
	for _, pending := range stored.Pending {
		present, _ := settingsfile.Read(workdir.Real(pending.Path))
		switch i := indexOf(files, pending.Path); {
		case i < 0:
			files = append(files, pending)
		case digest(present) == pending.Digest:
			files[i] = pending
		case digest(present) != files[i].Digest:
			// Someone else has written the file too, so an edit of either run may be in it.
			files[i].Edits, files[i].Digest = append(files[i].Edits, pending.Edits...), "unknown"
		}
	}
	return files, len(stored.Pending) > 0, nil
}

func indexOf(files []fileRecord, path string) int {
	return slices.IndexFunc(files, func(file fileRecord) bool { return file.Path == path })
}

func writeRecord(path string, perm fs.FileMode, files, pending []fileRecord) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file fileRecord) bool { return len(file.Edits) == 0 })
	if len(files)+len(pending) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	content, err := jsonutil.Encode(record{recordVersion, files, pending}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content, perm)
}
