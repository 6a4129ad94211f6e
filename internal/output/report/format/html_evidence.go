package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// evidenceItems bounds each of a skill's lists, so that one huge skill cannot swamp the page.
const evidenceItems = 100

// evidence is a skill, or one variant of it, as its row and the fold below it show it.
// Long lists are single texts: a line costs a browser far less than an element.
type evidence struct {
	*report.Skill
}

// fact is one labelled text.
type fact struct{ Label, Text string }

// Evidence presents a skill.
func (p *page) Evidence(skill *report.Skill) evidence { return evidence{skill} }

// Review says who vouches for the bytes.
func (e evidence) Review() string {
	var parts []string
	if signers := e.Signers(); len(signers) > 0 {
		parts = append(parts, "Signed by "+strings.Join(signers, ", "))
	}
	if approvers := e.Approvers(); len(approvers) > 0 {
		parts = append(parts, "Approved by "+strings.Join(approvers, ", "))
	}
	return strings.Join(parts, "; ")
}

// Objecting names the rules with findings on the worst copy.
func (e evidence) Objecting() string {
	rules := slices.Concat(e.Rules(report.Failed), e.Rules(report.Warned))
	for _, rule := range e.Rules(report.Waived) {
		rules = append(rules, rule+" (waived)")
	}
	return prose.Few(2, rules)
}

// Findings lists the worst findings, each remedy only once.
func (e evidence) Findings() []decision.Finding {
	findings := e.Copy.Findings()
	findings = findings[:min(len(findings), evidenceItems)]
	for i := len(findings) - 1; i > 0; i-- {
		if findings[i].Remedy == findings[i-1].Remedy {
			findings[i].Remedy = ""
		}
	}
	return findings
}

// OtherFindings counts those that Findings leaves out.
func (e evidence) OtherFindings() int { return max(0, len(e.Decision.Findings)-evidenceItems) }

// link is one copy in a shadowing chain.
type link struct {
	facts.Copy
	Self bool
}

// chain is the order in which some harnesses look for an id. The first copy is the one that loads.
type chain struct {
	Harnesses []string
	Links     []link
}

// Chains lists the shadowing chains. Harnesses that see the same copies share one.
func (e evidence) Chains() []chain {
	f := e.Facts
	var chains []chain
	var harnesses []string
	for _, other := range slices.Concat(f.Shadowing.ShadowedBy, f.Shadowing.Shadows) {
		if slices.Contains(harnesses, other.Harness) {
			continue
		}
		harnesses = append(harnesses, other.Harness)
		self := link{facts.Copy{Path: f.Path, Tier: f.Tier, Digest: f.Digest}, true}
		links := slices.Concat(linksIn(other.Harness, f.Shadowing.ShadowedBy), []link{self}, linksIn(other.Harness, f.Shadowing.Shadows))
		if at := slices.IndexFunc(chains, func(c chain) bool { return slices.Equal(c.Links, links) }); at >= 0 {
			chains[at].Harnesses = append(chains[at].Harnesses, other.Harness)
		} else {
			chains = append(chains, chain{[]string{other.Harness}, links})
		}
	}
	return chains
}

func linksIn(harness string, copies []facts.Copy) (links []link) {
	for _, other := range copies {
		if other.Harness == harness {
			links = append(links, link{Copy: facts.Copy{Path: other.Path, Tier: other.Tier, Digest: other.Digest}})
		}
	}
	return links
}

// Provenance lists the facts that depend on where the copy is.
func (e evidence) Provenance() []fact {
	f := e.Facts
	return present(
		fact{"Path", escape.Line(f.Path)},
		fact{"Source", escape.Line(e.Source())},
		fact{"Origin", lines(f.Origin.Records(), terminal.Origin)},
		fact{"Harnesses", strings.Join(e.Harnesses(), ", ")},
		fact{"Signatures", lines(f.Signatures, signatureText)},
		fact{"Pins", lines(f.Pins, pinText)},
		fact{"Problems", lines(f.Problems, func(p facts.Problem) string { return words(prose.Position(p.File, p.Line), p.Message) })},
		fact{"Other scanners", lines(f.Evidence, func(v facts.Evidence) string {
			return words(v.Tool, v.Rule, prose.Position(v.File, v.Line), v.Message)
		})},
		fact{"Not in the digest", prose.Few(10, f.Unpinned)},
	)
}

