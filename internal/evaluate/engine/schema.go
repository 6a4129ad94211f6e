package engine

import (
	"reflect"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Schema is the JSON Schema of a policy's input.
func Schema() map[string]any {
	schema := schemaOf(reflect.TypeFor[decision.Input]())
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["title"] = "skillvisa policy input"
	return schema
}

// schemaOf writes only the keywords that OPA's type checker understands, and no nulls, as the input has none.
func schemaOf(t reflect.Type) map[string]any {
	switch t.Kind() {
	case reflect.String:
		return map[string]any{"type": "string"}
	case reflect.Bool:
		return map[string]any{"type": "boolean"}
	case reflect.Int, reflect.Int64:
		return map[string]any{"type": "integer"}
	case reflect.Slice:
		return map[string]any{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return map[string]any{"type": "object"}
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() {
			return map[string]any{"type": "string", "format": "date-time"}
		}
		properties, required := map[string]any{}, []any{}
		for _, field := range jsonutil.Fields(t) {
			properties[field.Name] = schemaOf(field.Type)
			if !field.Optional {
				required = append(required, field.Name)
			}
		}
		return map[string]any{"type": "object", "properties": properties, "required": required}
	}
	return map[string]any{}
}
