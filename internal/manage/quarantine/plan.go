package quarantine

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// maxLinkDepth is how far below a root links to skills are sought.
const maxLinkDepth = 3

// Left is something revoked that stays where it is. The gate still denies it.
type Left struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	Why  string `json:"why"`
}

func revocation(result decision.Result) string {
	for _, finding := range result.Decision.Findings {
		if finding.Rule == "provenance.revoked" {
			return finding.Message
		}
	}
	return ""
}

// Plan says what to take away of all that policy found revoked. A plugin goes whole or not at all.
func Plan(machine *harness.Machine, results []decision.Result, now time.Time) (records []*Record, left []Left) {
	revoked := slices.DeleteFunc(slices.Clone(results), func(r decision.Result) bool { return revocation(r) == "" })
	slices.SortStableFunc(revoked, func(a, b decision.Result) int { return cmp.Compare(a.Skill.Path, b.Skill.Path) })
	links := linksIn(machine)
	var settled []string
	for _, result := range revoked {
		skill := result.Skill
		if slices.ContainsFunc(settled, func(outer string) bool { return workdir.Within(skill.Path, outer) }) {
			continue
		}
		settled = append(settled, skill.Path)
		why := whyLeft(machine, skill, results)
		record := &Record{ID: skill.ID, Digest: skill.Digest, Reason: revocation(result), At: now.UTC().Truncate(time.Second), Path: skill.Path, Moved: why == ""}
		for _, link := range links {
			if workdir.Within(workdir.Real(link.Path), skill.Path) && !workdir.Within(link.Path, skill.Path) && !isTracked(link.Path) {
				record.Links = append(record.Links, link)
			}
		}
		if record.Moved || record.Links != nil {
			records = append(records, record)
		}
		if why != "" {
			left = append(left, Left{skill.ID, skill.Path, why})
		}
	}
	return records, left
}

func whyLeft(machine *harness.Machine, skill *facts.Skill, results []decision.Result) string {
	switch {
	case isTracked(skill.Path):
		return "git may track it; remove it with git rm"
	case skill.IsSettings():
		return "it holds other settings too; take the entry out"
	case skill.Tier == facts.TierBundled || skill.Tier == facts.TierManaged:
		return "it is " + skill.Tier + "; whoever installed it must remove it"
	case workdir.Within(machine.Home, skill.Path) || workdir.Within(machine.Dir, skill.Path):
		return "it holds your home folder or your working folder"
	case slices.ContainsFunc(results, func(other decision.Result) bool {
		return other.Skill.IsPlugin() && other.Skill.Path == skill.Path && revocation(other) == ""
	}):
		return "a plugin that is not revoked shares its folder; switch it off with skillvisa enforce"
	}
	return ""
}

// isTracked errs towards true. A skill that is a clone itself is tracked by nothing around it.
func isTracked(path string) bool {
	repo := workdir.RepoOf(filepath.Dir(path))
	if repo == "" {
		return false
	}
	index, searchable := workdir.Index(repo)
	name := strings.ToLower(strings.TrimPrefix(filepath.ToSlash(path[len(repo):]), "/"))
	return !searchable || bytes.Contains(index, []byte(name+"/")) || bytes.Contains(index, []byte(name+"\x00"))
}

// linksIn lists the links in the roots of every harness. One in a folder that cannot be read is left to lead nowhere.
func linksIn(machine *harness.Machine) (links []Link) {
	seen := map[string]bool{}
	for _, root := range machine.Roots {
		if !root.Exists || root.Tier != facts.TierUser && root.Tier != facts.TierProject {
			continue
		}
		_ = filepath.WalkDir(root.Real, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && strings.Count(path[len(root.Real):], string(filepath.Separator)) >= maxLinkDepth {
				return fs.SkipDir
			}
			if target, err := os.Readlink(path); err == nil && !seen[path] {
				seen[path], links = true, append(links, Link{path, target})
			}
			return nil
		})
	}
	return links
}
