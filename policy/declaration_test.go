package policy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skillvisa/skillvisa/internal/collect/scan"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// The suggestion is made in Go and judged in Rego, so the two must agree on what needs declaring.
func TestSuggestedDeclarationSatisfiesTheRules(t *testing.T) {
	snippets, err := txtar.ParseFile(filepath.Join("..", "internal", "collect", "scan", "testdata", "snippets", "shell.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	snippets.Files = append(snippets.Files, txtar.File{Name: "exempt.sh", Data: []byte(
		`: </proc/stat </usr/x </etc/os-release <exempt.sh >/tmp/x "$CI$LANG$TZ$USER" >/dev/tcp/127.0.0.2/1 >"${0%/*}/state"`)})
	files := map[string]string{}
	for i, snippet := range snippets.Files {
		name, _, _ := strings.Cut(snippet.Name, ":")
		files[fmt.Sprintf("app/skills/s%d/%s", i, name)] = string(snippet.Data)
		files[fmt.Sprintf("app/skills/s%d/SKILL.md", i)] = skillText
	}
	top, options := machine(t, files)
	gate := open(t, options)
	before, err := gate.Audit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	gaps := map[string]int{}
	for _, result := range before.Results {
		lines := strings.Join(scan.SuggestDeclaration(result.Skill), "\n")
		gaps[result.Skill.ID] = strings.Count(lines, "# not covered")
		testkit.Write(t, top, map[string]string{"app/skills/" + result.Skill.ID + "/SKILL.md": "---\n" + lines + "\n" + skillText[4:]})
	}

	after, err := gate.Audit(t.Context())
	if err != nil || len(after.Results) <= len(snippets.Files) {
		t.Fatalf("audit of the declared skills: %+v, %v", after, err)
	}
	for _, result := range after.Results {
		found := 0
		for _, finding := range result.Decision.Findings {
			if strings.HasPrefix(finding.Rule, "capability.un") || finding.Rule == "manifest.invalid" {
				found++
			}
		}
		if found != gaps[result.Skill.ID] {
			t.Errorf("%v: the suggestion leaves %d gaps, and the rules find %+v", result.Skill.Observed, gaps[result.Skill.ID], result.Decision.Findings)
		}
	}
}
