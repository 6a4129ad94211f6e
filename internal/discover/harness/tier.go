package harness

import (
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// rootOf returns the root that gives a real path its tier, or nil.
func (m *Machine) rootOf(resolved string) *Root { return m.forPlugins(m.bestRoot(resolved), resolved) }

func (m *Machine) bestRoot(resolved string) *Root {
	var best *Root
	for _, root := range m.Roots {
		if root.Exists && workdir.Within(resolved, root.Real) && !m.isOthersBundle(root) && (best == nil || outranks(root, best)) {
			best = root
		}
	}
	return best
}

// isOthersBundle is true for a bundled root that the harness asked about never searches. Variables place such
// roots, and a project's settings can set a hook's variables, so one must not make a linked skill reviewed.
func (m *Machine) isOthersBundle(root *Root) bool {
	return root.Tier == facts.TierBundled && root.Harness != "" && m.only.noBundledRoots
}

// outranks compares two roots that both hold a path. The innermost usually decides.
func outranks(a, b *Root) bool {
	aConfigured, bConfigured := a.Harness == "", b.Harness == ""
	switch {
	case a.demoted != b.demoted:
		return b.demoted
	case keepsTier(a, b) || keepsTier(b, a):
		return keepsTier(a, b)
	case aConfigured && bConfigured && a.Binding != b.Binding:
		return a.Binding
	case aConfigured && !bConfigured:
		// This is how a local marketplace is trusted, though each plugin in it is a root too.
		return b.Tier == facts.TierExternal || len(a.Real) >= len(b.Real)
	case bConfigured && !aConfigured:
		return !outranks(b, a)
	}
	return len(a.Real) > len(b.Real)
}

// keepsTier reports whether outer's tier holds inside another root. Hiding a bundled or managed skill is
// denied, so only the organisation may call one anything else, and no project overrules its distrust.
func keepsTier(outer, inner *Root) bool {
	switch {
	case inner.Binding || !workdir.Within(inner.Real, outer.Real):
		return false
	case outer.Binding:
		return outer.Tier == facts.TierExternal && inner.Tier == facts.TierProject
	}
	return outer.Harness != "" && isProvided(outer) && !isProvided(inner)
}

func isProvided(root *Root) bool {
	return root.Tier == facts.TierBundled || root.Tier == facts.TierManaged
}

// locate gives a skill its tier and root. via is the root in which it was met, if any.
func (m *Machine) locate(skill *Skill, via *Root, e *entry) {
	skill.Tier = facts.TierExternal
	skill.Root = facts.Root{Layout: "path", InProject: m.InProject(skill.Path)}
	root, depth := m.rootOf(skill.Path), e.depth()
	switch {
	case root != nil:
		skill.Tier = root.Tier
		// A variable can also put a root around the project.
		if root.movable && m.ProjectControls(skill.Path) {
			skill.Tier = facts.TierProject
		}
		depth = (&entry{rel: relative(skill.Path, root.Real)}).depth()
	case via == nil:
		return
	case skill.Root.InProject && (via.Tier == facts.TierProject || via.Tier == facts.TierUser):
		root, skill.Tier = via, via.Tier
	default:
		root = via
	}
	skill.root, skill.Root.Path, skill.Root.Source = root, root.Real, root.Source
	switch {
	case e.single:
		skill.Root.Layout = "file"
	case depth <= 1:
		skill.Root.Layout = "flat"
	case depth == 2 && !e.belowSkill:
		skill.Root.Layout = "registry"
	default:
		skill.Root.Layout = "nested"
	}
}
