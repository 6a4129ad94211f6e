package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

const userLayer = "home/.config/skillvisa/"

func loadWith(t *testing.T, files map[string]string) (*Config, error) {
	t.Helper()
	return Load(Options{Dir: filepath.Join(testkit.Machine(t, files), "app")})
}

func TestEntriesAreReadAsPlainlyMeant(t *testing.T) {
	for written, want := range map[string]string{
		"forbidden_env: [AWS_*]":                              `"forbidden_env":["AWS_*"]`,
		"forbidden_env: ['AWS_*, GCP_*', 'A B;C']":            `"forbidden_env":["AWS_*","GCP_*","A","B","C"]`,
		"forbidden_env: [$A, '${B}', '%C%', D_.*, ^E$]":       `"forbidden_env":["A","B","C","D_*","E"]`,
		"forbidden_requirements: ['a, zope.*', b-.*]":         `"forbidden_requirements":["a","zope.*","b-*"]`,
		"commands: {forbid: ['curl,g++'], env: [$A]}":         `"forbid":["curl","g++"],"env":["A"]`,
		"allowed_hosts: ['.a.test, *.b.test.', '[::1]', '*']": `"allowed_hosts":["a.test","*.b.test","[::1]","*"]`,
		"allowed_hosts: []":                                   `"allowed_hosts":[]`,
		"allowed_programs: ['git, python3.*']":                `"allowed_programs":["git","python3.*"]`,
		"allowed_licenses: ['Apache License, Version 2.0']":   `"allowed_licenses":["Apache License, Version 2.0"]`,
		"roots: [{path: $HOME/x, tier: external}]":            `"path":"~/x"`,
		"trusted_projects: ['${HOME}/x', '/a/100%']":          `["~/x","/a/100%"]`,
		"trusted_sources: [$HOME/x]":                          `"source":"~/x"`,
		"revoked: ['skill:a/.*']":                             `"revoked":["skill:a/*"]`,
		"grants: [{skill: a/.*, tier: user}]":                 `"skill":"a/*"`,
		"required_signers: [{skill: 'a/*, b', signer: s}]":    `[{"skill":"a/*","signer":"s"},{"skill":"b","signer":"s"}]`,
	} {
		c, l := &Config{}, &Layer{}
		c.Home = t.TempDir()
		l.lines = must(decode("config.yaml", []byte(written), &l.Settings))
		err := c.readEntries(l)
		if got := string(must(json.Marshal(l.Settings))); err != nil || len(c.Notices) > 0 || !strings.Contains(got, want) {
			t.Errorf("%s gives %s, %v, %q; want %s", written, got, err, c.Notices, want)
		}
	}
}

func TestEntryThatCanNeverMatchIsNamed(t *testing.T) {
	for written, isError := range map[string]bool{
		`{"forbidden_env": ["(AWS|GCP)_*"]}`:                                     true,
		`{"revoked": ["plugin:a@shop, b@shop"]}`:                                 true,
		`{"forbidden_env": ["A=1"]}`:                                             true,
		`{"forbidden_env": ["“AWS_*”"]}`:                                         true,
		`{"forbidden_requirements": ["pycrypto<3"]}`:                             true,
		`{"commands": {"forbid": ["curl|wget"]}}`:                                true,
		`{"roots": [{"path": "$DOWNLOADS/x", "tier": "external"}]}`:              true,
		`{"roots": [{"path": "~/src/*", "tier": "external"}]}`:                   true,
		`{"roots": [{"path": "~me/x", "tier": "user"}]}`:                         false,
		`{"allowed_hosts": ["*,example.com"]}`:                                   false,
		`{"allowed_hosts": ["api.*.test"]}`:                                      false,
		`{"allowed_programs": ["/usr/bin/git"]}`:                                 false,
		`{"allowed_licenses": ["MIT, Apache-2.0"]}`:                              false,
		`{"allowed_licenses": ["MIT OR ISC"]}`:                                   false,
		`{"allowed_roots": ["%APPDATA%/x"]}`:                                     false,
		`{"trusted_projects": ["~/work/*"]}`:                                     false,
		`{"policy_signers": ["nobody"]}`:                                         false,
		`{"log": {"dir": "$XDG_STATE_HOME/x"}}`:                                  false,
		`{"grants": [{"skill": "a, b", "tier": "user"}]}`:                        false,
		`{"required_signers": [{"skill": "finance/", "signer": "unimportant"}]}`: true,
	} {
		c, err := loadWith(t, map[string]string{userLayer + SettingsFile: written})
		said := ""
		if err != nil {
			said = err.Error()
		} else {
			said = strings.Join(c.Notices, "\n")
		}
		if (err != nil) != isError || !strings.Contains(said, "config.yaml:1: ") || !strings.Contains(said, "can never match") {
			t.Errorf("%s: error %v, said %q", written, err, said)
		}
		pulled := `{"version": 1, "revision": 1, "layers": [{"tightens_only": true, "settings": ` + written + `}]}`
		if c, err = loadWith(t, map[string]string{userLayer + PulledFile: pulled}); err != nil || !strings.Contains(strings.Join(c.Notices, "\n"), "can never match") {
			t.Errorf("a pulled bundle with %s must open with a notice: %v", written, err)
		}
	}
}

func TestMisnamedPolicyIsNamed(t *testing.T) {
	const rule = "# A rule.\npackage rules.acme.x\n"
	for name, isError := range map[string]bool{
		"/config.yaml.txt": true, "/config.yml": true, "/Config.YML": true, "/config.yaml.yaml": true, ".yaml": true, "": true,
		"/x.rego": true, "/policy/acme/x.rego": true, "/policies/x.rego.txt": true, "/approval.json": false, "/trusted.json": false,
	} {
		path := strings.TrimSuffix(userLayer, "/") + name
		c, err := loadWith(t, map[string]string{path: rule})
		if (err != nil) != isError || isError && !strings.Contains(err.Error(), filepath.FromSlash(path)) || !isError && len(c.Notices) != 1 {
			t.Errorf("%s: %v", path, err)
		}
	}
	c, err := loadWith(t, map[string]string{userLayer + "config.yaml.bak": "x", userLayer + "config.json": "{}", userLayer + "policy/x.rego": "package main\n"})
	if err != nil || len(c.Notices) > 0 {
		t.Errorf("backups and other tools' files are not meant for the layer: %v", err)
	}
}

func TestDeadLinkAboveALayerIsAnError(t *testing.T) {
	top := testkit.Machine(t, nil)
	if err := os.Symlink(filepath.Join(top, "disk"), filepath.Join(top, "home", ".config")); err != nil {
		t.Skip(err)
	}
	options := Options{Dir: filepath.Join(top, "app")}
	if _, err := Load(options); err == nil || !strings.Contains(err.Error(), ".config is a link that leads nowhere") {
		t.Errorf("got %v", err)
	}
	if err := os.Mkdir(filepath.Join(top, "disk"), 0o755); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(options); err != nil {
		t.Error(err)
	}
}
