package format

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// object is a JSON object of the small part of SARIF that is written.
type object = map[string]any

func writeSARIF(out *bufio.Writer, inventory *report.Inventory) error {
	s := newJSONStream(out, true)
	s.object(func() {
		s.member("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json")
		s.member("version", "2.1.0")
		s.array("runs", func() { s.object(func() { sarifRun(s, inventory) }) })
	})
	return s.err
}

func sarifRun(s *jsonStream, inventory *report.Inventory) {
	tallies := inventory.Rules()
	slices.SortFunc(tallies, func(a, b *report.RuleTally) int { return cmp.Compare(a.ID, b.ID) })
	rules, index := []object{}, map[string]int{}
	for i, tally := range tallies {
		rules, index[tally.ID] = append(rules, sarifRule(tally)), i
	}
	s.member("tool", object{"driver": object{"name": "skillvisa", "version": inventory.Version, "rules": rules}})

	notifications := []object{}
	for _, failure := range inventory.Unreadable {
		notifications = append(notifications, object{"level": "error", "message": sarifMessage(failure.File + ": " + failure.Message)})
	}
	for _, notice := range inventory.Notices() {
		notifications = append(notifications, object{"level": "note", "message": sarifMessage(notice)})
	}
	s.member("invocations", []object{{
		"executionSuccessful": len(inventory.Unreadable) == 0, "startTimeUtc": inventory.Time.UTC().Format("2006-01-02T15:04:05Z"),
		"toolExecutionNotifications": notifications,
	}})
	s.member("properties", object{"policyDigest": inventory.Policy.Digest, "summary": inventory.Summary})
	s.array("results", func() {
		seen := fingerprints{}
		for _, skill := range inventory.Skills {
			for _, variant := range skill.Variants() {
				properties := object{"skill": variant.Facts.ID, "digest": variant.Facts.Digest, "tier": variant.Facts.Tier}
				if origin := variant.Facts.Origin; origin.Source != "" {
					properties["origin"] = origin.OriginRecord
				}
				if inventory.Merged {
					properties["hosts"] = variant.Hosts()
				}
				for _, finding := range variant.Findings() {
					result := sarifResult(variant.Copy, finding)
					result["ruleIndex"], result["properties"] = index[finding.Rule], properties
					// GitHub reads only the second key. Its own hash, of the line, would be the same for all findings about a whole skill.
					fingerprint := seen.next(variant.Copy, finding)
					result["partialFingerprints"] = object{"skillvisa/v1": fingerprint, "primaryLocationLineHash": fingerprint}
					s.element(result)
				}
			}
		}
	})
}

func sarifRule(rule *report.RuleTally) object {
	title := cmp.Or(rule.Title, rule.ID)
	description := cmp.Or(strings.TrimSpace(rule.Description), title)
	help := description
	if rule.Remedy != "" {
		help += "\n\nTo fix: " + rule.Remedy
	}
	tags := append([]string{"security"}, rule.Controls...)
	slices.Sort(tags)
	return object{
		"id": rule.ID, "shortDescription": object{"text": escape.Line(title)}, "fullDescription": object{"text": escape.Text(description)},
		"help":       object{"text": escape.Text(help)},
		"properties": object{"tags": slices.Compact(tags), "security-severity": securitySeverity(rule)},
	}
}

// securitySeverity is a score that GitHub shows as high, medium or low. It fails a pull request on high
// whatever the result's level, so the score follows the rule's worst finding, and only without one its level.
func securitySeverity(rule *report.RuleTally) string {
	const high, medium, low = "8.0", "5.0", "2.0"
	switch outcome := rule.Outcome(); {
	case outcome == report.Waived:
		return low
	case outcome == report.Warned:
		return medium
	case outcome == report.Failed, rule.Level == "deny", rule.Level == "default" && slices.Contains(rule.Gives, "deny"):
		return high
	}
	return medium
}

func sarifResult(c report.Copy, finding decision.Finding) object {
	text := c.Facts.ID + ": " + findingText(finding)
	if finding.Remedy != "" && !finding.Waived {
		text = strings.TrimSuffix(text, ".") + ". " + oneLine(finding.Remedy)
	}
	// A waived finding is a note, because some viewers ignore suppressions and would fail the build on it.
	level := [...]string{report.Failed: "error", report.Warned: "warning", report.Waived: "note"}[report.OutcomeOf(finding)]
	result := object{"ruleId": finding.Rule, "level": level, "message": sarifMessage(text), "suppressions": []object{}}
	if finding.Waived {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": escape.Line(waiverText(finding.Waiver))}}
	}
	location := object{"logicalLocations": []object{{"name": escape.Line(c.Facts.ID), "kind": "module"}}}
	if c.Facts.Path != "" {
		file, line := sarifPlace(c, finding)
		location["physicalLocation"] = object{"artifactLocation": sarifArtifact(c, file), "region": object{"startLine": line}}
	}
	result["locations"] = []object{location}
	return result
}

// sarifMessage escapes the two things that SARIF reads in plain text: links and placeholders.
func sarifMessage(text string) object {
	return object{"text": sarifEscapes.Replace(escape.Line(text))}
}

var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// sarifPlace is the finding's file and line or, for the skill as a whole, its manifest.
// GitHub cannot show a result on a link, so that moves to the manifest or another regular file.
func sarifPlace(c report.Copy, finding decision.Finding) (file string, line int) {
	onLink := func(name string) bool {
		return slices.ContainsFunc(c.Facts.Symlinks, func(link lock.Link) bool { return strings.HasPrefix(name+"/", link.Path+"/") })
	}
	manifest := c.Facts.Manifest.File
	switch file = cmp.Or(finding.File, manifest); {
	case !onLink(file):
		return file, max(finding.Line, 1)
	case manifest != "" && !onLink(manifest):
		return manifest, 1
	case len(c.Facts.Files) > 0:
		return c.Facts.Files[0].Path, 1
	}
	return "", 1
}

func sarifArtifact(c report.Copy, file string) object {
	if c.IsOneFile() {
		file = ""
	}
	if relative, inside := c.RelativePath(); inside {
		return object{"uri": (&url.URL{Path: path.Join(relative, file)}).String(), "uriBaseId": "%SRCROOT%"}
	}
	return object{"uri": (&url.URL{Scheme: "file", Path: path.Join("/", report.Slashes(c.Facts.Path), file)}).String()}
}

// fingerprints counts the findings that look alike, to keep them apart.
type fingerprints map[[sha256.Size]byte]int

var volatileText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`sha256:[0-9a-f]+|\b\d+\b`) })

// next identifies a finding across runs. It leaves out all that moves when a skill is edited or
// checked out elsewhere: lines, digests and counts. Paths in the project are relative already.
func (f fingerprints) next(c report.Copy, finding decision.Finding) string {
	message := volatileText().ReplaceAllString(finding.Message, "")
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{finding.Rule, c.Facts.ID, c.ShortPath(), finding.File, message}))
	f[sum]++
	return fmt.Sprintf("%x:%d", sum[:16], f[sum])
}
