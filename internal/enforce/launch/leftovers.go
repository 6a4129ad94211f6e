package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

func (p *Prepared) privateTemp() string { return filepath.Join(p.private, "tmp") }

// prepareTemp makes the folder that the script sees as /tmp, with the folders that its outputs there belong in.
func (p *Prepared) prepareTemp(spec *sandbox.Spec) error {
	spec.Temp = p.privateTemp()
	err := os.Mkdir(spec.Temp, 0o700)
	for _, path := range p.awaited() {
		if folder := filepath.Dir(path); workdir.Exists(folder) {
			err = errors.Join(err, os.MkdirAll(spec.Temp+strings.TrimPrefix(folder, sharedTemp), 0o700))
		}
	}
	return err
}

// awaited lists the paths in /tmp that may be written and do not exist yet. Nothing can be mounted there, so they are copied out afterwards.
func (p *Prepared) awaited() []string {
	return slices.DeleteFunc(slices.Clone(p.missing), func(path string) bool {
		return !workdir.Within(path, sharedTemp) || workdir.Within(path, p.script.Place.Home) || workdir.Within(path, p.script.Place.Dir) ||
			!slices.Contains(p.access.Write, path)
	})
}

// outputs are the awaited paths, at the level that can deliver them.
func (p *Prepared) outputs() []string {
	if p.box.Applied.Level != sandbox.Full {
		return nil
	}
	return p.awaited()
}

// settleFiles delivers the outputs, and names the files that end with the run.
func (p *Prepared) settleFiles() {
	if p.script == nil {
		return
	}
	var lost []string
	eachFile(p.privateTemp(), func(file, name string, info fs.FileInfo) {
		path := filepath.Join(sharedTemp, name)
		if slices.ContainsFunc(p.outputs(), func(output string) bool { return workdir.Within(path, output) }) {
			if err := deliver(file, path, info.Mode().Perm()); err != nil {
				p.notify(fmt.Sprintf("%s could not be kept: %v", path, safefs.Cause(err)))
			}
		} else if info.Size() > 0 && !isCache(name) { // mounts leave empty files behind
			lost = append(lost, path)
		}
	})
	for _, place := range [][2]string{{sandbox.ScratchWork, "./"}, {sandbox.ScratchHome, "~/"}, {sandbox.ScratchTemp, "$TMPDIR/"}} {
		eachFile(p.scratch(place[0]), func(_, name string, _ fs.FileInfo) {
			if !isCache(name) {
				lost = append(lost, place[1]+name)
			}
		})
	}
	if p.copy.stamps != nil {
		eachFile(p.copy.to, func(file, name string, info fs.FileInfo) {
			if p.copy.stamps[file] != stampOf(info) && !isCache(name) {
				lost = append(lost, filepath.Join(p.copy.from, name))
			}
		})
	}
	if len(lost) > maxNamed {
		lost = append(lost[:maxNamed], fmt.Sprintf("and %d more", len(lost)-maxNamed))
	}
	if len(lost) > 0 {
		p.notify("thrown away with the run's private folders: " + p.blank(strings.Join(lost, ", ")) +
			"; to keep a file, have it written in the project (--allow-write project), or add --allow-write PATH")
	}
}

func isCache(name string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(element string) bool {
		return slices.Contains([]string{".cache", ".npm", "__pycache__", "node-compile-cache"}, element)
	})
}

// eachFile visits the regular files below top. It follows no link, since the script may have made any.
func eachFile(top string, visit func(file, name string, info fs.FileInfo)) {
	_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && file != top && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				visit(file, file[len(top)+1:], info)
			}
		}
		return nil
	})
}

// deliver replaces nothing, and writes through no link that another user of /tmp has put in the way.
func deliver(from, to string, mode fs.FileMode) error {
	if workdir.Real(to) != to {
		return errors.New("a link is in its way")
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
