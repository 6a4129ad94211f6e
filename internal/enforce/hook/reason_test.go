package hook

import (
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func TestPlaceThatWasNotSearchedIsNotCalledASkill(t *testing.T) {
	for code, want := range map[string]string{
		"unsearched": "skillvisa cannot tell which skill would load, so it refuses: /app is too large.",
		"limit":      DenialOpening + ` "app" at /app.`,
	} {
		skill := &facts.Skill{ID: "app", Path: "/app", Problems: []facts.Problem{{Code: code, Message: "is too large"}}}
		if got := denialReason(&decision.Result{Skill: skill}); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}
