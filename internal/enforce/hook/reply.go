package hook

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/harness/hookspec"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// refusal puts a denial to the user where policy and the harness allow that, and otherwise refuses.
// The model reads the reason for a tool call, so the remedy takes a way that only the user sees.
func refusal(spec *hookspec.Hook, asked hookspec.Request, end outcome) hookspec.Object {
	if end.denied.Decision.Ask && end.mayAsk && spec.Ask != nil {
		if reply := spec.Ask(asked.Event, question(end.results)); reply != nil {
			return joined(reply, tell(spec, remedy(end.denied), true))
		}
	}
	reason := denialReason(end.denied)
	if asked.Moment == hookspec.Prompt {
		return spec.Refuse(asked.Event, reason+" "+remedy(end.denied))
	}
	if denials := Denials(&end.denied.Decision); len(denials) == 1 && denials[0].Rule == "run.confine" {
		return spec.Refuse(asked.Event, reason+" "+remedies(denials)) // this remedy lifts nothing, and is the agent's to follow
	}
	told := tell(spec, reason+" "+remedy(end.denied), true)
	if told == nil {
		return spec.Refuse(asked.Event, reason+" Only the user may lift this, and can see how with: "+explanation(end.denied))
	}
	reply := spec.Refuse(asked.Event, reason+" Only the user may lift this, and has been told how.")
	for key := range told {
		delete(reply, key)
	}
	return joined(reply, told)
}

// admission is nil where silence admits and there is nothing to say.
func (h Hook) admission(spec *hookspec.Hook, asked hookspec.Request, end outcome) (reply hookspec.Object) {
	if end.hidden != nil {
		return spec.Hide(end.hidden)
	}
	if spec.Admit != nil {
		var skills []*facts.Skill
		for _, result := range end.results {
			skills = append(skills, result.Skill)
		}
		reply = spec.Admit(asked.Event, skills)
	}
	if end.rewrite != nil {
		reply = end.rewrite
	}
	if text := h.newWarnings(asked.Session, end.results); text != "" {
		return joined(reply, tell(spec, text, false))
	}
	return reply
}

// newWarnings words those that the user has not yet seen in this session. Without a session there is no telling, so it gives none.
func (h Hook) newWarnings(session string, results []*decision.Result) string {
	notes := h.notes(session)
	results = slices.DeleteFunc(slices.Clone(results), func(r *decision.Result) bool { return r.Decision.Verdict() != decision.Warn })
	if notes == "" || len(results) == 0 {
		return ""
	}
	var texts, keys []string
	seen := notes.read(noteWarned)
	for _, result := range results {
		text := warning(result)
		if key := fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))); !slices.Contains(seen, key) {
			texts, keys = append(texts, text), append(keys, key)
		}
	}
	// A warning that cannot be noted is better repeated than lost.
	_ = notes.add(noteWarned, keys...)
	return firstFew(texts)
}

func tell(spec *hookspec.Hook, text string, refused bool) hookspec.Object {
	if spec.Tell == nil {
		return nil
	}
	return spec.Tell(text, refused)
}

// joined adds fields to a reply. A text that both have is run together.
func joined(reply, fields hookspec.Object) hookspec.Object {
	if reply == nil {
		return fields
	}
	for key, value := range fields {
		if reply[key] != nil {
			value = strings.TrimSpace(fmt.Sprint(reply[key], " ", value))
		}
		reply[key] = value
	}
	return reply
}
