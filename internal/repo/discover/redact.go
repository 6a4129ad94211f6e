package discover

import (
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
)

// WholeArguments are the arguments with their secrets, for starting the command.
func (c *Command) WholeArguments() []string {
	if c.whole != nil {
		return c.whole
	}
	return c.Arguments
}

// Redact blanks the secrets in all that is shown, judged or pinned of the command, and notes where they stood.
func (c *Command) Redact() {
	c.Secrets = []facts.Secret{}
	note := func(file string, line int, kinds []string) {
		for _, kind := range kinds {
			c.Secrets = appendNew(c.Secrets, facts.Secret{File: file, Line: line, Kind: kind})
		}
	}
	c.Evidence = slices.Clone(c.Evidence)
	for i, evidence := range c.Evidence {
		clean, kinds := redact.Find(redact.Command, evidence.Text)
		c.Evidence[i].Text = clean
		note(evidence.File, evidence.Line, kinds)
	}
	whole := c.WholeArguments()
	vector, kinds := redact.Arguments(append([]string{c.Executable}, whole...))
	if !slices.Equal(vector[1:], whole) {
		c.whole, c.Arguments = whole, vector[1:]
	}
	if len(c.Secrets) == 0 {
		note("", 0, kinds)
	}
	redactProblems(c.Problems)
}

func (s *Survey) redact() {
	redactProblems(s.Problems)
	for i := range s.Unconvertible {
		step := &s.Unconvertible[i]
		step.Text, _ = redact.Find(redact.Command, step.Text)
		step.Reason = redact.Text(step.Reason)
	}
}

func redactProblems(problems []facts.Problem) {
	for i := range problems {
		problems[i].Message = redact.Text(problems[i].Message)
	}
}
