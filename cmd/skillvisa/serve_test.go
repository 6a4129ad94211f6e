package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy/decision"
)

var soak = flag.Duration("soak", time.Second, "how long TestServeHoldsClientsThroughReloads keeps its clients busy")

// servedMachine has the skills one and two in a root, and one outside the roots.
func servedMachine(t testing.TB) (top string) {
	skill := func(name string) string { return "---\nname: " + name + "\ndescription: UNSEEN.\n---\nUNSEEN\n" }
	top = testkit.Machine(t, map[string]string{
		"app/.git/HEAD":                    "",
		"app/.claude/skills/one/SKILL.md":  skill("one"),
		"app/.claude/skills/two/SKILL.md":  skill("two"),
		"app/drafts/idea/SKILL.md":         skill("idea"),
		"app/skills/kit/tool/skill.py":     "",
		"elsewhere/private/SKILL.md":       skill("private"),
		"elsewhere/private/skill.py":       "",
		"app/.skillvisa/policies/not.rego": ruleDenying("two"),
	})
	t.Setenv("TEST_SYSTEM", filepath.Join(top, "system"))
	return top
}

func ruleDenying(id string) string {
	return fmt.Sprintf("package rules.serve.not_this\n\ndeny contains \"not this one\" if input.skill.id == %q\n", id)
}

// runningServer is a skillvisa serve that the test started on a free loopback port.
type runningServer struct {
	testing.TB
	url    string
	client *http.Client
}

func startServer(t testing.TB, top string) runningServer {
	process := exec.Command("skillvisa", "-C", filepath.Join(top, "app"), "serve", "--listen", "127.0.0.1:0", "--reload-interval", "20ms")
	stderr, err := process.StderrPipe()
	if err = cmp.Or(err, process.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stderr)
	s := runningServer{TB: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if runtime.GOOS == "windows" {
			_, _ = process.Process.Kill(), process.Wait()
		} else if err := cmp.Or(process.Process.Signal(os.Interrupt), process.Wait()); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	})
	first, _ := lines.ReadString('\n')
	var listening bool
	if _, s.url, listening = strings.Cut(strings.TrimSpace(first), "listening on "); !listening {
		t.Fatalf("the server said %q", first)
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	return s
}

// call sends a POST, or a GET if there is no body, and decodes the answer.
func (s runningServer) call(path string, body []byte, into any) (status int) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	response, err := s.client.Do(request)
	if err != nil {
		s.Error(err)
		return 0
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err = cmp.Or(err, json.Unmarshal(content, into)); err != nil {
		s.Error(err)
	}
	return response.StatusCode
}

func (s runningServer) check(skill, harness string) (result decision.Result, status int) {
	body, _ := json.Marshal(map[string]string{"skill": skill, "harness": harness})
	status = s.call("/v1/check", body, &result)
	return result, status
}

func (s runningServer) facts(skill string) []byte {
	result, _ := s.check(skill, "")
	document, _ := json.Marshal(result.Skill)
	return document
}

type serverHealth struct {
	Status string `json:"status"`
	Digest string `json:"policy_digest"`
}

// await returns the server's health once it is as wanted.
func (s runningServer) await(wanted func(serverHealth) bool) (health serverHealth) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if s.call("/healthz", nil, &health); wanted(health) {
			return health
		}
	}
	s.Errorf("the server stays at %+v", health)
	return health
}

