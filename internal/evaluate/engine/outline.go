package engine

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// outline is what must be known of a module before it is compiled.
type outline struct {
	// Package holds the parts of the package's name, and Line is where it is declared.
	Package []string `json:"package"`
	Line    int      `json:"line"`
	// Gives holds those of deny and warn that the module defines, from VerdictLine on.
	Gives       []string `json:"gives,omitempty"`
	VerdictLine int      `json:"verdict_line,omitempty"`
	// References lists the parts of other packages that the module refers to.
	References [][]string `json:"references,omitempty"`
	Metadata   []metadata `json:"metadata,omitempty"`
}

// metadata is one METADATA block. Each custom value is a list of texts.
type metadata struct {
	Line        int                 `json:"line"`
	Scope       string              `json:"scope"`
	Title       string              `json:"title,omitempty"`
	Description string              `json:"description,omitempty"`
	Custom      map[string][]string `json:"custom,omitempty"`
}

// indexJSON holds the outlines of the built-in modules by textHash, which spares every start from parsing them all.
// go generate ./policies writes it. A module that has changed since is not found there, and is parsed.
//
//go:embed index.json
var indexJSON []byte

var index = sync.OnceValue(func() (outlines map[string]outline) {
	if json.Unmarshal(indexJSON, &outlines) != nil {
		return nil
	}
	return outlines
})

func textHash(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

func outlineOf(parsed *ast.Module, reads []dataRef) outline {
	o := outline{Package: groundPath(parsed.Package.Path), Line: parsed.Package.Location.Row}
	for _, rule := range parsed.Rules {
		if name := rule.Head.Ref()[0].String(); name == decision.Deny || name == decision.Warn {
			o.Gives, o.VerdictLine = union(o.Gives, []string{name}), cmp.Or(o.VerdictLine, rule.Location.Row)
		}
	}
	for _, read := range reads {
		// The router refers to every rule, and says itself which of them it wants.
		skip := len(read.path) > 0 && read.path[0] == "config" || slices.Equal(o.Package, routerPackage) && slices.Equal(read.path, []string{"rules"})
		if !skip {
			o.References = append(o.References, read.path)
		}
	}
	slices.SortFunc(o.References, slices.Compare)
	o.References = slices.CompactFunc(o.References, slices.Equal)
	for _, block := range parsed.Annotations {
		custom := map[string][]string{}
		for key, value := range block.Custom {
			custom[key] = texts(value)
		}
		o.Metadata = append(o.Metadata, metadata{block.Location.Row, block.Scope, block.Title, strings.TrimSpace(block.Description), custom})
	}
	return o
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func texts(value any) (list []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			list = append(list, texts(item)...)
		}
	case time.Time:
		list = []string{value.Format(time.DateOnly)}
	default:
		list = []string{strings.TrimSpace(fmt.Sprint(value))}
	}
	return list
}
