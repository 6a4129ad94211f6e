package discover

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// taskRunners are the programs that run the tasks in a table of pyproject.toml.
var taskRunners = []struct{ invocation, table, distribution string }{
	{"poe", "tool.poe.tasks", "poethepoet"},
	{"task", "tool.taskipy.tasks", "taskipy"},
	{"pdm run", "tool.pdm.scripts", ""},
	{"hatch run", "tool.hatch.envs.default.scripts", ""},
}

func (p *pythonProject) offerTasks() {
	for _, runner := range taskRunners {
		for _, name := range p.keys(runner.table) {
			capability, rank, known := byName(name)
			if !known {
				continue
			}
			vector := append(strings.Fields(runner.invocation), name)
			if runner.distribution != "" && p.manager != "pip" {
				vector = append(p.runner(p.dependencyList(runner.distribution)), vector...)
			}
			p.survey.offer(Origin{"python", rank, "pyproject.toml has a task named " + name, SourceTask}, p.dir, capability, vector)
		}
	}
}

// followTask pins the task that words name, and reports whether there is one.
func (t *tracer) followTask(dir string, words []string) bool {
	manifest := t.survey.pythons[dir]
	for _, runner := range taskRunners {
		prefix := strings.Fields(runner.invocation)
		if manifest != nil && len(words) > len(prefix) && slices.Equal(words[:len(prefix)], prefix) &&
			t.task(manifest, runner.table, words[len(prefix)]) {
			return true
		}
	}
	return false
}

func (t *tracer) task(manifest *tomlFile, table, name string) bool {
	value := manifest.table(table)[name]
	if value == nil {
		return false
	}
	if !t.enter("task", manifest.file, table, name) {
		return true
	}
	text, isText := value.(string)
	if !isText {
		encoded, _ := json.Marshal(value) // Only a float that is not a number fails, and it starts nothing.
		text = string(encoded)
	}
	evidence := manifest.evidence(table+"."+name, text)
	t.pin(evidence)
	t.task(manifest, table, "pre_"+name)
	for _, step := range taskSteps(value) {
		// A step is shell text or the name of another task.
		if first, _, _ := strings.Cut(step, " "); first == name || !t.task(manifest, table, first) {
			t.text(place{dir: path.Dir(manifest.file), file: manifest.file, line: evidence.Line}, step)
		}
	}
	t.task(manifest, table, "post_"+name)
	return true
}

func taskSteps(value any) []string {
	var steps []string
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			steps = append(steps, taskSteps(item)...)
		}
	case map[string]any:
		if vector, isList := value["cmd"].([]any); isList {
			return []string{Quote(texts(vector))}
		}
		for key := range strings.FieldsSeq("deps cmd shell ref sequence parallel composite") {
			steps = append(steps, taskSteps(value[key])...)
		}
	}
	return steps
}
