package audit

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/lock"
)

type pinCollector struct{ check *pins.Check }

func preparePins(options *Options, machine *harness.Machine) (source, error) {
	records := pins.New(machine.Home, os.Getenv("XDG_STATE_HOME"), options.Approvals, harness.UserRoots(machine.Place)...)
	var roots []string
	for _, root := range machine.Roots {
		if root.Exists && !slices.Contains(roots, root.Real) {
			roots = append(roots, root.Real)
		}
	}
	return func(skill *facts.Skill) collector {
		if skill.Tier == facts.TierBundled && records.Foreign(skill.Root.Path, skill.Path) {
			skill.Tier = facts.TierExternal
		}
		return pinCollector{records.Start(skill.Path, linksTo(skill, roots)...)}
	}, nil
}

// linksTo finds the other places at which roots offer the skill, so that putting a link in
// the place of an installed skill does not shake off its receipt.
func linksTo(skill *facts.Skill, roots []string) []string {
	names := slices.Concat(skill.Aliases, []string{filepath.Base(skill.Path)})
	slices.Sort(names)
	var links []string
	for _, name := range slices.Compact(names) {
		for _, root := range roots {
			link := filepath.Join(root, name)
			if link != skill.Path && filepath.IsLocal(name) && workdir.Same(link, skill.Path) {
				links = append(links, link)
			}
		}
	}
	return links
}

func (c pinCollector) see(file lock.File, content []byte) { c.check.See(file, content) }

func (c pinCollector) finish(skill *facts.Skill, listing *lock.Listing) {
	skill.Pins = c.check.Finish(skill, listing)
}
