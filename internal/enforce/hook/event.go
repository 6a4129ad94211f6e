package hook

import (
	"encoding/json"
	"fmt"
	"strings"
)

// event is a JSON object from a harness. Keys match exactly: a struct would also take "Skill" for
// "skill", and so let a model name one skill to the harness and another to the gate.
type event struct {
	fields map[string]json.RawMessage
	prefix string
	// err holds the first fault, and is shared with the objects inside.
	err *error
}

func (e *event) fail(key, want string) {
	if *e.err == nil {
		*e.err = fmt.Errorf("the event's %s%s must be %s", e.prefix, key, want)
	}
}

func (e *event) has(key string) bool {
	_, present := e.fields[key]
	return present
}

func (e *event) decode(key, want string, value any) {
	if e.has(key) && json.Unmarshal(e.fields[key], value) != nil {
		e.fail(key, want)
	}
}

func (e *event) optional(key string) (text string) {
	e.decode(key, "a string", &text)
	return text
}

func (e *event) required(key string) string {
	text := e.optional(key)
	if strings.TrimSpace(text) == "" {
		e.fail(key, "a string that is not empty")
	}
	return text
}

// text is for a field that must be there but may be empty.
func (e *event) text(key string) string {
	if !e.has(key) {
		e.fail(key, "a string")
	}
	return e.optional(key)
}

func (e *event) list(key string) (texts []string) {
	e.decode(key, "a list of strings", &texts)
	return texts
}

// object reads an object, or a string that holds one, as some releases of Copilot send.
func (e *event) object(key string) *event {
	inner := &event{prefix: e.prefix + key + ".", err: e.err}
	raw := e.fields[key]
	var quoted string
	if json.Unmarshal(raw, &quoted) == nil {
		raw = []byte(quoted)
	}
	if json.Unmarshal(raw, &inner.fields) != nil || inner.fields == nil {
		e.fail(key, "an object")
	}
	return inner
}

func (e *event) objects(key string) (inner []*event) {
	var list []map[string]json.RawMessage
	e.decode(key, "a list of objects", &list)
	for _, fields := range list {
		inner = append(inner, &event{fields: fields, prefix: e.prefix + key + "[].", err: e.err})
	}
	return inner
}
