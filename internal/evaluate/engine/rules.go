package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// define finds the rules. Anything that looks like one but would never be asked is an error.
func (p *Program) define() ([]config.Definition, error) {
	var definitions []config.Definition
	for _, m := range p.modules {
		verdict, err := m.firstVerdict()
		if err != nil {
			return nil, err
		}
		if id := m.ruleID(); verdict != nil && p.sources[id] == nil {
			p.sources[id] = verdict
			definitions = append(definitions, config.Definition{Rule: decision.Rule{ID: id}, Layer: m.layer})
		}
	}
	for _, m := range p.modules {
		id := m.ruleID()
		i := slices.IndexFunc(definitions, func(d config.Definition) bool { return d.ID == id })
		if i < 0 && m.pkg[0] == "rules" {
			return nil, fmt.Errorf("%s: %s is not a rule; a rule is a package rules.<group>.<name> that defines deny or warn, and helpers go in a package such as lib.acme",
				at(m.declaration()), m.parsed.Package)
		}
		if i < 0 {
			continue
		}
		definitions[i].Gives = slices.DeleteFunc([]string{decision.Deny, decision.Warn}, func(level string) bool {
			return !slices.Contains(definitions[i].Gives, level) && !m.defines(level)
		})
		for _, metadata := range m.metadata() {
			if err := describe(&definitions[i], metadata); err != nil {
				return nil, fmt.Errorf("%s: METADATA: %w", at(metadata.Location), err)
			}
		}
	}
	return definitions, nil
}

// firstVerdict returns where the module begins to define deny or warn, or nil if it does not.
func (m *module) firstVerdict() (first *ast.Location, err error) {
	if m.layer == nil {
		if m.ruleID() != "" {
			first = m.declaration()
		}
		return first, nil
	}
	for _, rule := range m.parsed.Rules {
		verdict, err := checkHead(rule, m.ruleID())
		if err != nil {
			return nil, err
		}
		if verdict && first == nil {
			first = rule.Location
		}
	}
	return first, nil
}

func (m *module) defines(name string) bool {
	if m.layer == nil {
		return strings.Contains(m.text, "\n"+name+" ")
	}
	return slices.ContainsFunc(m.parsed.Rules, func(rule *ast.Rule) bool { return rule.Head.Ref()[0].String() == name })
}

func (m *module) metadata() []*ast.Annotations {
	if m.layer == nil {
		return []*ast.Annotations{builtinMetadata(m.text)}
	}
	return m.parsed.Annotations
}

// checkHead reports whether a Rego rule is a deny or warn, in a place and form that the router reads.
func checkHead(rule *ast.Rule, id string) (verdict bool, err error) {
	ref := rule.Head.Ref()
	names := append([]string{ref[0].String()}, groundPath(ref)...)
	name := names[0]
	verdict = name == decision.Deny || name == decision.Warn
	isSet := rule.Head.RuleKind() == ast.MultiValue
	switch last := names[len(names)-1]; {
	case id == "" && (verdict || isSet && (last == decision.Deny || last == decision.Warn || last == "violation")):
		err = fmt.Errorf("%s is in %s, where it would never be asked; move it to a package rules.<group>.<name>", ref, rule.Module.Package)
	case verdict && (len(ref) > 1 || len(rule.Head.Args) > 0):
		err = fmt.Errorf("%s must be a set of messages; write: %s contains msg if { ... }", name, name)
	case id != "" && isSet && name == "violation":
		err = fmt.Errorf("%s would never be asked; name it deny or warn", name)
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", at(rule.Location), err)
	}
	return verdict, nil
}

// describe takes what METADATA says of a rule. The package's block comes first, and wins.
func describe(d *config.Definition, metadata *ast.Annotations) error {
	texts := func(key string) []string {
		values, ok := metadata.Custom[key].([]any)
		if !ok && metadata.Custom[key] != nil {
			values = []any{metadata.Custom[key]}
		}
		var texts []string
		for _, value := range values {
			if day, ok := value.(time.Time); ok {
				value = day.Format(time.DateOnly)
			}
			texts = append(texts, strings.TrimSpace(fmt.Sprint(value)))
		}
		return texts
	}
	d.Title = cmp.Or(d.Title, metadata.Title)
	d.Description = cmp.Or(d.Description, strings.TrimSpace(metadata.Description))
	d.Remedy = cmp.Or(d.Remedy, strings.Join(texts("remedy"), " "))
	d.Controls = append(d.Controls, texts("controls")...)
	if metadata.Scope != "package" {
		if metadata.Custom["starts"] != nil || metadata.Custom["actions"] != nil {
			return fmt.Errorf("starts and actions hold for all of %s; move this block above the package line", d.ID)
		}
		return nil
	}
	if d.Layer == nil {
		d.Settings, d.Final, d.Consent = texts("settings"), metadata.Custom["final"] == true, metadata.Custom["consent"] == true
	}
	d.Starts, d.Actions = strings.Join(texts("starts"), " "), texts("actions")
	if _, err := time.Parse(time.DateOnly, d.Starts); err != nil && d.Starts != "" {
		return fmt.Errorf("starts cannot be %q; write a date such as 2027-03-31", d.Starts)
	}
	for _, action := range d.Actions {
		if !slices.Contains([]string{decision.ActionAudit, decision.ActionLoad, decision.ActionInstall, decision.ActionRun}, action) {
			return fmt.Errorf("%q is not an action; choose from audit, load, install and run", action)
		}
	}
	return nil
}
