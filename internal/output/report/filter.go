package report

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Filter keeps what matches one value of every list that has any.
type Filter struct {
	// Skills, Plugins and Hosts hold names or patterns.
	Skills  []string `json:"skills,omitempty"`
	Plugins []string `json:"plugins,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
	// Sources holds patterns of repositories or marketplaces, and Digests the starts of digests.
	Sources []string `json:"sources,omitempty"`
	Digests []string `json:"digests,omitempty"`
	sources []func(string) bool
}

// Prepare must come before any use. It refuses a value that nothing can match, which would look like a clean fleet.
func (f *Filter) Prepare() error {
	for _, source := range f.Sources {
		pattern, err := giturl.Pattern(source)
		if err != nil {
			return fmt.Errorf("--source %q: %w", source, err)
		}
		f.sources = append(f.sources, giturl.Matcher(strings.ToLower(pattern)))
	}
	for _, digest := range f.Digests {
		if !regexp.MustCompile(`^(?i)(sha256:)?[0-9a-f]{8,64}$`).MatchString(digest) {
			return fmt.Errorf("--digest %q is not a digest; give at least its first 8 digits", digest)
		}
	}
	for _, pattern := range slices.Concat(f.Skills, f.Plugins, f.Hosts) {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" || strings.Contains(pattern, ",") {
			return fmt.Errorf("%q is not a name or a pattern such as web-*; repeat the flag to give several", pattern)
		}
	}
	return nil
}

// String words the filter, as in "skill pdf; host web-*". It is empty for one that keeps all.
func (f Filter) String() string {
	var parts []string
	for i, values := range [][]string{f.Skills, f.Plugins, f.Sources, f.Digests, f.Hosts} {
		if len(values) > 0 {
			parts = append(parts, []string{"skill", "plugin", "source", "digest", "host"}[i]+" "+strings.Join(values, " or "))
		}
	}
	return strings.Join(parts, "; ")
}

func anyOf(wanted []string, match func(wanted, have string) bool, have ...string) bool {
	for _, one := range wanted {
		if slices.ContainsFunc(have, func(have string) bool { return have != "" && match(strings.ToLower(one), strings.ToLower(have)) }) {
			return true
		}
	}
	return len(wanted) == 0
}

func isNamed(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return matched || pattern == name
}

func (f Filter) keepsOrigin(origin *facts.Origin) bool {
	return len(f.Sources) == 0 || slices.ContainsFunc(f.sources, func(matches func(string) bool) bool {
		return slices.ContainsFunc(origin.Records(), func(record facts.OriginRecord) bool {
			return matches(strings.ToLower(record.Source)) || matches(strings.ToLower(record.Marketplace))
		})
	})
}

func startsDigest(start, digest string) bool {
	return strings.HasPrefix(digest, "sha256:"+strings.TrimPrefix(start, "sha256:"))
}

func (f Filter) keepsHost(host string) bool { return anyOf(f.Hosts, isNamed, host) }

func (f Filter) keeps(c Copy) bool {
	return f.keepsHost(c.Audit.Host) && f.keepsSkill(c.Facts, c.plugin)
}

func (f Filter) keepsSkill(skill *facts.Skill, plugin *facts.Plugin) bool {
	name, _, _ := strings.Cut(plugin.ID, "@")
	return anyOf(f.Skills, isNamed, skill.ID, path.Base(skill.ID[strings.LastIndex(skill.ID, ":")+1:])) && anyOf(f.Plugins, isNamed, plugin.ID, name) &&
		f.keepsOrigin(&skill.Origin) && anyOf(f.Digests, startsDigest, skill.Digest, skill.ContentDigest, plugin.Digest)
}

// Narrow drops what the Filter does not keep. The current policy stays that of the whole fleet.
// Each audit's scope names the filter, so that once saved it is not taken for the whole audit.
func (inv *Inventory) Narrow() {
	if inv.Filter.String() == "" {
		return
	}
	inv.Audits = slices.DeleteFunc(inv.Audits, func(audit *Audit) bool { return !inv.Filter.keepsHost(audit.Host) })
	ofSkills := inv.Filter
	ofSkills.Hosts = nil
	for _, audit := range inv.Audits {
		audit.Summary = decision.Summary{}
		if only := ofSkills.String(); only != "" {
			audit.Scope = append(slices.Clip(audit.Scope), "only "+only)
		}
	}
	var kept []Copy
	for _, skill := range inv.Skills {
		for _, c := range skill.Copies {
			if inv.Filter.keeps(c) {
				kept = append(kept, c)
				c.Audit.Summary.Add(c.Decision)
			}
		}
	}
	inv.collect([][]Copy{kept})
}
