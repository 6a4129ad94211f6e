package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func (s *Server) check(r *http.Request) (any, error) {
	var asked struct {
		Skill   string `json:"skill"`
		Harness string `json:"harness"`
	}
	if err := readBody(r, &asked); err != nil {
		return nil, err
	}
	if strings.TrimSpace(asked.Skill) == "" {
		return nil, refuse(http.StatusBadRequest, `"skill" must give an id or a path`)
	}
	if harness.CheckName(asked.Harness) != nil {
		return nil, notOneOf("harness", harness.Names())
	}
	ctx, cancel := context.WithTimeout(r.Context(), decisionTimeout)
	defer cancel()
	select {
	case s.checks <- struct{}{}:
		defer func() { <-s.checks }()
	case <-ctx.Done():
		return nil, refuse(http.StatusServiceUnavailable, "too many checks are under way; try again")
	}
	result, err := s.policy.Load().gate.Ask(ctx, policy.Query{Skill: asked.Skill, Harness: asked.Harness, InRoots: true})
	switch {
	case errors.Is(err, audit.ErrNotFound) && harness.NamesAPlace(asked.Skill):
		return nil, refuse(http.StatusForbidden, "%s: not a skill inside the roots that this server searches", asked.Skill)
	case errors.Is(err, audit.ErrNotFound):
		return nil, refuse(http.StatusNotFound, "%s: no such skill", asked.Skill)
	case err != nil:
		return nil, err
	}
	s.metrics.decided("/v1/check", &result.Decision)
	return result, nil
}

func (s *Server) decide(r *http.Request) (any, error) {
	// The body is a fact document, or a policy input that holds one.
	var body struct {
		facts.Skill
		Inner   *facts.Skill     `json:"skill"`
		Request decision.Request `json:"request"`
	}
	body.Request.Action = decision.ActionLoad
	// Only the untyped copy shows which keys were there.
	var document map[string]any
	if err := readBody(r, &body, &document); err != nil {
		return nil, err
	}
	input := decision.Input{Skill: &body.Skill, Request: body.Request}
	if body.Inner != nil {
		if body.Schema != "" {
			return nil, refuse(http.StatusBadRequest, `give a fact document at the top or under "skill", not both`)
		}
		input.Skill = body.Inner
		document, _ = document["skill"].(map[string]any)
	}
	if err := validate(input, document); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), decisionTimeout)
	defer cancel()
	answer, err := s.policy.Load().gate.Decide(ctx, input)
	if err != nil {
		return nil, err
	}
	s.metrics.decided("/v1/decide", &answer)
	return &answer, nil
}

var factKeys = sync.OnceValue(jsonutil.KeysOf[facts.Skill])

// validate tells the caller what is wrong with input that the router would only deny.
func validate(input decision.Input, document map[string]any) error {
	missing := factKeys().Missing(document)
	switch skill := input.Skill; {
	case skill.Schema != facts.Schema:
		return refuse(http.StatusBadRequest, `"schema" must be %q; send a document as "skillvisa facts" prints it`, facts.Schema)
	case len(missing) > 0:
		return refuse(http.StatusBadRequest, `the fact document lacks %q; send it whole, as "skillvisa facts" prints it`, missing[0])
	case skill.ID == "":
		return refuse(http.StatusBadRequest, `"id" cannot be empty`)
	case !slices.Contains(facts.Tiers(), skill.Tier):
		return notOneOf("tier", facts.Tiers())
	case !slices.Contains(decision.Actions(), input.Request.Action):
		return notOneOf("request.action", decision.Actions())
	}
	return nil
}

func notOneOf(key string, values []string) error {
	return refuse(http.StatusBadRequest, "%q must be one of %s", key, strings.Join(values, ", "))
}

// readBody decodes one JSON object into each target. An unknown key is an error, as a misspelt one would be dropped unjudged.
func readBody(r *http.Request, targets ...any) error {
	content, err := io.ReadAll(r.Body)
	if limit, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d bytes", limit.Limit)
	}
	if err != nil {
		return refuse(http.StatusBadRequest, "cannot read the body: %v", err)
	}
	content, _ = textfile.Decode(content)
	for _, into := range targets {
		decoder := json.NewDecoder(bytes.NewReader(content))
		decoder.DisallowUnknownFields()
		decoder.UseNumber()
		switch err := decoder.Decode(into); {
		case errors.Is(err, io.EOF):
			return refuse(http.StatusBadRequest, "the body must be a JSON object")
		case err != nil:
			return refuse(http.StatusBadRequest, "%v", textfile.JSONError("body", content, err))
		case len(bytes.TrimSpace(content[decoder.InputOffset():])) > 0:
			return refuse(http.StatusBadRequest, "the body must be one JSON object; send one request for each skill")
		}
	}
	return nil
}
