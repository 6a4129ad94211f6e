package bundle

import (
	"bytes"
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// serveWithOPA starts the real program on a bundle, and returns the address of the decision.
func serveWithOPA(t *testing.T, packed []byte) string {
	t.Helper()
	program, err := exec.LookPath("opa")
	if err != nil {
		t.Skip("the opa program is not on PATH")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()

	var output bytes.Buffer
	server := exec.CommandContext(t.Context(), program, "run", "--server", "--skip-version-check", "--addr", address, "--bundle", "bundle.tar.gz")
	server.Dir, server.Stderr = testkit.Tree(t, map[string]string{"bundle.tar.gz": string(packed)}), &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	for {
		select {
		case err := <-ended:
			t.Fatalf("opa ended: %v\n%s", err, &output)
		case <-time.After(20 * time.Millisecond):
		}
		if response, err := http.Get("http://" + address + "/health?bundles"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			t.Cleanup(func() { <-ended })
			return "http://" + address + "/v1/data/skillvisa/decision?strict-builtin-errors=true"
		}
	}
}

func askOPA(t *testing.T, address string, input *decision.Input) decision.Decision {
	t.Helper()
	jsonutil.Fill(input)
	response, err := http.Post(address, "application/json", bytes.NewReader(must(json.Marshal(map[string]any{"input": input}))))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var answer struct{ Result decision.Decision }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %v", response.Status, err)
	}
	return answer.Result
}

func TestStockOPAGivesOurDecisionForEveryFixture(t *testing.T) {
	testkit.Machine(t, nil)
	fixtures := filepath.Join("..", "..", "..", "fixtures")
	auditor, err := audit.New(audit.Options{Dir: filepath.Join(fixtures, "demo")})
	if err != nil {
		t.Fatal(err)
	}
	skills, _, err := auditor.Audit(t.Context(), "..")
	layers, _ := filepath.Glob(filepath.Join(fixtures, "organisations", "*"))
	if err != nil || len(skills) < 8 || len(layers) < 5 {
		t.Fatalf("%d skills, %d layers, %v", len(skills), len(layers), err)
	}
	inputs := []*decision.Input{{}}
	for _, skill := range skills {
		for _, action := range []string{decision.ActionLoad, decision.ActionRun} {
			inputs = append(inputs, &decision.Input{Skill: skill, Request: decision.Request{Action: action, Time: time.Date(2027, 1, 15, 0, 0, 0, 0, time.UTC)}})
		}
	}
	for _, layer := range append(layers, filepath.Join("testdata", "v1", "layer")) {
		t.Run(filepath.Base(layer), func(t *testing.T) {
			c, program := load(t, layer)
			compiled, err := program.Compile(false)
			if err != nil {
				t.Fatal(err)
			}
			address := serveWithOPA(t, must(Build(c, program, 1, time.Time{})))
			for _, input := range inputs {
				want, err := compiled.Decide(t.Context(), input)
				if got := askOPA(t, address, input); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("OPA says %+v\nwe say %+v, %v", got, want, err)
				}
			}
		})
	}
}
