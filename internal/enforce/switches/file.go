package switches

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
	"github.com/skillvisa/skillvisa/internal/enforce/settingsfile"
)

// file is one settings file during a run. Our edits are taken out of it, and those still wanted are made anew.
type file struct {
	old    fileRecord
	editor settingsfile.Editor
	// err says why it cannot be read. Nothing else then counts.
	err error
	// content is what it holds, or nil if it is not there. text is that, decoded.
	content, text []byte
	// own is the text without our edits.
	own []byte
	// values and ownValues are what text and own set.
	values, ownValues settingsfile.Values
	wanted            []edit
}

func openFile(old fileRecord, comments bool) *file {
	f := &file{old: old, editor: settingsfile.EditorFor(old.Path, comments)}
	if f.content, f.err = settingsfile.Read(old.Path); f.content == nil {
		return f
	}
	f.text, _ = textfile.Decode(f.content)
	if f.values, f.err = f.editor.Decode(f.text); f.err == nil {
		f.own, f.err = f.withoutEdits()
	}
	if f.err == nil {
		f.ownValues, f.err = f.editor.Decode(f.own)
	}
	return f
}

func (f *file) withoutEdits() ([]byte, error) {
	text, exact := f.text, digest(f.content) == f.old.Digest
	for _, e := range slices.Backward(f.old.Edits) {
		if exact {
			text, exact = e.Splice.apply(text)
		}
	}
	if exact {
		return text, nil
	}
	text = f.text
	for _, e := range slices.Backward(f.old.Edits) {
		values, err := f.editor.Decode(text)
		if err == nil && values.Holds(e.Setting) {
			text, err = f.editor.TurnBack(text, e.Setting, e.Trace)
		}
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

func (f *file) asItIs() settingsfile.Values    { return f.values }
func (f *file) withoutUs() settingsfile.Values { return f.ownValues }

// turnsOn reports whether values give the setting another value than off. A file that cannot be read may do so.
func (f *file) turnsOn(values settingsfile.Values, setting switchspec.Setting) bool {
	return setting.Form == switchspec.Value && (f.err != nil || values.At(setting.Key) != nil && !values.IsOff(setting))
}

func findEdit(edits []edit, setting switchspec.Setting) int {
	return slices.IndexFunc(edits, func(e edit) bool { return reflect.DeepEqual(e.Setting, setting) })
}

// want asks for a setting to be off. One that the user has turned off stays theirs.
func (f *file) want(subject switchspec.Subject, setting switchspec.Setting) error {
	if f.err != nil {
		return f.err
	}
	if f.ownValues.IsOff(setting) || findEdit(f.wanted, setting) >= 0 {
		return nil
	}
	if _, err := f.target(); err != nil {
		return err
	}
	if _, _, err := f.editor.TurnOff(f.own, setting); err != nil {
		return err
	}
	f.wanted = append(f.wanted, edit{Subject: subject, Setting: setting})
	return nil
}

// settled reports whether the file already has the wanted edits and no others.
func (f *file) settled() bool {
	return f.err != nil || len(f.wanted) == len(f.old.Edits) && !slices.ContainsFunc(f.wanted, func(e edit) bool {
		return findEdit(f.old.Edits, e.Setting) < 0 || !f.values.IsOff(e.Setting)
	})
}

// edited returns the new content, which is nil if the file is to go, and its record.
func (f *file) edited() ([]byte, fileRecord, error) {
	next := fileRecord{Path: f.old.Path, Project: f.old.Project}
	text := f.own
	if bare := string(bytes.TrimSpace(text)); f.content == nil || f.old.Created && (bare == "" || bare == "{}") {
		if text, next.Created = nil, true; len(f.wanted) == 0 {
			return nil, next, nil
		}
	}
	for _, e := range f.wanted {
		after, trace, err := f.editor.TurnOff(text, e.Setting)
		if err != nil {
			return nil, next, err
		}
		e.Splice, e.Trace, text = reversal(text, after), trace, after
		next.Edits = append(next.Edits, e)
	}
	content := append([]byte{}, textfile.EncodeLike(f.content, text)...)
	next.Digest = digest(content)
	return content, next, nil
}

// target is the real file. People link their settings into a repository of dot files, but a project's link could lead anywhere.
func (f *file) target() (string, error) {
	if f.old.Project != "" {
		return atomicfile.Follow(f.old.Path, f.old.Project)
	}
	path := workdir.Real(f.old.Path)
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return "", fmt.Errorf("%s is a link to nothing; repair or remove it", f.old.Path)
	}
	return path, nil
}