func signatureText(s facts.Signature) string {
	return words(s.File, s.Status, s.Reason, s.Signer, s.Identity, s.SourceRepository, s.SourceCommit,
		labelled("modified", s.Modified), labelled("missing", s.Missing), labelled("extra", s.Extra), labelled("not covered", s.Uncovered))
}

func pinText(pin facts.Pin) string {
	return words(pin.Source, pin.Status, pick(pin.By == "", pin.File, "by "+pin.By), pin.At, pin.Reason, pin.Detail)
}

// Content lists the facts that the digest fixes.
func (e evidence) Content() []fact {
	f := e.Facts
	var requirements, variables []string
	for _, requirement := range f.Manifest.Requirements {
		requirements = append(requirements, requirement.Spec)
	}
	for _, variable := range f.Manifest.EnvVars {
		variables = append(variables, variable.Name)
	}
	access := f.Declared.Access
	declared := words(labelled("read", access.Read), labelled("write", access.Write), labelled("net", access.Net), labelled("exec", access.Exec), labelled("env", access.Env))
	return present(
		fact{"Digest", f.Digest},
		fact{"Content digest", pick(f.ContentDigest == f.Digest, "", f.ContentDigest)},
		fact{"Manifest", words(f.Kind, pick(f.Manifest.Version == "", "", "version "+f.Manifest.Version), f.Manifest.License)},
		fact{"Requirements", prose.Few(evidenceItems, requirements)},
		fact{"Variables", prose.Few(evidenceItems, variables)},
		fact{"Tools", prose.Few(evidenceItems, f.Manifest.AllowedTools)},
		fact{"Declared access", cmp.Or(declared, pick(f.Declared.Present, "none", ""))},
	)
}

// Listings are the long lists, which stay folded.
func (e evidence) Listings() []fact {
	f := e.Facts
	var files []string
	for _, link := range f.Symlinks {
		files = append(files, fmt.Sprintf("%-12s  %s → %s", link.Kind, link.Path, link.Target))
	}
	for _, file := range f.Files {
		files = append(files, prose.ShortDigest(file.SHA256)+"  "+file.Path)
	}
	return present(
		fact{prose.Count(len(f.Observed), "observation") + " in code and text", lines(f.Observed, func(o facts.Observation) string {
			return fmt.Sprintf("%-13s %s  (%s)", o.Capability, o.Value, prose.Position(o.File, o.Line))
		})},
		fact{prose.Count(len(files), "file"), lines(files, func(file string) string { return file })},
	)
}

// Locations lists every copy, however many: it is what a search for a host finds.
func (e evidence) Locations() string {
	places := make([]string, len(e.Copies))
	for i, c := range e.Copies {
		places[i] = escape.Line(c.Audit.Host + "  " + c.Path)
	}
	return strings.Join(places, "\n")
}

func present(all ...fact) []fact {
	return slices.DeleteFunc(all, func(f fact) bool { return f.Text == "" })
}

func lines[T any](items []T, text func(T) string) string {
	var all []string
	for _, item := range items[:min(len(items), evidenceItems)] {
		all = append(all, escape.Line(text(item)))
	}
	if len(items) > evidenceItems {
		all = append(all, fmt.Sprintf("and %d more; the JSON report lists all", len(items)-evidenceItems))
	}
	return strings.Join(all, "\n")
}

func words(parts ...string) string {
	return escape.Line(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}

func labelled(label string, items []string) string {
	return pick(len(items) == 0, "", label+": "+prose.Few(10, items))
}
