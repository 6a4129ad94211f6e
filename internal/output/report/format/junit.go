package format

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

type junitCase struct {
	XMLName xml.Name      `xml:"testcase"`
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes each skill a test case that fails if it is denied, and each unreadable audit an error.
func writeJUnit(out *bufio.Writer, inventory *report.Inventory) error {
	unreadable := len(inventory.Unreadable)
	counts := fmt.Sprintf(`name="skillvisa" tests="%d" failures="%d" errors="%d"`, inventory.Summary.Skills+unreadable, inventory.Summary.Denied, unreadable)
	fmt.Fprintf(out, "%s<testsuites %s>\n  <testsuite %[2]s skipped=\"0\" time=\"0\" timestamp=%q>\n", xml.Header, counts, inventory.Time.UTC().Format("2006-01-02T15:04:05"))
	encoder := xml.NewEncoder(out)
	encoder.Indent("    ", "  ")
	for _, skill := range inventory.Skills {
		if err := encoder.Encode(junitCaseFor(inventory, skill)); err != nil {
			return err
		}
	}
	for _, failure := range inventory.Unreadable {
		problem := &junitProblem{Message: escape.Line(failure.Message), Type: "unreadable"}
		if err := encoder.Encode(junitCase{Class: "skillvisa.audits", Name: escape.Line(failure.File), Error: problem}); err != nil {
			return err
		}
	}
	_, err := out.WriteString("\n  </testsuite>\n</testsuites>\n")
	return err
}

func junitCaseFor(inventory *report.Inventory, skill *report.Skill) junitCase {
	// CI systems follow a case by its name, and several skills can have one id.
	instance := pick(inventory.Fleet(), prose.ShortDigest(skill.Facts.Digest), skill.ShortPath())
	testCase := junitCase{Class: escape.Line("skillvisa." + skill.Facts.Tier), Name: escape.Line(skill.Facts.ID + " (" + instance + ")")}
	var lines []string
	for _, variant := range skill.Variants() {
		if inventory.Fleet() {
			lines = append(lines, escape.Line("on "+prose.Few(20, variant.Hosts())))
		}
		if origin := terminal.Origin(variant.Facts.Origin.OriginRecord); origin != "" {
			lines = append(lines, escape.Line("from "+origin))
		}
		for _, finding := range variant.Findings() {
			lines = append(lines, escape.Line(fmt.Sprintf("%s %s: %s", levelWord(finding), finding.Rule, findingText(finding))))
			if advice := cmp.Or(waiverText(finding.Waiver), finding.Remedy); advice != "" {
				lines = append(lines, "  "+escape.Line(oneLine(advice)))
			}
		}
	}
	text := strings.Join(lines, "\n")
	// Jenkins and GitLab attach the file that such a marker names.
	text = strings.ReplaceAll(text, "[[ATTACHMENT|", "[ [ATTACHMENT|")
	if skill.Decision.Allow {
		testCase.Output = text
	} else {
		testCase.Failure = &junitProblem{Message: escape.Line(skill.Objections()), Type: decision.Deny, Text: text}
	}
	return testCase
}
