package policy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// candidates returns the facts of all that could load for a query. There is at least one.
//
// Harnesses bend names, so for a name with no folder the candidates are the skills with names like it. Unless
// a harness is loading the name, those can only refuse it: missing is then the error to give if they all pass.
func (g *Gate) candidates(ctx context.Context, query Query) (skills []*facts.Skill, missing, err error) {
	skills, err = g.resolve(ctx, query)
	if !errors.Is(err, audit.ErrNotFound) || !query.Loading && harness.NamesAPlace(query.Skill) {
		return skills, nil, err
	}
	builtin := harness.IsBuiltin(g.options.Harness, query.Skill)
	if query.Loading {
		skills = append(skills, unresolved(query.Skill, builtin))
	} else {
		missing = err
	}
	if !builtin {
		similar, err := g.resembling(ctx, query.Skill)
		if err != nil {
			return nil, nil, err
		}
		skills = append(skills, similar...)
	}
	if len(skills) == 0 {
		return nil, nil, missing
	}
	return skills, missing, nil
}

// resolve takes the query's text as a path, as an id, or as both where it could be either.
func (g *Gate) resolve(ctx context.Context, query Query) (skills []*facts.Skill, err error) {
	text := query.Skill
	_, statErr := os.Stat(g.config.Abs(text))
	asPath := !query.Loading && (statErr == nil || harness.NamesAPlace(text))
	switch {
	case asPath && query.InRoots:
		skills, err = g.auditor.ResolveInRoots(ctx, text, "")
	case asPath:
		skills, err = g.auditor.Resolve(ctx, text)
	}
	if asPath && (harness.NamesAPlace(text) || filepath.Base(text) != text || err != nil && !errors.Is(err, audit.ErrNotFound)) {
		return skills, err
	}
	named, err := g.auditor.ResolveID(ctx, text)
	// A harness loads no plugin by name, so a plugin's id must not pass for a skill's there.
	if !query.Loading && (errors.Is(err, audit.ErrNotFound) || err == nil && strings.Contains(text, "@")) {
		if plugins, missing := g.auditor.ResolvePlugin(ctx, text); missing == nil {
			named, err = append(named, plugins...), nil
		}
	}
	if err != nil && (len(skills) == 0 || !errors.Is(err, audit.ErrNotFound)) {
		return nil, err
	}
	for _, skill := range named {
		if !slices.ContainsFunc(skills, func(known *facts.Skill) bool { return known.Path == skill.Path }) {
			skills = append(skills, skill)
		}
	}
	if query.InRoots && !slices.ContainsFunc(skills, func(skill *facts.Skill) bool { return skill.Root.Path != "" || skill.Unsearched() }) {
		return nil, fmt.Errorf("%w in the roots for %q", audit.ErrNotFound, text)
	}
	return skills, nil
}

func (g *Gate) resembling(ctx context.Context, name string) (skills []*facts.Skill, err error) {
	machine, err := g.config.Machine(g.options.Harness)
	if err != nil {
		return nil, err
	}
	for _, path := range machine.In(g.options.running).Resembling(name) {
		found, err := g.auditor.Resolve(ctx, path)
		if err != nil {
			return nil, err
		}
		skills = append(skills, found...)
	}
	return skills, nil
}

// unresolved is the fact document of a name that has no folder.
func unresolved(name string, builtin bool) *facts.Skill {
	skill := &facts.Skill{
		Schema: facts.Schema, ID: name, Kind: "instructions", Tier: facts.TierExternal, Origin: facts.NoOrigin(),
		Problems: []facts.Problem{{Code: "unresolved", Message: "no folder was found for this name"}},
	}
	if builtin {
		skill.Tier = facts.TierBundled
	}
	jsonutil.Fill(skill)
	return skill
}
