package launch

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

// The two scopes.
const (
	scopeProject = "project"
	scopeSkill   = "skill"
)

func listsOf(access *facts.Access) []*[]string {
	return []*[]string{&access.Read, &access.Write, &access.Net, &access.Exec, &access.Env}
}

// Union joins access from several sources into sorted lists. A list that allows anything holds nothing else.
func Union(sources ...facts.Access) facts.Access {
	var union facts.Access
	for i, list := range listsOf(&union) {
		*list = []string{}
		for _, source := range sources {
			*list = append(*list, *listsOf(&source)[i]...)
		}
		slices.Sort(*list)
		if *list = slices.Compact(*list); slices.Contains(*list, sandbox.Any) {
			*list = []string{sandbox.Any}
		}
	}
	return union
}

func sameAccess(a, b facts.Access) bool {
	a, b = Union(a), Union(b)
	return slices.EqualFunc(listsOf(&a), listsOf(&b), func(x, y *[]string) bool { return slices.Equal(*x, *y) })
}

func checkScopes(access *facts.Access) error {
	for _, scope := range slices.Concat(access.Read, access.Write) {
		if scope != scopeProject && scope != scopeSkill {
			return fmt.Errorf("%q is not a scope; write project or skill, never a path", scope)
		}
	}
	return nil
}

// passVariables takes the granted variables from this process's environment.
func (p *Prepared) passVariables(skill *facts.Skill) ([]string, error) {
	var missing, pairs []string
	for _, variable := range skill.Manifest.EnvVars {
		if variable.Required && os.Getenv(variable.Name) == "" {
			missing = append(missing, variable.Name)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s requires variables that are not set: %s; export them and run it again", skill.ID, strings.Join(missing, ", "))
	}
	for _, name := range p.access.Env {
		switch value, set := os.LookupEnv(name); {
		case name == sandbox.Any:
			pairs = os.Environ()
		case set:
			pairs = append(pairs, name+"="+value)
		default:
			p.unset = append(p.unset, name)
		}
	}
	for _, pair := range pairs {
		_, value, _ := strings.Cut(pair, "=")
		p.values = append(p.values, value)
	}
	return pairs, nil
}
