package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/manage/install/gitsource"
	"github.com/skillvisa/skillvisa/internal/manage/request"
	"github.com/skillvisa/skillvisa/lock"
)

// Candidate is a skill or plugin that may await review.
type Candidate struct {
	Skill *facts.Skill
	// Members are the skills of a plugin that came with it.
	Members []*facts.Skill
	// From names the request or repository that brought it. It is empty for a folder on this machine.
	From string
	// Asked lists who has requested it.
	Asked []Asked
	// Hosts lists where saved audits found it. If Unseen, only those audits tell of it, and its bytes are not here.
	Hosts  []string
	Unseen bool

	// repository is where it was fetched from, and so where an approved version can be fetched too.
	repository *gitsource.Source
}

// Asked is what a request says of its sender. Nothing checks it.
type Asked struct {
	By     string `json:"by"`
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// Shown is the candidate's facts with the request or repository in place of a temporary folder.
func (c *Candidate) Shown() *facts.Skill {
	shown := *c.Skill
	if c.From != "" {
		shown.Path, shown.Plugin.Path = c.From, c.From
	}
	return &shown
}

// Intake gathers candidates from wherever they are. Close deletes what it has unpacked or fetched.
type Intake struct {
	Auditor    *audit.Auditor
	Candidates []*Candidate
	// folders may hold the text of approved versions.
	folders []string
	closers []func() error
}

// Close deletes the temporary folders.
func (in *Intake) Close() (err error) {
	for _, closer := range in.closers {
		err = errors.Join(err, closer())
	}
	return err
}

// Kinds of file that a reviewer is given.
const (
	RequestFile = "request"
	AuditFile   = "audit"
)

// KindOfFile is empty for anything else. A bare word is an id, whatever file a cloned repository has put under that name.
func KindOfFile(name string) string {
	extension := strings.ToLower(filepath.Ext(name))
	if extension == ".md" || extension == "" && filepath.Base(name) == name {
		return ""
	}
	// What cannot be read is reported by whoever takes it for a skill.
	head, _ := safefs.ReadHead(name, 4096)
	head, _ = textfile.Decode(head)
	schema := regexp.MustCompile(`^\s*\{\s*"schema"\s*:\s*"skillvisa\.(\w+)/`).FindSubmatch(head)
	switch {
	case schema != nil && string(schema[1]) == "request", len(head) > 0 && extension == ".request":
		return RequestFile
	case schema != nil:
		return AuditFile
	}
	return ""
}

// AddSkills takes skills on this machine. A skill that its plugin covers brings the plugin, which is what there is to review.
func (in *Intake) AddSkills(ctx context.Context, skills []*facts.Skill) error {
	skills = slices.Clone(skills)
	for _, skill := range skills {
		holds := func(other *facts.Skill) bool { return isPluginOf(other, skill) }
		if len(skill.Plugin.CoveredBy) == 0 || slices.ContainsFunc(skills, holds) {
			continue
		}
		found, _, err := in.Auditor.Audit(ctx, skill.Plugin.Path)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(found, holds); i >= 0 {
			skills = append(skills, found[i])
		}
	}
	in.add(skills, Candidate{})
	return nil
}

func isPluginOf(plugin, skill *facts.Skill) bool {
	return plugin.IsPlugin() && len(skill.Plugin.CoveredBy) > 0 && plugin.Path == skill.Plugin.Path && plugin.ID == skill.Plugin.ID
}

// add makes a candidate like the one given of each plugin, and of each skill that none of them covers.
func (in *Intake) add(skills []*facts.Skill, like Candidate) {
	plugins := map[*facts.Skill]*Candidate{}
	for _, skill := range skills {
		if skill.IsPlugin() {
			plugin := like
			plugin.Skill, plugins[skill] = skill, &plugin
			in.Candidates = append(in.Candidates, &plugin)
		}
	}
	for _, skill := range skills {
		if skill.IsPlugin() || skill.Unsearched() {
			continue
		}
		if i := slices.IndexFunc(skills, func(other *facts.Skill) bool { return isPluginOf(other, skill) }); i >= 0 {
			plugins[skills[i]].Members = append(plugins[skills[i]].Members, skill)
			continue
		}
		alone := like
		alone.Skill = skill
		in.Candidates = append(in.Candidates, &alone)
	}
}

// AddRequestFile takes the request in a file.
func (in *Intake) AddRequestFile(ctx context.Context, name string) (*Candidate, error) {
	content, err := safefs.ReadFile(name, request.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read the request %s: %w", name, safefs.Cause(err))
	}
	return in.addRequest(ctx, name, content)
}

func (in *Intake) addRequest(ctx context.Context, name string, content []byte) (*Candidate, error) {
	r, err := request.Read(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	atomicfile.Sweep(os.TempDir())
	dir, err := os.MkdirTemp("", atomicfile.TempPrefix)
	if err != nil {
		return nil, err
	}
	release := atomicfile.Hold(dir)
	in.closers = append(in.closers, func() error { defer release(); return os.RemoveAll(dir) })
	skills, err := r.Examine(ctx, in.Auditor, workdir.Real(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	in.Auditor.Recall(skills[0])
	c := &Candidate{Skill: skills[0], Members: skills[1:], From: name, Asked: []Asked{{r.By, r.Host, r.Reason}}, Hosts: []string{r.Host}}
	in.Candidates, in.folders = append(in.Candidates, c), append(in.folders, c.Skill.Path)
	return c, nil
}

// AddService takes the requests that wait in a fleet service. One that cannot be used does not hold up the others.
func (in *Intake) AddService(ctx context.Context, service *request.Service) error {
	ids, more, err := service.Waiting(ctx)
	for _, id := range ids {
		content, failure := service.File(ctx, id)
		if failure == nil {
			_, failure = in.addRequest(ctx, "request "+id, content)
		}
		err = errors.Join(err, failure)
	}
	if more {
		err = errors.Join(err, fmt.Errorf("%s has more requests than the %d taken; review again once these are answered", service.URL, len(ids)))
	}
	return err
}

func (in *Intake) fetch(ctx context.Context, source *gitsource.Source) (*gitsource.Tree, error) {
	tree, err := gitsource.Fetch(ctx, source)
	if err == nil {
		in.closers, in.folders = append(in.closers, tree.Close), append(in.folders, tree.Dir)
	}
	return tree, err
}

// AddRepository takes the plugins and skills of one commit.
func (in *Intake) AddRepository(ctx context.Context, source *gitsource.Source) error {
	tree, err := in.fetch(ctx, source)
	if err != nil {
		return err
	}
	skills, _, err := in.Auditor.Audit(ctx, tree.Dir)
	if errors.Is(err, audit.ErrNotFound) {
		return fmt.Errorf("%s holds no skill or plugin", source.Public())
	}
	for _, skill := range skills {
		path := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(skill.Path, tree.Dir)), "/")
		in.Auditor.AddReceipt(skill, lock.Receipt{Source: source.Public(), Ref: source.Ref, Commit: tree.Commit, PublishedOn: tree.PublishedOn, Path: path})
		in.Auditor.Recall(skill)
	}
	in.add(skills, Candidate{From: source.Public() + "#" + tree.Commit, repository: source})
	return err
}

// AddSighting takes what saved audits say of one content.
func (in *Intake) AddSighting(saved *facts.Skill, hosts []string) {
	skill := *saved
	// The approvals that count are the reviewer's, not those that the host had.
	skill.Pins = slices.DeleteFunc(slices.Clone(skill.Pins), isApproval)
	in.Auditor.Recall(&skill)
	in.Candidates = append(in.Candidates, &Candidate{Skill: &skill, Hosts: hosts, Unseen: true})
}

// AddBase takes a folder, a request or a repository that holds an approved version, only for its text.
func (in *Intake) AddBase(ctx context.Context, name string) error {
	if KindOfFile(name) == RequestFile {
		_, err := in.AddRequestFile(ctx, name)
		if err == nil {
			in.Candidates = in.Candidates[:len(in.Candidates)-1]
		}
		return err
	}
	source, err := gitsource.Parse(name, "")
	if err == nil && source != nil {
		_, err = in.fetch(ctx, source)
	} else if err == nil {
		_, err = os.Stat(name)
		in.folders = append(in.folders, name)
	}
	return err
}

// Recover looks for the text of the version that a candidate is compared with, if the store lacks it: in what has been taken
// in, among the versions that a harness still keeps, and in the repository that the reviewer named. It asks no other server.
func (in *Intake) Recover(ctx context.Context, c *Candidate, approvals []lock.Approval, store Store) {
	approval := lastApproved(c.Skill, approvals)
	if approval == nil || approval.Digest == c.Skill.Digest || len(approval.Files) == 0 || store.has(approval.Digest) {
		return
	}
	if repository, from := c.repository, approval.Origin; repository != nil && regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString(from.Commit) {
		source, _ := giturl.Source(repository.URL)
		if source == from.Source && !slices.ContainsFunc(in.folders, func(folder string) bool { return store.learn(approval, folder) }) {
			// Without it the changed files are shown whole.
			_, _ = in.fetch(ctx, &gitsource.Source{URL: repository.URL, Ref: from.Commit})
		}
	}
	folders := slices.Clone(in.folders)
	if versions := filepath.Dir(c.Skill.Path); c.From == "" && c.Skill.IsPlugin() && filepath.Base(versions) == c.Skill.Plugin.Name {
		folders = append(folders, versions)
	}
	for _, folder := range folders {
		if store.learn(approval, folder) {
			return
		}
	}
}
