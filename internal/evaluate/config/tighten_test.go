package config

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// takenFrom says which lower layers a setting counts in.
type takenFrom int

const (
	anyLayer        takenFrom = iota // it tightens
	unrestricted                     // it loosens something that the organisation left open
	outsideProjects                  // it is as unrestricted, but not even a trusted project may set it
	noLayer                          // it would undo what the organisation set
)

type keyCase struct {
	key          string
	takenFrom    takenFrom
	above, lower string
	// shows matches the outcome once the setting is taken. One that is ignored must leave the outcome as it was.
	shows string
}

func keyCases() []keyCase {
	const (
		signer = "signers: [{name: acme, key: key.pem}]"
		waiver = "waivers: [{skill: x, tier: user, owner: me, reason: r, expires: 2099-01-01, rule: "
	)
	cases := []keyCase{
		{"version", noLayer, "", "version: 1", ""},
		{"profile", anyLayer, "profile: baseline", "profile: strict", `"profile":"strict"`},
		{"profile", noLayer, "profile: strict", "profile: baseline", ""},
		{"mode", anyLayer, "mode: observe", "mode: enforce", `"mode":"enforce"`},
		{"mode", unrestricted, "", "mode: observe", `"mode":"observe"`},
		{"mode", noLayer, "mode: enforce", "mode: observe", ""},
		{"locked", noLayer, "", "locked: true", ""},
		{"locked", noLayer, "", "locked: false", ""},
		{"trusted_projects", unrestricted, "", "trusted_projects: [~/other]", `"OtherIsTrusted":true`},
		{"trusted_sources", unrestricted, "", "trusted_sources: [{source: a.test/*, ref: v*}]", `"source":"a.test/\*","ref":"v\*"`},
		{"trusted_sources", unrestricted, "", "trusted_sources: [~/other]", `"trusted_folders":\[[^]]*other"`},
		{"builtin_skills", unrestricted, "", "builtin_skills: [tidy]", `"builtin_skills":\["tidy"\]`},
		{"contact", unrestricted, "", "contact: desk", `"contact":"desk"`},
		{"contact", noLayer, "contact: desk", "contact: elsewhere", ""},
		{"revoked", anyLayer, "", "revoked: [{match: 'plugin:a@b', reason: Leaks}]", `"match":"plugin:a@b","reason":"Leaks"`},
		{"allowed_sources", anyLayer, "allowed_sources: [a.test/*]", "allowed_sources: [b.test/*]", `\["a.test/\*"\]},{[^}]*\["b.test/\*"\]`},
		{"rules", anyLayer, "rules: {a.plain: warn}", "rules: {a.plain: deny}", `"name":"plain","level":"deny"`},
		{"rules", anyLayer, "rules: {a.plain: off}", "rules: {a.plain: warn}", `"name":"plain","level":"warn"`},
		{"rules", anyLayer, "rules: {a.plain: {starts: 2099-01-01}}", "rules: {a.plain: {starts: 2030-01-01}}", `"starts":"2030-01-01"`},
		{"rules", unrestricted, "", "rules: {a.plain: warn}", `"name":"plain","level":"warn"`},
		{"rules", unrestricted, "", "rules: {a.plain: {starts: 2099-01-01}}", `"starts":"2099-01-01"`},
		{"rules", noLayer, "rules: {a.plain: deny}", "rules: {a.plain: warn}", ""},
		{"rules", noLayer, "rules: {a.plain: deny}", "rules: {a.plain: {starts: 2099-01-01}}", ""},
		{"rules", noLayer, "profile: strict", "rules: {a.plain: off}", ""},
		{"rules", noLayer, "", "rules: {a.final: off, a.own: off}", ""},
		{"rules", noLayer, "allowed_hosts: [a.test]", "rules: {a.hosts: off}", ""},
		{"waivers", unrestricted, "", waiver + "a.plain}]", `"rule":"a.plain"`},
		{"waivers", noLayer, "rules: {a.plain: deny}", waiver + "a.plain}]", ""},
		{"waivers", noLayer, "", waiver + "a.final}]", ""},
		{"waivers", noLayer, "", waiver + "a.own}]", ""},
		{"roots", unrestricted, "", "roots: [{path: x, tier: managed}]", `"tier":"managed"`},
		{"roots", unrestricted, "allowed_tiers: [managed]", "roots: [{path: x, tier: managed}]", `"tier":"user"`},
		{"revoked", anyLayer, "revoked: [signer:a]", "revoked: [signer:b]", `"revoked":\["signer:a","signer:b"\]`},
		{"revoked", noLayer, "revoked: [signer:a]", "revoked: []", ""},
		{"signers", unrestricted, "", signer, `"name":"acme"`},
		{"signers", noLayer, "signers: [{name: acme, key: key.pem, skills: [x]}]", signer, ""},
		{"required_signers", anyLayer, signer, signer + "\nrequired_signers: [{skill: x, signer: acme}]", `"skill":"x","signer":"acme"`},
		{"required_signers", noLayer, signer + "\nrequired_signers: [{skill: x, signer: acme}]", "required_signers: []", ""},
		{"policy_signers", noLayer, signer, "policy_signers: [acme]", ""},
		{"policy_url", noLayer, "", "policy_url: https://a.test/policy.tar.gz", ""},
		{"policy_token_file", noLayer, "", "policy_token_file: token", ""},
		{"policy_max_age_days", anyLayer, "policy_max_age_days: 30", "policy_max_age_days: 7", `"policy_max_age_days":7`},
		{"policy_max_age_days", noLayer, "policy_max_age_days: 7", "policy_max_age_days: 30", ""},
		{"fleet.url", outsideProjects, "", "fleet: {url: 'https://B.test/'}", `"url":"https://b.test"`},
		{"fleet.url", noLayer, "fleet: {url: 'https://a.test'}", "fleet: {url: 'https://b.test'}", ""},
		{"fleet.token_file", outsideProjects, "", "fleet: {token_file: b}", `"token_file":"~[^"]*b"`},
		{"fleet.token_file", noLayer, "fleet: {token_file: a}", "fleet: {token_file: b}", ""},
		{"grants", unrestricted, "", "grants: [{skill: x, tier: user, net: [a.test]}]", `"net":\["a.test"\]`},
		{"data", unrestricted, "", "data: {a: 2}", `"data":{"a":2}`},
		{"data", noLayer, "data: {a: 1}", "data: {a: 2}", ""},
		{"run.confine", anyLayer, "run: {confine: declared}", "run: {confine: all}", `"confine":"all"`},
		{"run.confine", unrestricted, "", "run: {confine: off}", `"confine":"off"`},
		{"run.confine", noLayer, "run: {confine: all}", "run: {confine: declared}", ""},
		{"run.minimum_level", anyLayer, "run: {minimum_level: basic}", "run: {minimum_level: full}", `"minimum_level":"full"`},
		{"run.minimum_level", noLayer, "run: {minimum_level: full}", "run: {minimum_level: basic}", ""},
		{"run.forbidden_gaps", anyLayer, "run: {forbidden_gaps: [loader]}", "run: {forbidden_gaps: [signals]}", `\["loader","signals"\]`},
		{"run.forbidden_gaps", noLayer, "run: {forbidden_gaps: [loader]}", "run: {forbidden_gaps: []}", ""},
		{"log.mode", anyLayer, "log: {mode: off}", "log: {mode: required}", `"mode":"required"`},
		{"log.mode", unrestricted, "", "log: {mode: off}", `"mode":"off"`},
		{"log.mode", noLayer, "log: {mode: required}", "log: {mode: off}", ""},
		{"commands.forbid", anyLayer, "commands: {forbid: [a]}", "commands: {forbid: [b]}", `"forbid":\["a","b"\]`},
		{"commands.forbid", noLayer, "commands: {forbid: [a]}", "commands: {forbid: []}", ""},
		{"commands.require_confinement", anyLayer, "", "commands: {require_confinement: true}", `"require_confinement":true`},
		{"commands.require_confinement", noLayer, "commands: {require_confinement: true}", "commands: {require_confinement: false}", ""},
		{"commands.env", unrestricted, "", "commands: {env: [B]}", `"env":\["B"\]`},
		{"commands.env", noLayer, "commands: {env: [A]}", "commands: {env: [B]}", ""},
	}
	for _, key := range []string{"unenforced", "flags"} {
		allow, deny := "run: {"+key+": allow}", "run: {"+key+": deny}"
		cases = append(cases,
			keyCase{"run." + key, anyLayer, allow, deny, `"` + key + `":"deny"`},
			keyCase{"run." + key, unrestricted, "", allow, `"` + key + `":"allow"`},
			keyCase{"run." + key, noLayer, deny, allow, ""})
	}
	for key, value := range map[string]string{"dir": "seven7", "max_megabytes": "7", "keep": "7"} {
		lower := "log: {" + key + ": " + value + "}"
		cases = append(cases,
			keyCase{"log." + key, unrestricted, "", lower, `"` + key + `":[^,]*7`},
			keyCase{"log." + key, noLayer, "log: {" + key + ": " + value + "0}", lower, ""})
	}
	// A skill must satisfy each layer's limits, so a lower list stands beside the higher one and cannot widen it.
	for _, field := range jsonutil.Fields(reflect.TypeFor[Limits]()) {
		key := field.Name
		if key == "allowed_sources" {
			continue
		}
		cases = append(cases, keyCase{key, anyLayer, key + ": [managed]", key + ": [user]", `"` + key + `":\["[^"]*managed"\]},{[^}]*"` + key + `":\["[^"]*user"\]`})
	}
	return cases
}

