package jsonutil

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestAddedKeyMayBeAbsentButNotPartial(t *testing.T) {
	type document struct {
		List  []string `json:"list"`
		Later struct {
			Items []string `json:"items"`
		} `json:"later" added:"true"`
	}
	for text, want := range map[string]string{
		`{"list":[]}`: "", `{"list":[],"later":{"items":[]}}`: "", `{"list":[],"later":{}}`: "later.items", `{"list":null}`: "list",
	} {
		var raw any
		var typed document
		if json.Unmarshal([]byte(text), &raw) != nil || json.Unmarshal([]byte(text), &typed) != nil {
			t.Fatal(text)
		}
		if got := strings.Join(KeysOf[document]().Missing(raw), " "); got != want || HasNil(reflect.ValueOf(typed)) != (want == "list") {
			t.Errorf("%s: misses %q, want %q", text, got, want)
		}
	}
}
