package harness

import (
	"encoding/json"
	"slices"
)

// object is JSON that a plugin's or a project's author wrote. Keys match exactly: a struct would also take
// "Name" for "name", and so let one file say one thing to the harness and another to the gate.
// A value of another type reads as empty.
type object map[string]json.RawMessage

func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text)
	return text
}

func (o object) object(key string) (inner object) {
	_ = json.Unmarshal(o[key], &inner)
	return inner
}

// texts reads one text or a list of them.
func (o object) texts(key string) []string {
	if one := o.text(key); one != "" {
		return []string{one}
	}
	var many []string
	_ = json.Unmarshal(o[key], &many)
	return slices.DeleteFunc(many, func(text string) bool { return text == "" })
}

// objects reads one object or a list of them.
func (o object) objects(key string) (many []object) {
	if one := o.object(key); one != nil {
		return []object{one}
	}
	_ = json.Unmarshal(o[key], &many)
	return many
}

// asObject turns a decoded table into an object.
func asObject(value any) (o object) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &o)
	return o
}
