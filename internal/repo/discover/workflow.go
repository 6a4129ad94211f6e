package discover

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/repo/repopath"
	"github.com/skillvisa/skillvisa/internal/repo/shelltext"
)

const (
	workflowFolder = ".github/workflows"
	// maxWorkflowLines bounds the run text of one workflow, which YAML aliases can repeat.
	maxWorkflowLines = 5000
)

var expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\$\{\{.*?\}\}`) })

type workflow struct {
	On            any
	workflowScope `yaml:",inline"`
	Jobs          map[string]struct {
		workflowScope `yaml:",inline"`
		Steps         []workflowStep
	}
}

// workflowScope is what a workflow or a job hands down to its steps.
type workflowScope struct {
	Env      any
	Defaults struct{ Run runSettings }
}

type runSettings struct {
	Shell            string
	WorkingDirectory string `yaml:"working-directory"`
}

type workflowStep struct {
	Run         yaml.Node
	Env         any
	runSettings `yaml:",inline"`
}

func (s *workflowStep) run() *yaml.Node {
	if s.Run.Kind == yaml.AliasNode {
		return s.Run.Alias
	}
	return &s.Run
}

func (w *workflow) lines() (count int) {
	for _, job := range w.Jobs {
		for _, step := range job.Steps {
			count += 1 + strings.Count(step.run().Value, "\n")
		}
	}
	return count
}

// names gives the keys of a mapping, or the strings of a list.
func names(value any) []string {
	if mapping, ok := value.(map[string]any); ok {
		return slices.Collect(maps.Keys(mapping))
	}
	return texts(value)
}

// readYAML decodes a file into value, or records why it cannot.
func (s *Survey) readYAML(file string, value any) (ok bool) {
	text, _ := s.text(file)
	err := yaml.Unmarshal([]byte(text), value)
	if err == nil {
		return true
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		message, _, _ = strings.Cut(typeErr.Errors[0], " into ")
	}
	line := 0
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	s.problem(file, line, "is not valid YAML of the expected form: "+message)
	return false
}

func (s *Survey) readWorkflows() {
	for _, file := range s.tree.glob(workflowFolder + "/*") {
		var flow workflow
		if !oneOf(path.Ext(file), ".yml .yaml") || !s.readYAML(file, &flow) {
			continue
		}
		if flow.lines() > maxWorkflowLines {
			s.problem(file, 0, fmt.Sprintf("has more than %d lines of steps", maxWorkflowLines))
			continue
		}
		from := Origin{"workflow", RankSynonym, "a workflow runs it", SourceWorkflow}
		if slices.Contains(names(flow.On), "pull_request") {
			from.Rank, from.Why = RankUsual, "a workflow runs it for pull requests"
		}
		for _, id := range slices.Sorted(maps.Keys(flow.Jobs)) {
			job := flow.Jobs[id]
			for _, step := range job.Steps {
				step.Shell = cmp.Or(step.Shell, job.Defaults.Run.Shell, flow.Defaults.Run.Shell, "bash")
				step.WorkingDirectory = cmp.Or(step.WorkingDirectory, job.Defaults.Run.WorkingDirectory, flow.Defaults.Run.WorkingDirectory, ".")
				variables := slices.Concat(names(flow.Env), names(job.Env), names(step.Env))
				s.readStep(from, facts.CommandEvidence{File: file, Name: "job " + id}, step, variables)
			}
		}
	}
	slices.SortStableFunc(s.Unconvertible, func(a, b Unconvertible) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

func (s *Survey) readStep(from Origin, evidence facts.CommandEvidence, step workflowStep, variables []string) {
	run := step.run()
	firstLine := run.Line
	if run.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		firstLine++
	}
	if strings.TrimSpace(run.Value) == "" {
		return
	}
	dir, calls, err := convertStep(step, run.Value)
	if err != nil {
		s.Unconvertible = append(s.Unconvertible, Unconvertible{
			evidence.File, firstLine, strings.TrimSpace(run.Value), err.Error(), capabilitiesIn(run.Value),
		})
		return
	}
	for _, call := range calls {
		capability := capabilityOf(call.Words)
		if capability == "" {
			continue
		}
		command := NewCommand(capability, s.Enclosing(dir), dir, call.Words)
		command.Environment, command.Source, command.Origin = CI, SourceWorkflow, from
		if at := slices.IndexFunc(s.Commands, func(known *Command) bool { return Compare(known, command) == 0 }); at >= 0 {
			command = s.Commands[at]
		} else {
			s.Commands = append(s.Commands, command)
		}
		if from.Rank < command.Origin.Rank {
			command.Origin = from
		}
		evidence.Line, evidence.Text = firstLine+call.Line-1, command.String()
		command.Evidence = appendNew(command.Evidence, evidence)
		command.Effects.Env = appendNew(command.Effects.Env, variables...)
		slices.Sort(command.Effects.Env)
	}
}

func convertStep(step workflowStep, text string) (dir string, calls []shelltext.Call, err error) {
	if strings.Contains(text+step.WorkingDirectory, "${{") {
		return "", nil, errors.New("uses substitution by the runner")
	}
	if shell, _, _ := strings.Cut(step.Shell, " "); !oneOf(shell, "bash sh") {
		return "", nil, errors.New("is written for " + shell)
	}
	if dir, err = repopath.Clean(step.WorkingDirectory); err != nil {
		return "", nil, fmt.Errorf("has an unusable working-directory: %w", err)
	}
	calls, err = shelltext.Vectors(text)
	return dir, calls, err
}

func capabilitiesIn(text string) []string {
	capabilities := []string{}
	for _, call := range shelltext.Calls(expression().ReplaceAllLiteralString(text, "$RUNNER")) {
		if capability := capabilityOf(call.Words); capability != "" {
			capabilities = appendNew(capabilities, capability)
		}
	}
	return capabilities
}
