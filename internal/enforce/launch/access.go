package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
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

func sameAccess(a, b facts.Access) bool { return reflect.DeepEqual(a.Union(), b.Union()) }

func checkScopes(access *facts.Access, paths bool) error {
	for _, scope := range slices.Concat(access.Read, access.Write) {
		if scope != scopeProject && scope != scopeSkill && (!paths || !filepath.IsAbs(scope)) {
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
