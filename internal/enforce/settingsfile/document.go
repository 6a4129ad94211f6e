package settingsfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
)

// Document is a JSON file that is edited in place: what is not touched keeps its order, spacing and comments.
type Document struct {
	Root hujson.Value
	// newline and indent are the file's own. Both are empty in a file of one line.
	newline, indent string
}

// Parse reads a settings file, which may be empty. comments says whether its harness accepts them.
func Parse(path string, content []byte, comments bool) (*Document, error) {
	text, _ := textfile.Decode(content)
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if !comments {
		if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
			return nil, textfile.JSONError(path, text, err)
		}
	}
	if err := harness.CheckNesting(path, text); err != nil {
		return nil, err
	}
	root, err := hujson.Parse(text)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// hujson wants a comment on the last line to be ended.
		root, err = hujson.Parse(append(text, '\n'))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, fmt.Errorf("%s: the settings must be a JSON object", path)
	}
	d := &Document{Root: root, newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(top.Members) > 0 {
		_, space := splitExtra(top.Members[0].Name.BeforeExtra)
		if line := strings.LastIndexByte(space, '\n'); line >= 0 {
			d.indent = space[line+1:]
		} else if !bytes.Contains(bytes.TrimSpace(text), []byte("\n")) {
			d.newline, d.indent = "", ""
		}
	}
	return d, nil
}

// Member returns an object's value for the name, or nil. Of two, the last counts, as it does for the harness.
func Member(object *hujson.Value, name string) *hujson.Value {
	for i, key := range slices.Backward(Keys(object)) {
		if key == name {
			return &object.Value.(*hujson.Object).Members[i].Value
		}
	}
	return nil
}

// Keys lists the names in an object.
func Keys(value *hujson.Value) (names []string) {
	if value == nil {
		return nil
	}
	if object, ok := value.Value.(*hujson.Object); ok {
		for _, member := range object.Members {
			names = append(names, member.Name.Value.(hujson.Literal).String())
		}
	}
	return names
}

// Children lists the values in an object or a list.
func Children(value *hujson.Value) (values []*hujson.Value) {
	if value == nil {
		return nil
	}
	switch container := value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			values = append(values, &container.Members[i].Value)
		}
	case *hujson.Array:
		for i := range container.Elements {
			values = append(values, &container.Elements[i])
		}
	}
	return values
}

// Decode reports whether the value fits into the Go value.
func Decode(value *hujson.Value, into any) bool {
	if value == nil {
		return false
	}
	standard := value.Clone()
	standard.Minimize()
	return json.Unmarshal(standard.Pack(), into) == nil
}

// Container returns the member of an object that holds a list or an object like empty, adding it if need be.
func (d *Document) Container(object *hujson.Value, depth int, name string, empty any) (*hujson.Value, bool) {
	fresh := d.render(empty, depth)
	found := Member(object, name)
	switch {
	case found == nil:
		d.Add(object, depth, name, empty)
		return Member(object, name), true
	case found.Value.Kind() == 'n':
		found.Value = fresh.Value
	}
	return found, found.Value.Kind() == fresh.Value.Kind()
}

func (d *Document) lineAt(depth int) string { return d.newline + strings.Repeat(d.indent, depth) }

// render cannot fail, as it is given only this package's own types.
func (d *Document) render(value any, depth int) hujson.Value {
	text, _ := jsonutil.Encode(value, "", d.indent)
	rendered, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text), []byte("\n"), []byte(d.lineAt(depth))))
	return rendered
}

// Add appends a value, which will stand at the given depth, to a list or to an object under the name.
func (d *Document) Add(container *hujson.Value, depth int, name string, value any) {
	closing := closingExtra(container)
	comments, space := splitExtra(*closing)
	opening := hujson.Extra(comments + d.lineAt(depth))
	if !strings.Contains(space, "\n") && len(Children(container)) == 0 {
		space = d.lineAt(depth - 1)
	}
	*closing = hujson.Extra(space)

	rendered := d.render(value, depth)
	switch container := container.Value.(type) {
	case *hujson.Object:
		if d.newline != "" {
			rendered.BeforeExtra = hujson.Extra(" ")
		}
		key := hujson.Value{BeforeExtra: opening, Value: hujson.String(name)}
		container.Members = append(container.Members, hujson.ObjectMember{Name: key, Value: rendered})
	case *hujson.Array:
		rendered.BeforeExtra = opening
		container.Elements = append(container.Elements, rendered)
	}
}

// Remove takes out one child. The comments in and around it stay.
func (d *Document) Remove(container *hujson.Value, i int) {
	var removed []hujson.Value
	next := closingExtra(container)
	switch container := container.Value.(type) {
	case *hujson.Object:
		removed = []hujson.Value{container.Members[i].Name, container.Members[i].Value}
		if container.Members = slices.Delete(container.Members, i, i+1); i < len(container.Members) {
			next = &container.Members[i].Name.BeforeExtra
		}
	case *hujson.Array:
		removed = []hujson.Value{container.Elements[i]}
		if container.Elements = slices.Delete(container.Elements, i, i+1); i < len(container.Elements) {
			next = &container.Elements[i].BeforeExtra
		}
	}
	left := Children(container)
	for _, extra := range slices.Backward(extrasOf(removed)) {
		d.keepComments(extra, next)
	}
	if len(left) == 0 && len(bytes.TrimSpace(*next)) == 0 {
		*next = nil
	}
	if len(left) > 0 && i == len(left) {
		// After the last value, hujson takes any extra for a trailing comma.
		d.keepComments(left[i-1].AfterExtra, next)
		left[i-1].AfterExtra = nil
	}
}

// keepComments puts the comments of extra before next.
func (d *Document) keepComments(extra hujson.Extra, next *hujson.Extra) {
	comments, _ := splitExtra(extra)
	if comments == "" {
		return
	}
	if !bytes.HasPrefix(*next, []byte(d.newline)) {
		comments += d.newline
	}
	*next = append(hujson.Extra(comments), *next...)
}

func extrasOf(values []hujson.Value) (extras []hujson.Extra) {
	for i := range values {
		for value := range values[i].All() {
			extras = append(extras, value.BeforeExtra, *closingExtra(value), value.AfterExtra)
		}
	}
	return extras
}

// closingExtra is the space and comments before a closing bracket.
func closingExtra(value *hujson.Value) *hujson.Extra {
	switch container := value.Value.(type) {
	case *hujson.Object:
		return &container.AfterExtra
	case *hujson.Array:
		return &container.AfterExtra
	}
	return new(hujson.Extra)
}

// splitExtra separates the white space at the end from all that comes before it.
func splitExtra(extra hujson.Extra) (comments, space string) {
	comments = strings.TrimRight(string(extra), " \t\r\n")
	return comments, string(extra[len(comments):])
}
