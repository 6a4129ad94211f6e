package policy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy"
)

func TestReferenceToNothingIsAnError(t *testing.T) {
	for condition, want := range map[string]string{
		`lib.reviewed`:                      "",
		`data.lib.acme.teams.search`:        "",
		`data.lib.acme.limits.size > 1`:     "",
		`data.lib[_].teams`:                 "",
		`data.config.data.optional`:         "",
		`data.rules.integrity.symlink.deny`: "",
		`{some lib in input.skill.manifest.requirements; lib.name == "x"}`: "",
		`{lib := input.skill; lib.id == "x"}`:                              "",
		`{every lib in input.skill.files {lib.size > 1}}`:                  "",
		`data.lib.acme.limits.depth > 1`:                                   "",
		`data.lib.acme.limits.sise > 1`:                                    "nothing defines data.lib.acme.limits.sise",
		`{some name in lib.trusted_signer; name == "x"}`:                   "nothing defines data.skillvisa.lib.trusted_signer",
		`lib.reviewd`:                        `x.rego:5: nothing defines data.skillvisa.lib.reviewd; did you mean "reviewed"`,
		`$"{lib.strct}" == "true"`:           "nothing defines data.skillvisa.lib.strct",
		`data.lib.acme.team`:                 "nothing defines data.lib.acme.team;",
		`data.lib.acne.teams`:                "nothing defines data.lib.acne;",
		`data.allowlist[input.skill.id]`:     "nothing defines data.allowlist;",
		`data.config.profil == "strict"`:     `nothing defines data.config.profil; did you mean "profile"`,
		`data.rules.integrity.symlink.denys`: "nothing defines data.rules.integrity.symlink.denys",
	} {
		top := testkit.Machine(t, map[string]string{
			"own/x.rego":      "package rules.acme.x\n\nimport data.skillvisa.lib\n\ndeny contains \"no\" if " + condition + "\n\nwarn contains \"so\" if lib.strict\n",
			"own/limits.rego": "package lib.acme.limits\n\ndepth := 2\n",
			"own/lib.rego":    "package lib.acme\n\nteams := {\"search\": true}\n\nlimits.size := 2\n",
		})
		_, err := policy.Open(policy.Options{Dir: filepath.Join(top, "app"), Policies: []string{filepath.Join(top, "own")}})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", condition, err, want)
		}
	}
}
