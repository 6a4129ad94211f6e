package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/lock"
)

// testPrefix marks what only a skill's tests do, so that the same in its main code still counts as gained.
const testPrefix = "test:"

// Access is one thing that a skill may do, or does.
type Access struct {
	// Kind is declared or observed.
	Kind       string `json:"kind"`
	Capability string `json:"capability"`
	Value      string `json:"value"`
	// File and Line give the first place where gained access is observed.
	File string `json:"file"`
	Line int    `json:"line"`
}

func declared(skill *facts.Skill) map[string][]string {
	access := skill.Declared.Access
	return tidy(map[string][]string{
		"read": access.Read, "write": access.Write, "net": access.Net, "exec": access.Exec, "env": access.Env,
		"tools": skill.Manifest.AllowedTools,
	})
}

func observed(skill *facts.Skill) map[string][]string {
	values := map[string][]string{}
	for _, observation := range skill.Observed {
		values[key(observation)] = append(values[key(observation)], observation.Value)
	}
	return tidy(values)
}

func key(observation facts.Observation) string {
	if observation.Test {
		return testPrefix + observation.Capability
	}
	return observation.Capability
}

func tidy(all map[string][]string) map[string][]string {
	for capability, values := range all {
		if all[capability] = slices.Compact(slices.Sorted(slices.Values(values))); len(values) == 0 {
			delete(all, capability)
		}
	}
	return all
}

// compareAccess lists what the skill has that the approval lacks, and the reverse.
func compareAccess(approval *lock.Approval, skill *facts.Skill) (gained, lost []Access) {
	declaredNow, observedNow := declared(skill), observed(skill)
	gained = append(beyond("declared", declaredNow, approval.Declared), beyond("observed", observedNow, approval.Observed)...)
	lost = append(beyond("declared", approval.Declared, declaredNow), beyond("observed", approval.Observed, observedNow)...)
	for i, access := range gained {
		first := slices.IndexFunc(skill.Observed, func(observation facts.Observation) bool {
			return key(observation) == access.Capability && observation.Value == access.Value
		})
		if access.Kind == "observed" && first >= 0 {
			gained[i].File, gained[i].Line = skill.Observed[first].File, skill.Observed[first].Line
		}
	}
	return gained, lost
}

func beyond(kind string, have, base map[string][]string) []Access {
	extra := []Access{}
	for _, capability := range slices.Sorted(maps.Keys(have)) {
		for _, value := range have[capability] {
			covers := func(old string) bool {
				// An observed * is a value that the source does not show. It vouches for no other.
				wider := old == "*" || capability == "net" && strings.HasSuffix(value, "."+old)
				return old == value || kind == "declared" && wider
			}
			if !slices.ContainsFunc(base[capability], covers) {
				extra = append(extra, Access{Kind: kind, Capability: capability, Value: value})
			}
		}
	}
	return extra
}
