package settingsfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillvisa/skillvisa/internal/discover/harness/switchspec"
)

type jsonEditor struct {
	path     string
	comments bool
}

// parse copies the text, since hujson's values share its bytes.
func (e jsonEditor) parse(text []byte) (*Document, error) {
	return Parse(e.path, slices.Clone(text), e.comments)
}

func (e jsonEditor) Decode(text []byte) (values Values, err error) {
	d, err := e.parse(text)
	if err != nil {
		return nil, err
	}
	Decode(&d.Root, &values)
	return values, nil
}

// along lists the root and the value at each step of a key, with nil from the first that is missing.
func (d *Document) along(key []string) []*hujson.Value {
	values := []*hujson.Value{&d.Root}
	for i, name := range key {
		values = append(values, Member(values[i], name))
	}
	return values
}

func (e jsonEditor) TurnOff(text []byte, setting switchspec.Setting) (_ []byte, trace Trace, err error) {
	d, err := e.parse(text)
	if err != nil {
		return nil, trace, err
	}
	key, at := setting.Key, &d.Root
	for i, name := range key {
		var empty any = struct{}{}
		found, kind := Member(at, name), "an object"
		switch last := i == len(key)-1; {
		case last && setting.Form == switchspec.Value && found == nil:
			d.Add(at, i+1, name, setting.Off)
			return d.Root.Pack(), trace, nil
		case last && setting.Form == switchspec.Value:
			trace.Was = string(hujson.Value{Value: found.Value}.Pack())
			found.Value = d.render(setting.Off, i+1).Value
			return d.Root.Pack(), trace, nil
		case last:
			empty, kind = []any{}, "a list"
		}
		if found == nil {
			trace.Made++
		}
		var fits bool
		if at, fits = d.Container(at, i+1, name, empty); !fits {
			return nil, trace, fmt.Errorf("%s: %q is not %s; write it as one", e.path, strings.Join(key[:i+1], "."), kind)
		}
	}
	d.Add(at, len(key)+1, "", setting.Off)
	return d.Root.Pack(), trace, nil
}

func (e jsonEditor) TurnBack(text []byte, setting switchspec.Setting, trace Trace) ([]byte, error) {
	d, err := e.parse(text)
	if err != nil {
		return nil, err
	}
	values := d.along(setting.Key)
	if setting.Form != switchspec.Value {
		for _, item := range slices.Backward(Children(values[len(values)-1])) {
			var value any
			if Decode(item, &value) && reflect.DeepEqual(value, setting.Off) {
				values = append(values, item)
				break
			}
		}
	}
	last := len(values) - 1
	if trace.Was != "" {
		was, err := hujson.Parse([]byte(trace.Was))
		values[last].Value = was.Value
		if err != nil {
			return nil, fmt.Errorf("%s: cannot put back %q: %w", e.path, trace.Was, err)
		}
		return d.Root.Pack(), nil
	}
	for i := last; i >= max(1, last-trace.Made) && len(Children(values[i])) == 0; i-- {
		d.Remove(values[i-1], slices.Index(Children(values[i-1]), values[i]))
	}
	return d.Root.Pack(), nil
}
