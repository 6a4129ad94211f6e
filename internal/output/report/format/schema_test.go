package format

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
	"github.com/skillvisa/skillvisa/lock"
)

// validate checks a format against the first of some schema files, given with the addresses by
// which they refer to each other. The compiler has no loader, so it fetches nothing.
func validate(t *testing.T, name string, schemas ...[2]string) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	for _, schema := range schemas {
		text, err := os.ReadFile(schema[1])
		must(t, err)
		must(t, compiler.AddResource(schema[0], decode[any](t, string(text))))
	}
	schema, err := compiler.Compile(schemas[0][0])
	must(t, err)

	inventories := hostileInventories(t)
	inventories["sample"], inventories["hosts"] = sample(), fleet(t, 2)
	inventories["empty"], inventories["unread"] = report.FromAudit(reporttest.Audit("a", "p")), mergeTexts(t, "{")
	inventories["bare"] = mergeTexts(t, `{"skill": {}, "decision": {"findings": [{}]}}`)
	for kind, inventory := range inventories {
		if err := schema.Validate(decode[any](t, render(t, name, inventory))); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
	if schema.Validate(map[string]any{"version": true}) == nil {
		t.Error("the schema accepts anything")
	}
}

func TestSARIFMatchesItsSchema(t *testing.T) {
	validate(t, "sarif", [2]string{"sarif.json", testkit.Vectors(t, "..", "schemas", "sarif-schema-2.1.0.json")})
}

func TestCycloneDXMatchesItsSchema(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go, to find the schema in its module")
	}
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	must(t, err)
	schema := func(name, file string) [2]string {
		return [2]string{"http://cyclonedx.org/schema/" + name, filepath.Join(strings.TrimSpace(string(module)), "schema", file)}
	}
	validate(t, "cyclonedx", schema("bom-1.6.schema.json", "bom-1.6.schema.json"),
		schema("spdx.schema.json", "spdx.schema.json"), schema("jsf-0.82.schema.json", "jsf-0.82.schemax.json"))
}

func TestCycloneDXListsFilesSignersAndRequirements(t *testing.T) {
	var bom cdx.BOM
	must(t, cdx.NewBOMDecoder(strings.NewReader(render(t, "cyclonedx", sample())), cdx.BOMFileFormatJSON).Decode(&bom))
	components := *bom.Components
	want(t, "components", len(components), 6)
	charts := components[0]
	want(t, "skill", []string{charts.Name, charts.Publisher, "sha256:" + (*charts.Hashes)[0].Value}, []string{"charts", "platform", reporttest.Digest("charts")})
	want(t, "file", "sha256:"+(*(*charts.Components)[1].Hashes)[0].Value, reporttest.Digest("chartsSKILL.md"))
	want(t, "packages", []string{components[4].PackageURL, components[5].PackageURL}, []string{"pkg:pypi/requests@2.32.0", "pkg:pypi/web3"})
	want(t, "dependencies", *(*bom.Dependencies)[0].Dependencies, []string{components[4].BOMRef, components[5].BOMRef})
}

type sarifLog struct {
	Runs []struct {
		Tool struct {
			Driver struct {
				Rules []struct {
					ID         string
					Help       struct{ Text string }
					Properties map[string]any
				}
			}
		}
		Results []struct {
			RuleID, Level string
			RuleIndex     int
			Message       struct{ Text string }
			Locations     []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI, URIBaseID string }
					Region           struct{ StartLine int }
				}
			}
			Suppressions        []struct{ Justification string }
			PartialFingerprints map[string]string
		}
	}
}

func TestSARIFLocatesFindingsAndSuppressesWaivedOnes(t *testing.T) {
	audit := reporttest.Sample("laptop")
	audit.Results[3].Skill.Path += " #2"
	run := decode[sarifLog](t, render(t, "sarif", report.FromAudit(audit))).Runs[0]
	var got []string
	for _, result := range run.Results {
		got = append(got, fmt.Sprint(result.Level, result.Locations[0].PhysicalLocation, result.Suppressions))
		rule := run.Tool.Driver.Rules[result.RuleIndex]
		want(t, "rule", rule.ID, result.RuleID)
		wantText(t, rule.Help.Text, "To fix: Review")
		want(t, "severity", rule.Properties["security-severity"], map[string]any{"error": "8.0", "warning": "5.0", "note": "2.0"}[result.Level])
	}
	want(t, "results", got, []string{
		"error{{file:///opt/vendor/scraper/SKILL.md } {1}} []",
		"warning{{skills/notes/SKILL.md %SRCROOT%} {2}} []",
		"note{{skills/wallet%20%232/SKILL.md %SRCROOT%} {1}} [{Waived by appsec until 2026-12-11: Patched fork}]",
	})
}

func TestSARIFFingerprintsSurviveEditsAndOtherCheckouts(t *testing.T) {
	prints := func(project, content, host string, line int) (all []string) {
		finding := reporttest.Finding("warn", "a.b", fmt.Sprintf("%s/x at %s reaches %s on line %d", project, reporttest.Digest(content), host, line))
		finding.File, finding.Line = "run.py", line
		audit := reporttest.Audit(project, content, reporttest.Result("pdf", content, finding, finding))
		audit.Project, audit.Results[0].Skill.Path = project, project+"/skills/pdf"
		for _, result := range decode[sarifLog](t, render(t, "sarif", report.FromAudit(audit))).Runs[0].Results {
			all = append(all, result.PartialFingerprints["skillvisa/v1"])
			want(t, "the key that GitHub reads", result.PartialFingerprints["primaryLocationLineHash"], all[len(all)-1])
		}
		return all
	}
	first := prints("/ci/1", "v1", "a.example", 3)
	want(t, "after an edit elsewhere", prints("/builds/x", "v2", "a.example", 40), first)
	want(t, "twins differ", first[0] != first[1], true)
	want(t, "another finding differs", prints("/ci/1", "v1", "b.example", 3)[0] != first[0], true)
}

func TestSARIFPutsNoResultOnALink(t *testing.T) {
	for links, expected := range map[string]string{"other": "lib/run.py 7", "lib/run.py": "SKILL.md 1", "lib": "SKILL.md 1", "lib SKILL.md": "notes.md 1"} {
		finding := reporttest.Finding("deny", "a.b", "is wrong")
		finding.File, finding.Line = "lib/run.py", 7
		audit := reporttest.Audit("laptop", "v1", reporttest.Result("pdf", "v1", finding))
		skill := audit.Results[0].Skill
		skill.Files = []lock.File{{Path: "notes.md"}}
		for link := range strings.FieldsSeq(links) {
			skill.Symlinks = append(skill.Symlinks, lock.Link{Path: link, Kind: "symlink"})
		}
		audit.Results[0].Skill = skill
		result := decode[sarifLog](t, render(t, "sarif", report.FromAudit(audit))).Runs[0].Results[0]
		place := result.Locations[0].PhysicalLocation
		_, file, _ := strings.Cut(place.ArtifactLocation.URI, "/pdf/")
		want(t, links, fmt.Sprint(file, " ", place.Region.StartLine), expected)
		wantText(t, result.Message.Text, "lib/run.py")
	}
}
