package engine

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// maxStores bounds the stores kept for a server whose clients make up facts.
const maxStores = 1024

// Engine evaluates a Program. It is safe for concurrent use.
//
// It first compiles just the rules that its first input needs, since most processes decide once.
// If another input needs more, it compiles everything.
type Engine struct {
	program *Program
	prints  bool
	// config is data.config, and ids the rules that apply, in order.
	config ast.Object
	ids    []string
	// asksAll is true if a layer's Rego could tell that rules were left out.
	asksAll bool

	mu       sync.Mutex
	compiler *ast.Compiler
	compiled map[string]bool
	decided  bool
	// stores holds a data tree for each set of rules that has been asked.
	stores map[string]storage.Store
}

// Compile checks the layers' Rego and prepares for evaluation. With prints, print() calls are kept for Trace.
func (p *Program) Compile(prints bool) (*Engine, error) {
	e := &Engine{program: p, prints: prints, config: toTerm(reflect.ValueOf(p.Document)).Value.(ast.Object), stores: map[string]storage.Store{}}
	for _, rule := range p.Rules {
		if rule.Applies {
			e.ids = append(e.ids, rule.ID)
		}
	}
	// The project's tests check the built-in rules. So without other Rego, compiling can go on while skills are read.
	if !slices.ContainsFunc(p.modules, func(m *module) bool { return m.layer != nil }) {
		e.mu.Lock()
		go func() {
			defer e.mu.Unlock()
			// A failure would recur, and be returned, at the first decision.
			_ = e.compile(trustingCompiler(), e.alwaysAsked())
		}()
		return e, nil
	}
	if err := checkReferences(p.modules, e.config); err != nil {
		return nil, err
	}
	for _, m := range p.modules {
		e.asksAll = e.asksAll || m.layer != nil && slices.ContainsFunc(m.reads, func(h dataRef) bool {
			return overlap(h.path, []string{"config", "rules"}) || overlap(h.path, []string{"skillvisa", "decision"})
		})
	}
	return e, e.compile(checkingCompiler(), e.alwaysAsked())
}

func (e *Engine) alwaysAsked() []string {
	return e.ask(&decision.Input{Request: decision.Request{Action: decision.ActionLoad}}, ast.NewObject())
}

// Program returns what was compiled.
func (e *Engine) Program() *Program { return e.program }

// checkingCompiler has the production settings: only allowed built-ins, and the input checked against its schema.
func checkingCompiler() *ast.Compiler {
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, Schema())
	return ast.NewCompiler().WithCapabilities(capabilities()).WithSchemas(schemas).WithSkipStages(ast.StageBuildRequiredCapabilities)
}

// trustingCompiler is for Rego that has been checked already.
func trustingCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(capabilities()).WithSkipStages(
		ast.StageCheckTypes, ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins, ast.StageCheckUndefinedFuncs,
		ast.StageCheckRecursion, ast.StageCheckRuleConflicts, ast.StageCheckVoidCalls, ast.StageCheckSafetyRuleHeads,
		ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports, ast.StageBuildRequiredCapabilities,
	)
}

// ask lists the rules that could have a finding about an input.
func (e *Engine) ask(input *decision.Input, skill ast.Value) []string {
	if e.asksAll {
		return e.ids
	}
	return slices.DeleteFunc(slices.Clone(e.ids), func(id string) bool {
		rule := e.program.Document.Rules[id]
		return rule.Group == "command" != (input.Command != nil) ||
			len(rule.Actions) > 0 && !slices.Contains(rule.Actions, input.Request.Action) || !mayFire(id, skill)
	})
}

// compile takes the router, the layers' Rego, the built-in rules with these ids, and all that those refer to.
func (e *Engine) compile(compiler *ast.Compiler, ids []string) error {
	var modules []*module
	rest := slices.Clone(e.program.modules)
	take := func(wanted func(*module) bool) {
		rest = slices.DeleteFunc(rest, func(m *module) bool {
			if !wanted(m) {
				return false
			}
			modules = append(modules, m)
			return true
		})
	}
	take(func(m *module) bool { return m.layer != nil || m.isRouter() || slices.Contains(ids, m.ruleID()) })
	for i := 0; i < len(modules); i++ {
		for _, read := range modules[i].reads {
			take(func(m *module) bool { return overlap(m.pkg, read.path) })
		}
	}
	parsed, err := parseAll(modules)
	if err != nil {
		return err
	}
	if compiler.WithEnablePrintStatements(e.prints).Compile(parsed); compiler.Failed() {
		return regoError(compiler.Errors)
	}
	e.compiler, e.compiled = compiler, map[string]bool{}
	for _, m := range modules {
		e.compiled[m.ruleID()] = true
	}
	return nil
}

// prepare returns a compiler that has the rules, and a data tree in which the router finds just those.
func (e *Engine) prepare(ids []string) (*ast.Compiler, storage.Store, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.compiler == nil || slices.ContainsFunc(ids, func(id string) bool { return !e.compiled[id] }) {
		wanted := ids
		if e.decided {
			wanted = e.ids
		}
		if err := e.compile(trustingCompiler(), wanted); err != nil {
			return nil, nil, err
		}
	}
	e.decided = true
	key := strings.Join(ids, " ")
	if e.stores[key] == nil {
		if len(e.stores) == maxStores {
			clear(e.stores)
		}
		e.stores[key] = e.storeFor(ids)
	}
	return e.compiler, e.stores[key], nil
}

func (e *Engine) storeFor(ids []string) storage.Store {
	rulesKey := ast.StringTerm("rules")
	rules, config := ast.NewObject(), ast.NewObject()
	// The router speaks for integrity.incomplete when the input is malformed.
	for _, id := range append([]string{"integrity.incomplete"}, ids...) {
		rules.Insert(ast.StringTerm(id), e.config.Get(rulesKey).Get(ast.StringTerm(id)))
	}
	e.config.Foreach(config.Insert)
	config.Insert(rulesKey, ast.NewTerm(rules))
	return inmem.NewFromASTObject(ast.NewObject(ast.Item(ast.StringTerm("config"), ast.NewTerm(config))))
}

func (p *Program) data() ast.Object {
	return ast.NewObject(ast.Item(ast.StringTerm("config"), toTerm(reflect.ValueOf(p.Document))))
}