func TestEveryKeyHasACase(t *testing.T) {
	var check func(prefix string, of reflect.Type)
	check = func(prefix string, of reflect.Type) {
		for _, field := range jsonutil.Fields(of) {
			if key := prefix + field.Name; field.Type.Kind() == reflect.Struct {
				check(key+".", field.Type)
			} else if !slices.ContainsFunc(keyCases(), func(c keyCase) bool { return c.key == key }) {
				t.Errorf("keyCases does not say which lower layers may set %s", key)
			}
		}
	}
	check("", reflect.TypeFor[Settings]())
}

// lowerLayer is one way in which settings reach a machine below the organisation's.
type lowerLayer struct {
	name, dir  string
	restricted bool
	// organisation is what the organisation says besides a case's own setting.
	organisation         string
	pulled, tightensOnly bool
}

func TestLowerLayersOnlyTighten(t *testing.T) {
	const locked, trusting = "locked: true\n", "trusted_projects: [~/app]\n"
	for _, layer := range []lowerLayer{
		{name: "user", dir: "user"},
		{name: "user, locked", dir: "user", restricted: true, organisation: locked},
		{name: "--config", dir: "flag"},
		{name: "--config, locked", dir: "flag", restricted: true, organisation: locked},
		{name: "project", dir: "app/.skillvisa", restricted: true},
		{name: "trusted project", dir: "app/.skillvisa", organisation: trusting},
		{name: "trusted project, locked", dir: "app/.skillvisa", restricted: true, organisation: trusting + locked},
		{name: "user's bundle", dir: "user", pulled: true},
		{name: "user's bundle, locked", dir: "user", pulled: true, restricted: true, organisation: locked},
		{name: "project's bundle", dir: "app/.skillvisa", pulled: true, restricted: true},
		{name: "bundle of a restricted layer", dir: "user", pulled: true, tightensOnly: true, restricted: true},
	} {
		t.Run(layer.name, func(t *testing.T) {
			home := homeWithLayers(t)
			for _, c := range keyCases() {
				before, after := layer.outcome(t, home, c.above, ""), layer.outcome(t, home, c.above, c.lower)
				if c.takenFrom == noLayer || c.takenFrom != anyLayer && layer.restricted || c.takenFrom == outsideProjects && strings.HasPrefix(layer.dir, "app/") {
					if after != before {
						t.Errorf("%q under %q is not ignored:\n%s\nbecame\n%s", c.lower, c.above, before, after)
					}
				} else if shows := regexp.MustCompile(c.shows); shows.MatchString(before) || !shows.MatchString(after) {
					t.Errorf("%q under %q is not taken:\n%s\nbecame\n%s", c.lower, c.above, before, after)
				}
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func homeWithLayers(t *testing.T) string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	files := map[string]string{"app/.git/HEAD": "", "other/.git/HEAD": ""}
	for _, dir := range []string{"organisation", "user", "flag", "author", "app/.skillvisa"} {
		files[dir+"/key.pem"] = string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&key.PublicKey))}))
	}
	inHome := map[string]string{}
	for name, content := range files {
		inHome["home/"+name] = content
	}
	return filepath.Join(testkit.Machine(t, inHome), "home")
}

