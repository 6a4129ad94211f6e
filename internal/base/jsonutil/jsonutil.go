// Package jsonutil encodes documents, and keeps nulls out of them.
package jsonutil

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// Encode ends with a newline, and leaves <, > and & unescaped. Without a prefix or an indent it gives one line.
func Encode(value any, prefix, indent string) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return encoded.Bytes(), err
}

// Fill makes each nil list and map below pointer an empty one.
func Fill(pointer any) { fill(reflect.ValueOf(pointer)) }

func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fill(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			field := v.Field(i)
			// Reading a tag is slow, so it is left to the fields that could be spared.
			unsaved := (field.Kind() == reflect.Slice && field.IsNil() || field.Kind() == reflect.Pointer) && v.Type().Field(i).Tag == `json:"-"`
			if field.CanSet() && !unsaved {
				fill(field)
			}
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
	case reflect.Slice:
		if v.IsNil() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		for i := 0; i < v.Len() && v.Type().Elem().Kind() == reflect.Struct; i++ {
			fill(v.Index(i))
		}
	}
}
