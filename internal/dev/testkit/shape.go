package testkit

import (
	"maps"
	"reflect"
	"slices"
)

// Populate gives every list below pointer one item, and makes every map, so that the value's JSON shows every key.
func Populate(pointer any) { populate(reflect.ValueOf(pointer).Elem()) }

func populate(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			populate(v.Field(i))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		populate(v.Index(0))
	}
}

// WithoutEachKey takes each key out of decoded JSON in turn, at any depth, and calls check with its dotted path.
func WithoutEachKey(document any, check func(path string)) {
	switch document := document.(type) {
	case []any:
		for _, item := range document {
			WithoutEachKey(item, check)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(document)) {
			value := document[key]
			delete(document, key)
			check(key)
			document[key] = value
			WithoutEachKey(value, func(path string) { check(key + "." + path) })
		}
	}
}
