package jsonutil

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Field is a struct field as encoding/json writes it.
type Field struct {
	Name  string
	Index []int
	Type  reflect.Type
	// Optional is true if a zero value is left out.
	Optional bool
	// Added is true for a field tagged added:"true", which older documents lack.
	Added bool
}

func (f Field) required() bool { return !f.Optional && !f.Added }

var fieldsByType sync.Map

// Fields lists the fields of a struct type that have a JSON name.
func Fields(t reflect.Type) []Field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]Field)
	}
	var fields []Field
	for _, field := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, Field{name, field.Index, field.Type, strings.Contains(options, "omit"), field.Tag.Get("added") == "true"})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// Keys holds the keys that each object in a document must have, with the names of their JSON types.
// An object goes by its path, as in ".pins.changes". The items of a list go by the list's path.
type Keys map[string]map[string]string

// KeysOf derives from a struct type what makes a document whole.
func KeysOf[T any]() Keys {
	keys := Keys{}
	keys.add("", reflect.TypeFor[T]())
	return keys
}

func (k Keys) add(path string, t reflect.Type) {
	switch t.Kind() {
	case reflect.Slice:
		k.add(path, t.Elem())
	case reflect.Struct:
		k[path] = map[string]string{}
		for _, field := range Fields(t) {
			if k.add(path+"."+field.Name, field.Type); field.required() {
				k[path][field.Name] = typeName(field.Type)
			}
		}
	}
}

func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Slice:
		return "array"
	case reflect.Struct, reflect.Map:
		return "object"
	}
	return "number"
}

// Missing lists the required keys that are absent or null in a decoded document, by their dotted paths.
func (k Keys) Missing(document any) []string {
	missing := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(path, item)
			}
		case map[string]any:
			for key := range k[path] {
				if value[key] == nil {
					missing[(path + "." + key)[1:]] = true
				}
			}
			for key, child := range value {
				if below := path + "." + key; k[below] != nil {
					walk(below, child)
				}
			}
		}
	}
	walk("", document)
	return slices.Sorted(maps.Keys(missing))
}

// HasNil reports whether a struct has a nil list or map under a required key, as decoding leaves for a key that is missing.
func HasNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		return slices.ContainsFunc(Fields(v.Type()), func(field Field) bool {
			return field.required() && HasNil(v.FieldByIndex(field.Index))
		})
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() == reflect.Struct; i++ {
			if HasNil(v.Index(i)) {
				return true
			}
		}
		return v.IsNil()
	}
	return v.Kind() == reflect.Map && v.IsNil()
}
