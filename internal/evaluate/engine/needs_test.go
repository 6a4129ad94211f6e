package engine

import (
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func builtinProgram(t *testing.T) *Program {
	t.Helper()
	c, err := config.Load(config.Options{Dir: t.TempDir(), Alone: true})
	if err != nil {
		t.Fatal(err)
	}
	program, err := Load(c)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestSkimmingAgreesWithParsing(t *testing.T) {
	for _, m := range builtinProgram(t).modules {
		parsed, err := ast.ParseModuleWithOpts(m.path, m.text, ast.ParserOptions{ProcessAnnotation: true})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(m.pkg, groundPath(parsed.Package.Path)) || m.declaration().Row != parsed.Package.Location.Row {
			t.Errorf("%s does not lie in the folder of %s", m.path, parsed.Package)
		}
		for _, read := range reads(&module{parsed: parsed}) {
			imported := slices.ContainsFunc(m.reads, func(h dataRef) bool { return overlap(h.path, read.path) })
			if !imported && read.path[0] != "config" && !m.isRouter() {
				t.Errorf("%s uses data.%s without importing it", at(read.location), strings.Join(read.path, "."))
			}
		}
		if m.ruleID() == "" {
			continue
		}
		var got, want config.Definition
		if describe(&got, builtinMetadata(m.text)) != nil || describe(&want, parsed.Annotations[0]) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: write its METADATA more plainly; skimming gives\n%+v\nand OPA\n%+v", m.path, got, want)
		}
	}
}

// firings records each input on which a built-in rule gave a finding.
type firings struct {
	topdown.BufferTracer
	mu     sync.Mutex
	inputs map[string][]*ast.Term
}

func (f *firings) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (f *firings) TraceEvent(event topdown.Event) {
	rule, ok := event.Node.(*ast.Rule)
	if !ok || event.Op != topdown.ExitOp {
		return
	}
	if name := rule.Head.Ref()[0].String(); name == decision.Deny || name == decision.Warn {
		f.mu.Lock()
		defer f.mu.Unlock()
		id := (&module{pkg: groundPath(rule.Module.Package.Path)}).ruleID()
		f.inputs[id] = append(f.inputs[id], event.Input())
	}
}

// The Rego tests reach every line of every rule. So if a rule could fire without its needs, one of them would show it.
func TestNoRuleFiresWithoutItsNeeds(t *testing.T) {
	program, tests, source := builtinProgram(t), map[string]string{}, os.DirFS("../../../policies")
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.rego") {
			var text []byte
			text, err = fs.ReadFile(source, path)
			tests[path] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	modules, err := parseAll(slices.Concat(program.modules, modulesOf(nil, tests)))
	if err != nil {
		t.Fatal(err)
	}
	fired := &firings{inputs: map[string][]*ast.Term{}}
	results, err := tester.NewRunner().SetStore(inmem.NewFromASTObject(program.data())).SetModules(modules).SetCoverageQueryTracer(fired).RunTests(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for result := range results {
		if !result.Pass() {
			t.Fatalf("%s failed", result.Name)
		}
	}
	clean := toTerm(reflect.ValueOf(struct {
		Path string `json:"path"`
	}{"/skill"}))
	for id := range needs {
		if len(fired.inputs[id]) == 0 || mayFire(id, clean.Value) {
			t.Errorf("%s never fired in its tests, or is asked about a clean skill", id)
		}
		for _, input := range fired.inputs[id] {
			if !mayFire(id, input.Get(ast.StringTerm("skill")).Value) {
				t.Errorf("%s would not be asked about a skill on which it fires: %s", id, input)
			}
		}
	}
}