func TestServeChecksOnlyInsideTheRoots(t *testing.T) {
	top := servedMachine(t)
	s := startServer(t, top)
	for _, c := range []struct {
		skill, harness string
		status         int
		allow          bool
	}{
		{"one", "", 200, true},
		{"one", "claude", 200, true},
		{"two", "", 200, false},
		{"kit/tool", "skillware", 200, true},
		{filepath.Join(top, "app", ".claude", "skills", "one"), "", 200, true},
		{"./.claude/skills/two", "", 200, false},
		{"one", "codex", 404, false},
		{"drafts/idea", "", 404, false},
		{"./drafts/idea", "", 403, false},
		{filepath.Join(top, "elsewhere", "private"), "", 403, false},
		{filepath.Join(top, "elsewhere", "absent"), "", 403, false},
		{"kit/../../../elsewhere/private", "skillware", 403, false},
		{`kit\..\..\..\elsewhere\private`, "skillware", 403, false},
	} {
		if result, status := s.check(c.skill, c.harness); status != c.status || result.Decision.Allow != c.allow {
			t.Errorf("%s in %q: got %d, allow %v", c.skill, c.harness, status, result.Decision.Allow)
		}
	}

	testkit.Link(t, top, "app/.claude/skills/one/link", filepath.Join(top, "elsewhere", "private"))
	if result, status := s.check("one", ""); status != 200 || result.Decision.Allow {
		t.Errorf("a skill that changed: got %d %+v", status, result.Decision)
	}
	logged, err := os.ReadFile(filepath.Join(top, "home", ".local", "state", "skillvisa", "decisions.jsonl"))
	if got := bytes.Count(logged, []byte(`"serve"`)); got != 7 {
		t.Errorf("%d of 7 decisions are in the log: %v", got, err)
	}
}

// Each answer names its policy, so it can be held to that policy's verdict, whenever the reload came.
func TestServeHoldsClientsThroughReloads(t *testing.T) {
	top := servedMachine(t)
	s := startServer(t, top)
	documents := map[string][]byte{"one": s.facts("one"), "two": s.facts("two")}
	before := s.await(func(serverHealth) bool { return true }).Digest

	var clients sync.WaitGroup
	var done, reloaded atomic.Bool
	var answers [2]atomic.Int64
	for i := range 64 {
		clients.Go(func() {
			for n, last := i, false; !last && !t.Failed(); n++ {
				last = done.Load()
				skill, mustBeNew := []string{"one", "two"}[n%2], reloaded.Load()
				var answer decision.Decision
				var status int
				if n/2%2 == 0 {
					status = s.call("/v1/decide", documents[skill], &answer)
				} else {
					var result decision.Result
					result, status = s.check(skill, "claude")
					answer = result.Decision
				}
				policy, allowed := 1, "two"
				if answer.PolicyDigest == before {
					policy, allowed = 0, "one"
				}
				if answers[policy].Add(1); status != 200 || answer.Allow != (skill == allowed) || mustBeNew && policy == 0 {
					t.Errorf("%s: got %d %+v", skill, status, answer)
				}
			}
		})
	}
	publish := func(rule string, wanted func(serverHealth) bool) serverHealth {
		time.Sleep(*soak / 3)
		if err := atomicfile.Write(filepath.Join(top, "app", ".skillvisa", "policies", "not.rego"), []byte(rule), 0o644); err != nil {
			t.Error(err)
		}
		return s.await(wanted)
	}
	if kept := publish("package {", func(h serverHealth) bool { return h.Status == "stale" }); kept.Digest != before {
		t.Errorf("a broken policy replaced the good one: %+v", kept)
	}
	publish(ruleDenying("one"), func(h serverHealth) bool { return h.Status == "ok" && h.Digest != before })
	reloaded.Store(true)
	time.Sleep(*soak / 3)
	done.Store(true)
	clients.Wait()

	t.Logf("%d answers under the first policy, %d under the second", answers[0].Load(), answers[1].Load())
	if answers[0].Load() == 0 || answers[1].Load() == 0 {
		t.Error("one of the policies answered nothing")
	}
}

func BenchmarkServe(b *testing.B) {
	s := startServer(b, servedMachine(b))
	for path, body := range map[string][]byte{"decide": s.facts("one"), "check": []byte(`{"skill":"one","harness":"claude"}`)} {
		b.Run(path, func(b *testing.B) {
			b.SetParallelism(max(1, 64/runtime.GOMAXPROCS(0)))
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if status := s.call("/v1/"+path, body, &struct{}{}); status != 200 {
						b.Errorf("got %d", status)
					}
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
		})
	}
}