// outcome is all that the merged layers make policy do, as JSON.
func (l lowerLayer) outcome(t *testing.T, home, above, lower string) string {
	write := func(dir, name, text string) {
		if err := os.WriteFile(filepath.Join(home, dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("organisation", SettingsFile, l.organisation+above)
	if l.pulled {
		write("author", SettingsFile, lower)
		shipment := must(must(Load(Options{Dir: home, Alone: true, Configs: []string{"author"}})).Ship(1))
		for i := range shipment.Layers {
			shipment.Layers[i].TightensOnly = l.tightensOnly
		}
		write(l.dir, PulledFile, string(must(json.Marshal(shipment))))
	} else {
		write(l.dir, SettingsFile, lower)
	}
	c := must(Load(Options{Dir: filepath.Join(home, "app"), Organisation: "../organisation", UserLayer: "../user", Configs: []string{"../flag"}}))
	rule := func(name string) decision.Rule { return decision.Rule{ID: "a." + name} }
	document := must(c.Apply([]Definition{
		{Rule: rule("plain")}, {Rule: rule("final"), Final: true}, {Rule: rule("own"), Layer: c.Layers[0]},
		{Rule: rule("hosts"), Settings: []string{"allowed_hosts"}},
	}, "")).Document
	document.Shape = Shape{}
	c.Project = filepath.Join(home, "other")
	return strings.ReplaceAll(string(must(json.Marshal(map[string]any{
		"Document": document, "Roots": c.Roots, "Signers": c.Signers, "Log": c.Log, "Fleet": c.Fleet, "OtherIsTrusted": c.restriction(&Layer{Kind: Project}) == "",
	}))), home, "~")
}
