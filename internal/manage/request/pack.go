package request

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/lock"
)

// New packs exactly the bytes that the facts describe.
func New(skill *facts.Skill, by, reason string, at time.Time) (*Request, error) {
	// A request without a host name is still of use.
	host, _ := os.Hostname()
	o := skill.Origin
	r := &Request{
		Schema: Schema, By: by, Host: host, At: at.UTC().Truncate(time.Second), Reason: redact.Text(reason),
		ID: skill.ID, Kind: KindSkill, Name: filepath.Base(skill.Path), Digest: skill.Digest,
		Origin: Origin{o.Source, o.Commit, o.Ref, o.Path, o.Marketplace},
	}
	if info, err := os.Stat(skill.Path); err == nil && !info.IsDir() {
		r.Kind = KindFile
	} else if skill.IsPlugin() {
		r.Kind, r.Name = KindPlugin, strings.ReplaceAll(cmp.Or(skill.Plugin.Name, r.Name), "/", "-")
	}
	if err := cmp.Or(r.fill(skill), r.check()); err != nil {
		return nil, fmt.Errorf("cannot pack %s: %w", skill.Path, err)
	}
	return r, nil
}

func (r *Request) fill(skill *facts.Skill) error {
	if skill.IsSettings() {
		return fmt.Errorf("it holds a project's settings; send the reviewer its digest, %s", skill.Digest)
	}
	if skill.Plugin.EntryDigest != "" {
		return errors.New("its marketplace sets up hooks or servers from outside its folder; send the reviewer the marketplace's address instead")
	}
	for _, problem := range skill.Problems {
		if !problem.InManifest() {
			return fmt.Errorf("%s %s", cmp.Or(problem.File, "it"), problem.Message)
		}
	}
	for _, link := range skill.Symlinks {
		if !link.Copyable() {
			return fmt.Errorf("no digest pins what %s leads to; remove it, or put a copy in its place", link.Path)
		}
		r.Links = append(r.Links, Link{link.Path, link.Target, link.Leads == lock.LeadsPinned})
	}
	var size int64
	wanted := map[string]string{}
	for _, file := range skill.Files {
		if size += file.Size; size > maxContent || file.Size > maxContent/2 {
			return fmt.Errorf("%s takes it past the limit of 16 MiB a file and 32 MiB in all; send the reviewer its source instead", file.Path)
		}
		wanted[file.Path] = file.SHA256
	}
	lock.ReadWithin(skill.Path, func() lock.Reach { return lock.ReachOf(skill.Symlinks) }, func(file lock.File, content []byte) {
		if wanted[file.Path] == file.SHA256 {
			delete(wanted, file.Path)
			r.Files = append(r.Files, File{file.Path, file.Executable, append([]byte{}, content...)})
		}
	})
	if len(wanted) > 0 {
		return fmt.Errorf("%d of its files changed while it was being packed; try again", len(wanted))
	}
	slices.SortFunc(r.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

// Secrets lists the files that look like secrets, by their names or their content.
func (r *Request) Secrets() (paths []string) {
	named := regexp.MustCompile(`(?i)^(\.env(\.(local|dev\w*|prod\w*))?|\.(netrc|npmrc|pypirc|git-credentials)|credentials(\.json)?|id_(rsa|ecdsa|ed25519)|.+\.(key|p12|pfx))$`)
	for _, file := range r.Files {
		var kinds []string
		if text, _ := textfile.Decode(file.Content); bytes.IndexByte(text, 0) < 0 {
			_, kinds = redact.Find("", string(text))
		}
		if len(kinds) > 0 || named.MatchString(path.Base(file.Path)) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
