package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// TestRun is the outcome of running Rego tests.
type TestRun struct {
	Tests []TestResult `json:"tests"`
	// Coverage is the percentage of the tested layers' lines that ran, and Uncovered lists the others as file:line.
	Coverage  float64  `json:"coverage"`
	Uncovered []string `json:"uncovered"`
}

// TestResult is one test's outcome.
type TestResult struct {
	Name     string `json:"name"`
	Location string `json:"location"`
	// Status is pass, fail, error or skip.
	Status string `json:"status"`
	Error  string `json:"error"`
	Output string `json:"output"`
}

// Count returns how many tests have a status.
func (r *TestRun) Count(status string) int {
	count := 0
	for _, test := range r.Tests {
		if test.Status == status {
			count++
		}
	}
	return count
}

// Test runs the layers' Rego tests with the production settings. It is an error if none ran.
func (p *Program) Test(ctx context.Context, layers []*config.Layer) (*TestRun, error) {
	var tests []*module
	for _, layer := range layers {
		tests = append(tests, modulesOf(layer, layer.Tests)...)
	}
	return p.runTests(ctx, tests, func(m *module) bool { return slices.Contains(layers, m.layer) })
}

// TestBuiltin is Test for the tests of the built-in Rego, given by path.
func (p *Program) TestBuiltin(ctx context.Context, tests map[string]string) (*TestRun, error) {
	return p.runTests(ctx, modulesOf(nil, tests), func(m *module) bool { return m.layer == nil })
}

func (p *Program) runTests(ctx context.Context, tests []*module, underTest func(*module) bool) (*TestRun, error) {
	modules, err := parseAll(slices.Concat(p.modules, tests))
	if err != nil {
		return nil, err
	}
	store, coverage := inmem.NewFromASTObject(dataOf(p.Document)), cover.New()
	txn, err := store.NewTransaction(ctx)
	if err != nil {
		return nil, err
	}
	defer store.Abort(ctx, txn)
	results, err := tester.NewRunner().
		SetCompiler(checkingCompiler().WithEnablePrintStatements(true)).SetModules(modules).SetStore(store).
		RaiseBuiltinErrors(true).CapturePrintOutput(true).SetTimeout(Deadline).
		SetCoverageQueryTracer(coverage).SetCoverageRuns([]cover.Kind{}).RunTests(ctx, txn)
	if err != nil {
		return nil, regoError(err)
	}
	run := &TestRun{Uncovered: []string{}}
	for result := range results {
		run.Tests = append(run.Tests, testResult(result))
	}
	if run.Count("skip") == len(run.Tests) {
		return nil, errors.New("no test ran; a test is a rule named test_... in a file named ..._test.rego")
	}
	slices.SortStableFunc(run.Tests, func(a, b TestResult) int { return strings.Compare(a.Name, b.Name) })

	report := coverage.Report(modules)
	covered, total := 0, 0
	for _, path := range slices.Sorted(maps.Keys(report.Files)) {
		if !slices.ContainsFunc(p.modules, func(m *module) bool { return m.path == path && underTest(m) }) {
			continue
		}
		file := report.Files[path]
		covered, total = covered+file.CoveredLines, total+file.CoveredLines+file.NotCoveredLines
		for _, span := range file.NotCovered {
			run.Uncovered = append(run.Uncovered, fmt.Sprintf("%s:%d", path, span.Start.Row))
		}
	}
	run.Uncovered, run.Coverage = slices.Compact(run.Uncovered), 100*float64(covered)/float64(max(total, 1))
	return run, nil
}

func testResult(result *tester.Result) TestResult {
	t := TestResult{Name: result.Package + "." + result.Name, Location: at(result.Location), Status: "pass", Output: string(result.Output)}
	switch {
	case result.Error != nil:
		t.Status, t.Error = "error", result.Error.Error()
	case result.Skip:
		t.Status = "skip"
	case result.Fail:
		t.Status = "fail"
	}
	return t
}
