package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// rawFacts is a fact document whose members are not decoded yet. Of two with one key, the later counts.
type rawFacts struct {
	text    []byte
	members []rawMember
}

type rawMember struct {
	key        string
	start, end int
}

func (f *rawFacts) add(key string, text []byte) {
	f.members = append(f.members, rawMember{key, len(f.text), len(f.text) + len(text)})
	f.text = append(f.text, text...)
}

func (r *reader) readFact(into *rawFacts, key string) error {
	text, err := r.ReadValue()
	into.add(key, text)
	return err
}

// copyOf parts the facts that name a host's own paths from the rest, which all hosts with that skill then share.
func (r *reader) copyOf(raw *rawFacts) (Copy, error) {
	c := Copy{local: noLocalFacts}
	var shared []rawMember
	r.scratch = r.scratch[:0]
	for _, m := range raw.members {
		var err error
		switch text := raw.text[m.start:m.end]; m.key {
		case "path":
			var path string
			err = json.Unmarshal(text, &path)
			c.Path = path
		case "root":
			err = share(r.memo, text, &c.root)
		case "plugin":
			err = share(r.memo, text, &c.plugin)
		case "shadowing":
			err = share(r.memo, text, &c.shadowing)
		case "pins":
			err = share(r.memo, text, &c.pins)
		default:
			if _, known := factFields()[m.key]; known {
				shared = append(shared, m)
				r.scratch = append(append(append(append(r.scratch, m.key...), 0), text...), 0)
			}
		}
		if err != nil {
			return c, inField(m.key, err)
		}
	}
	skill, err := r.memo.once(r.scratch, reflect.TypeFor[facts.Skill](), func(skill any) error {
		for _, m := range shared {
			if err := setField(r.memo, skill.(*facts.Skill), m.key, raw.text[m.start:m.end]); err != nil {
				return err
			}
		}
		return nil
	})
	c.Facts, _ = skill.(*facts.Skill)
	return c, err
}

func share[T any](m *memo, text []byte, into **T) error {
	value, err := m.decode(text, reflect.TypeFor[T]())
	*into, _ = value.(*T)
	return err
}

// setField decodes one member of a struct. A key from a later version is passed over.
func setField[T any](m *memo, into *T, key string, text []byte) error {
	index, known := jsonFields[T]()[key]
	if !known {
		return nil
	}
	field := reflect.ValueOf(into).Elem().FieldByIndex(index)
	// These never repeat, so remembering them would only take memory.
	if key == "copies" || key == "audits" {
		return inField(key, json.Unmarshal(text, field.Addr().Interface()))
	}
	value, err := m.decode(text, field.Type())
	if err == nil {
		field.Set(reflect.ValueOf(value).Elem())
	}
	return inField(key, err)
}

func inField(key string, err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		mismatch.Field = strings.TrimSuffix(key+"."+mismatch.Field, ".")
	} else if when, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q under %s is not a time; write it as 2026-12-01T09:30:00Z", when.Value, key)
	}
	return err
}
