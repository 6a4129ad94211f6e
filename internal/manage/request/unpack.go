package request

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Examine unpacks the request into an empty folder, given by its real path, and collects its facts afresh. The subject comes
// first, under the id and with the origin that the request claims, and a plugin's skills follow.
func (r *Request) Examine(ctx context.Context, auditor *audit.Auditor, dir string) ([]*facts.Skill, error) {
	top, at, err := r.unpack(dir)
	if err != nil {
		return nil, fmt.Errorf("it cannot be unpacked: %w", safefs.Cause(err))
	}
	if r.Kind == KindFile {
		// A lone file is a subject only where a harness would take it, so it is read as from a project of its own.
		if auditor, err = audit.New(audit.Options{Dir: dir}); err != nil {
			return nil, err
		}
	}
	claimed := r.Listing()
	found, _, err := auditor.Audit(ctx, top)
	if err != nil && !errors.Is(err, audit.ErrNotFound) {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(skill *facts.Skill) bool { return skill.Path != at && skill.Plugin.Path != at })
	i := slices.IndexFunc(found, func(skill *facts.Skill) bool {
		return skill.Path == at && skill.Plugin.Name == r.Name && skill.IsPlugin()
	})
	if i < 0 {
		i = slices.IndexFunc(found, func(skill *facts.Skill) bool { return skill.Path == at })
	}
	if i < 0 || found[i].Digest != claimed.Copied().Digest() {
		return nil, fmt.Errorf("its files do not make a %s with the digest that it states", r.Kind)
	}
	subject := found[i]
	if r.Kind == KindFile {
		subject.Tier, subject.Root, subject.Harnesses = facts.TierExternal, facts.Root{Layout: "path"}, []facts.Harness{}
		subject.Shadowing = facts.Shadowing{Shadows: []facts.Copy{}, ShadowedBy: []facts.Copy{}, Duplicates: []facts.Copy{}}
	} else if subject.IsPlugin() {
		subject.Plugin.ID, subject.Plugin.Digest = r.ID, r.Digest
	}
	for _, link := range claimed.Links {
		if link.Leads == lock.LeadsPinned {
			subject.Symlinks = append(subject.Symlinks, link)
		}
	}
	subject.ID, subject.Digest, subject.Origin = r.ID, r.Digest, facts.NoOrigin()
	if o, claim := r.Origin, &subject.Origin; o.Source != "" {
		claim.Source, claim.Commit, claim.Ref = redact.Text(o.Source), redact.Text(o.Commit), redact.Text(o.Ref)
		claim.Path, claim.Marketplace = redact.Text(o.Path), redact.Text(o.Marketplace)
		claim.Via, claim.Assurance, claim.Reason = "request", facts.AssuranceClaimed, "only the request says so"
	}
	return append([]*facts.Skill{subject}, slices.DeleteFunc(found, func(skill *facts.Skill) bool { return skill.Plugin.Document != subject })...), nil
}

// unpack returns the folder to audit, and the subject's path. A plugin without a manifest gets a catalogue that lists it.
func (r *Request) unpack(dir string) (top, at string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", "", err
	}
	defer root.Close()
	write := func(name string, content []byte, mode fs.FileMode) error {
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		// Two names that differ only in letter case are one file on some systems.
		file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		return errors.Join(err, file.Close())
	}
	folder := path.Join("files", r.Name)
	at = filepath.Join(dir, folder)
	if r.Kind == KindFile {
		name := path.Join(cmp.Or(map[string]string{".js": ".claude/workflows", ".toml": ".gemini/commands"}[path.Ext(r.Name)], ".claude/commands"), r.Name)
		return dir, filepath.Join(dir, name), write(name, r.Files[0].Content, 0o600)
	}
	for _, file := range r.Files {
		mode := fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := write(path.Join(folder, file.Path), file.Content, mode); err != nil {
			return "", "", err
		}
	}
	// Links come last, so that no file is written through one.
	for _, link := range r.Links {
		if name := path.Join(folder, link.Path); !link.Followed {
			if err := cmp.Or(root.MkdirAll(path.Dir(name), 0o700), root.Symlink(link.Target, name)); err != nil {
				return "", "", err
			}
		}
	}
	// Links that each look harmless can lead out together. This read follows none of those.
	for _, link := range lock.Read(at, nil).Links {
		if link.Leads != lock.LeadsInside {
			return "", "", fmt.Errorf("its link %.200q does not lead to one of its files", link.Path)
		}
	}
	if r.Kind != KindPlugin || pack.IsPlugin(at) {
		return at, at, nil
	}
	return dir, at, write(pack.Catalogue, fmt.Appendf(nil, `{"name":"request","plugins":[{"name":%q,"source":%q,"strict":false}]}`, r.Name, "./"+folder), 0o600)
}
