package sarif

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The parts of SARIF 2.1.0 that say what was found, and where.
type sarifLog struct {
	Version string
	Runs    []sarifRun
}

type sarifRun struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Invocations        []struct{ ExecutionSuccessful *bool }
	OriginalURIBaseIDs map[string]artifactLocation
	Artifacts          []struct{ Location artifactLocation }
	Results            []result
}

type component struct {
	Name  string
	Rules []rule
}

type rule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	MessageStrings       map[string]struct{ Text string }
}

type result struct {
	RuleID    string
	RuleIndex *int
	Rule      struct {
		ID    string
		Index *int
	}
	Kind, Level, BaselineState string
	Message                    struct {
		Text, Markdown, ID string
		Arguments          []string
	}
	AnalysisTarget *artifactLocation
	Locations      []location
	Suppressions   []struct{ Status string }
}

type location struct {
	PhysicalLocation struct {
		ArtifactLocation artifactLocation
		Region           struct{ StartLine int }
	}
}

type artifactLocation struct {
	URI, URIBaseID string
	Index          *int
}

// failed is true if the tool says that it did not finish, or gives no list of results, which means the same.
func (r *sarifRun) failed() bool {
	for _, invocation := range r.Invocations {
		if invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful {
			return true
		}
	}
	return r.Results == nil
}

func (r *sarifRun) rulesByID() map[string]rule {
	rules := map[string]rule{}
	for _, component := range slices.Concat(r.Tool.Extensions, []component{r.Tool.Driver}) {
		for _, rule := range component.Rules {
			rules[rule.ID] = rule
		}
	}
	return rules
}

func (r *sarifRun) ruleID(found result) string {
	id := cmp.Or(found.RuleID, found.Rule.ID)
	if index := cmp.Or(found.RuleIndex, found.Rule.Index); id == "" && index != nil && *index >= 0 && *index < len(r.Tool.Driver.Rules) {
		return r.Tool.Driver.Rules[*index].ID
	}
	return id
}

// isFinding is false of checks that passed, and of findings that have gone since a baseline.
func (r result) isFinding() bool {
	return r.Kind != "pass" && r.Kind != "notApplicable" && r.BaselineState != "absent"
}

func (r result) level(rule rule) string {
	if r.Level == "" && r.Kind != "" && r.Kind != "fail" {
		return "none"
	}
	return strings.ToLower(cmp.Or(r.Level, rule.DefaultConfiguration.Level, "warning"))
}

func (r result) message(rule rule) string {
	text := shorten(cmp.Or(r.Message.Text, r.Message.Markdown, rule.MessageStrings[r.Message.ID].Text))
	var pairs []string
	for i, argument := range r.Message.Arguments {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", shorten(argument))
	}
	if pairs == nil {
		return text
	}
	return shorten(strings.NewReplacer(pairs...).Replace(text))
}

func (r result) suppressed() bool {
	return slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" })
}

func (r result) locations() []location {
	if len(r.Locations) > 0 {
		return r.Locations
	}
	var whole location
	if r.AnalysisTarget != nil {
		whole.PhysicalLocation.ArtifactLocation = *r.AnalysisTarget
	}
	return []location{whole}
}

// maxBases ends a loop of base ids.
const maxBases = 16

// path turns a location into a path, which is relative if the log does not say where it starts.
func (r *sarifRun) path(at artifactLocation) string {
	if at.URI == "" && at.Index != nil && *at.Index >= 0 && *at.Index < len(r.Artifacts) {
		at = r.Artifacts[*at.Index].Location
	}
	name := uriPath(at.URI)
	for range maxBases {
		base, ok := r.OriginalURIBaseIDs[at.URIBaseID]
		if !ok || filepath.IsAbs(name) {
			break
		}
		name, at = filepath.Join(uriPath(base.URI), name), base
	}
	return name
}

// uriPath also takes the plain paths that many tools write in place of a URI.
func uriPath(uri string) string {
	name := uri
	if rest, ok := strings.CutPrefix(uri, "file:"); ok {
		name = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	if len(name) > 2 && name[0] == '/' && filepath.VolumeName(name[1:]) != "" {
		name = name[1:] // /C:/...
	}
	return filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
}
