// Package policy is the gate: it has Rego judge the facts about a skill, under this machine's layers of configuration.
//
// Start with Open, then Check a skill before loading it. An error is never an allow.
package policy

import (
	"context"
	"time"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Options add to the machine's layers, as the command's flags do. None of them takes a layer away.
type Options struct {
	// Dir is the working folder. Relative paths start from it.
	Dir string
	// Configs are more layers, and Policies more folders of rules.
	Configs  []string
	Policies []string
	// UserLayer names the user's layer, for a process whose environment is not the user's.
	UserLayer string
	// Roots give more folders a tier. Only Path and Tier count.
	Roots []audit.Root
	// Harness limits the search to one harness.
	Harness string
	// Evidence names SARIF files from other scanners.
	Evidence []string
	// Now defaults to time.Now.
	Now func() time.Time
	// Entrance names the caller in the decision log, such as "hook".
	Entrance string
	// Warn is told when a decision could not be logged. If it is nil, the standard logger is.
	Warn func(message string)
	// Progress, if set, is called as each skill has been read, from several goroutines.
	Progress func(done, total int)
}

// Gate decides. It holds the policy as it was when opened, and is safe for concurrent use.
type Gate struct {
	options Options
	config  *config.Config
	engine  *engine.Engine
	auditor *audit.Auditor
}

// Open reads the configuration and compiles the policy.
func Open(options Options) (*Gate, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	flags := config.Options{Dir: options.Dir, Configs: options.Configs, Policies: options.Policies, UserLayer: options.UserLayer}
	for _, root := range options.Roots {
		flags.Roots = append(flags.Roots, config.Root{Path: root.Path, Tier: root.Tier})
	}
	g := &Gate{options: options}
	var err error
	if g.config, err = config.Load(flags); err != nil {
		return nil, err
	}
	collecting := g.config.AuditOptions()
	collecting.Harness, collecting.Evidence, collecting.Now, collecting.Progress = options.Harness, options.Evidence, options.Now, options.Progress
	if g.auditor, err = audit.New(collecting); err != nil {
		return nil, err
	}
	program, err := engine.Load(g.config)
	if err != nil {
		return nil, err
	}
	if g.engine, err = program.Compile(false); err != nil {
		return nil, err
	}
	return g, nil
}

// Auditor collects facts with the gate's roots, signers and approvals.
func (g *Gate) Auditor() *audit.Auditor { return g.auditor }

// Policy describes the rules and settings in force.
func (g *Gate) Policy() decision.Policy { return g.engine.Program().Describe() }

// Notices are remarks on the configuration, such as settings that were ignored.
func (g *Gate) Notices() []string { return append([]string{}, g.engine.Program().Notices...) }

// Decide judges facts that the caller supplies. It reads no skill and records nothing.
func (g *Gate) Decide(ctx context.Context, input decision.Input) (decision.Decision, error) {
	input.Request = g.complete(input.Request)
	return g.engine.Decide(ctx, &input)
}

// Grants returns the access that configuration gives a skill beyond what it declares.
func (g *Gate) Grants(ctx context.Context, skill *facts.Skill) (facts.Access, error) {
	return g.engine.Granted(ctx, &decision.Input{Skill: skill, Request: g.complete(decision.Request{Action: decision.ActionRun})})
}

func (g *Gate) complete(request decision.Request) decision.Request {
	if request.Time.IsZero() {
		request.Time = g.options.Now()
	}
	request.Time = request.Time.UTC()
	if request.Harness == "" {
		request.Harness = g.options.Harness
	}
	return request
}
