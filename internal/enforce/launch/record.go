package launch

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// RecordSchema names this version of the record.
const RecordSchema = "skillvisa.run/v1"

// shortestSecret keeps values such as "1" and "true" from being blanked wherever they occur.
const shortestSecret = 6

// Record is the account of one run. A part that the run never came to is null.
type Record struct {
	Schema string    `json:"schema"`
	Time   time.Time `json:"time"`
	// Started tells a script's own exit code from a refusal, and Refusal says why there was one.
	Started bool   `json:"started"`
	Refusal string `json:"refusal"`
	// ExitCode is that of skillvisa.
	ExitCode int `json:"exit_code"`

	Skill    *RecordedSkill     `json:"skill"`
	Script   string             `json:"script"`
	Program  string             `json:"program"`
	Decision *decision.Decision `json:"decision"`
	Access   *facts.Access      `json:"access"`
	Timeout  time.Duration      `json:"timeout_ns"`
	Sandbox  *sandbox.Applied   `json:"sandbox"`

	RefusedHosts []proxy.Refusal `json:"refused_hosts"`
	Result       *process.Result `json:"result"`
}

// RecordedSkill identifies the bytes that were judged.
type RecordedSkill struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Tier   string `json:"tier"`
	Digest string `json:"digest"`
}

// NewRecord starts the record of a run that has not begun.
func NewRecord(now time.Time, timeout time.Duration) *Record {
	return &Record{Schema: RecordSchema, Time: now.UTC(), Timeout: timeout, RefusedHosts: []proxy.Refusal{}}
}

// Finish adds the outcome.
func (r *Record) Finish(p *Prepared, result process.Result) {
	result = p.Redact(result)
	r.Started, r.ExitCode, r.Result = true, result.ExitCode, &result
	p.mutex.Lock()
	defer p.mutex.Unlock()
	r.RefusedHosts = append(r.RefusedHosts, p.refused...)
}

// Redact blanks the values of granted variables in the captures, which outlive the run.
func (p *Prepared) Redact(result process.Result) process.Result {
	result.Stdout.Text, result.Stderr.Text = p.blank(result.Stdout.Text), p.blank(result.Stderr.Text)
	return result
}

func (p *Prepared) blank(text string) string {
	// The longest go first, in case one value starts with another.
	values := slices.SortedFunc(slices.Values(p.values), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret {
			// A host name is reported in lower case.
			pairs = append(pairs, value, "[redacted]", strings.ToLower(value), "[redacted]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
