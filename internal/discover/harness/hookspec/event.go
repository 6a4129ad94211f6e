package hookspec

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// Some events carry the whole file that is about to be read.
const maxEventSize = 64 << 20

// Event is a JSON object from a harness. Keys match exactly: a struct would also take "Skill" for
// "skill", and so let a model name one skill to the harness and another to the gate.
type Event struct {
	fields map[string]json.RawMessage
	prefix string
	// err holds the first fault, and is shared with the objects inside.
	err *error
}

// ReadEvent reads one event.
func ReadEvent(stdin io.Reader) (*Event, error) {
	content, err := io.ReadAll(io.LimitReader(stdin, maxEventSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the event: %w", err)
	}
	if len(content) > maxEventSize {
		return nil, fmt.Errorf("the event is larger than %d MiB", maxEventSize>>20)
	}
	// PowerShell puts a byte-order mark before what it pipes.
	content, _ = textfile.Decode(content)
	event := &Event{err: new(error)}
	if err := json.Unmarshal(content, &event.fields); err != nil || event.fields == nil {
		return nil, errors.New("the event on standard input is not one JSON object")
	}
	return event, nil
}

// Err returns the first fault that reading a field has met.
func (e *Event) Err() error { return *e.err }

func (e *Event) fail(key, want string) {
	if *e.err == nil {
		*e.err = fmt.Errorf("the event's %s%s must be %s", e.prefix, key, want)
	}
}

// Has reports whether the field is there.
func (e *Event) Has(key string) bool {
	_, present := e.fields[key]
	return present
}

func (e *Event) decode(key, want string, value any) {
	if e.Has(key) && json.Unmarshal(e.fields[key], value) != nil {
		e.fail(key, want)
	}
}

// Optional reads a string that may be missing.
func (e *Event) Optional(key string) (text string) {
	e.decode(key, "a string", &text)
	return text
}

// Required reads a string that must not be empty.
func (e *Event) Required(key string) string {
	text := e.Optional(key)
	if strings.TrimSpace(text) == "" {
		e.fail(key, "a string that is not empty")
	}
	return text
}

// Text is for a field that must be there but may be empty.
func (e *Event) Text(key string) string {
	if !e.Has(key) {
		e.fail(key, "a string")
	}
	return e.Optional(key)
}

// List reads a list of strings.
func (e *Event) List(key string) (texts []string) {
	e.decode(key, "a list of strings", &texts)
	return texts
}

// Texts reads a string or a list of them. Either may be missing.
func (e *Event) Texts(key string) []string {
	if one := ""; json.Unmarshal(e.fields[key], &one) == nil {
		return []string{one}
	}
	return e.List(key)
}

// AllText reads a string, or the strings in an object, each on a line of its own.
func (e *Event) AllText(key string) (text string) {
	var fields map[string]any
	if json.Unmarshal(e.fields[key], &fields) != nil {
		return e.Optional(key)
	}
	for _, value := range fields {
		text += fmt.Sprintln(value)
	}
	return text
}

// With returns all the fields, with another text in one.
func (e *Event) With(key, text string) Object {
	fields := Object{}
	for name, value := range e.fields {
		fields[name] = value
	}
	fields[key] = text
	return fields
}

// Object reads an object, or a string that holds one, as some harnesses send.
func (e *Event) Object(key string) *Event {
	inner := &Event{prefix: e.prefix + key + ".", err: e.err}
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

// Objects reads a list of objects.
func (e *Event) Objects(key string) (inner []*Event) {
	var list []map[string]json.RawMessage
	e.decode(key, "a list of objects", &list)
	for _, fields := range list {
		inner = append(inner, &Event{fields: fields, prefix: e.prefix + key + "[].", err: e.err})
	}
	return inner
}

// Command reads a command given as text or as an argument vector.
func (e *Event) Command(key string) string {
	var words []string
	if json.Unmarshal(e.fields[key], &words) != nil {
		return e.Text(key)
	}
	for i, word := range words {
		words[i] = escape.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// WithoutSlashBeforeDrive turns /c:/work, as a URL names a folder on Windows, into c:/work.
func WithoutSlashBeforeDrive(dir string) string {
	if len(dir) > 3 && dir[0] == '/' && dir[2:4] == ":/" {
		return dir[1:]
	}
	return dir
}
