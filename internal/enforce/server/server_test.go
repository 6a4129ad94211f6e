package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

const token = "0123456789abcdef"

var goodFacts = func() string {
	skill := facts.Skill{Schema: facts.Schema, ID: "good", Path: "/s", Tier: facts.TierProject, Digest: "sha256:1"}
	jsonutil.Fill(&skill)
	text, _ := json.Marshal(skill)
	return string(text)
}()

// fakeGate allows the skill named good. Its digest is the content of the file that it was loaded from.
type fakeGate struct {
	digest string
	during func()
}

func (g fakeGate) Policy() decision.Policy { return decision.Policy{Digest: g.digest} }

func (g fakeGate) Ask(ctx context.Context, query policy.Query) (*decision.Result, error) {
	skill := query.Skill
	if err := map[string]error{"gone": audit.ErrNotFound, "/outside": audit.ErrNotFound, "slow": context.DeadlineExceeded}[skill]; err != nil {
		return nil, err
	}
	var result decision.Result
	err := readBody(&http.Request{Body: io.NopCloser(strings.NewReader(strings.Replace(goodFacts, "good", skill, 1)))}, &result.Skill)
	if err == nil {
		result.Decision, err = g.Decide(ctx, decision.Input{Skill: result.Skill})
	}
	return &result, err
}

func (g fakeGate) Decide(_ context.Context, input decision.Input) (decision.Decision, error) {
	if g.during != nil {
		g.during()
	}
	if input.Skill.ID == "fault" {
		return decision.Decision{Allow: true}, errors.New("rule.rego:1: divide by zero")
	}
	allow := input.Skill.ID == "good" && input.Request.Action != decision.ActionRun
	return decision.Decision{Allow: allow, PolicyDigest: g.digest, Findings: []decision.Finding{}}, nil
}

func newServer(t *testing.T, options Options) (s *Server, dir string) {
	dir = testkit.Tree(t, map[string]string{"policy": "one"})
	options.Watch, options.Log = []string{dir}, log.New(io.Discard, "", 0)
	if options.Load == nil {
		options.Load = func(context.Context) (Gate, error) {
			content, err := os.ReadFile(filepath.Join(dir, "policy"))
			if string(content) == "broken" {
				err = errors.New("broken")
			}
			return fakeGate{digest: string(content)}, err
		}
	}
	s, err := New(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return s, dir
}

// client calls one server that the test started.
type client struct {
	*testing.T
	http *http.Client
	stop func() error
}

func start(t *testing.T, s *Server, address string) client {
	listener, err := Listen(address, s.Token)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()
	dial := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial(listener.Addr().Network(), listener.Addr().String())
	}
	return client{t, &http.Client{Transport: &http.Transport{DialContext: dial}}, func() error { cancel(); return <-ended }}
}

func (c client) call(method, path, body string, headers ...string) (status int, answer string) {
	c.Helper()
	request, _ := http.NewRequest(method, "http://localhost:1"+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := c.http.Do(request)
	if err != nil {
		c.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func TestAnswersAndTheirDescription(t *testing.T) {
	s, _ := newServer(t, Options{})
	c := start(t, s, "127.0.0.1:0")
	with := func(old, replacement string) string { return strings.Replace(goodFacts, old, replacement, 1) }
	for _, test := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"/v1/check", `{"skill":"good","harness":"claude"}`, 200, `"allow":true`},
		{"/v1/check", "\xef\xbb\xbf" + `{"skill":"bad"}` + "\r\n", 200, `"allow":false`},
		{"/v1/check", `{"skill":"gone"}`, 404, "no such skill"},
		{"/v1/check", `{"skill":"/outside"}`, 403, "inside the roots"},
		{"/v1/check", `{"skill":"fault"}`, 500, "divide by zero"},
		{"/v1/check", `{"skill":"slow"}`, 503, "deadline"},
		{"/v1/check", `{"skill":"good","harness":"vim"}`, 400, "one of skillware, claude"},
		{"/v1/check", `{"skil":"good"}`, 400, "unknown field"},
		{"/v1/check", `{"skill":1}`, 400, "skill cannot be a JSON number"},
		{"/v1/check", `{}`, 400, "an id or a path"},
		{"/v1/check", ``, 400, "a JSON object"},
		{"/v1/check", `{"skill":"` + strings.Repeat("x", 64<<10) + `"}`, 413, "larger than"},
		{"/v1/decide", goodFacts, 200, `"allow":true`},
		{"/v1/decide", with("good", "bad"), 200, `"allow":false`},
		{"/v1/decide", `{"skill":` + goodFacts + `}`, 200, `"allow":true`},
		{"/v1/decide", `{"skill":` + goodFacts + `,"request":{"action":"run"}}`, 200, `"allow":false`},
		{"/v1/decide", `{"skill":` + goodFacts + `,"request":{"action":"fly"}}`, 400, "request.action"},
		{"/v1/decide", with(`"id"`, `"skill":`+goodFacts+`,"id"`), 400, "not both"},
		{"/v1/decide", with("good", "fault"), 500, "divide by zero"},
		{"/v1/decide", with("project", "trusted"), 400, "tier"},
		{"/v1/decide", with(`,"problems":[]`, ""), 400, "problems"},
		{"/v1/decide", with(`"digest":"sha256:1",`, ""), 400, "digest"},
		{"/v1/decide", regexp.MustCompile(`"declared":{.*?},`).ReplaceAllString(goodFacts, ""), 400, "declared"},
		{"/v1/decide", `{"skill":` + with(`"present":false,`, "") + `}`, 400, "declared.present"},
		{"/v1/decide", goodFacts + "\n" + goodFacts, 400, "one JSON object"},
		{"/v1/decide", `{}`, 400, "schema"},
		{"/v1/decide", `null`, 400, "schema"},
		{"/v1/decide", strings.Repeat(" ", 16<<20+1), 413, "larger than"},
		{"/healthz", "", 200, `"status":"ok","policy_digest":"one"`},
	} {
		method := http.MethodPost
		if test.path == "/healthz" {
			method = http.MethodGet
		}
		status, answer := c.call(method, test.path, test.body)
		if status != test.status || !strings.Contains(answer, test.want) || status != 200 && strings.Contains(answer, `"allow"`) {
			t.Errorf("%s %.60s: got %d %s", test.path, test.body, status, answer)
		}
		expectDescribed(t, method, test.path, status, answer)
	}

	for path, want := range map[string]int{"/v1/check": 405, "/nowhere": 404, "/openapi.yaml": 200} {
		if status, _ := c.call(http.MethodGet, path, ""); status != want {
			t.Errorf("GET %s: got %d", path, status)
		}
	}
	_, metrics := c.call(http.MethodGet, "/metrics", "")
	for _, want := range []string{
		`skillvisa_decisions_total{route="/v1/check",verdict="deny"} 1`,
		`skillvisa_decisions_total{route="/v1/decide",verdict="allow"} 2`,
		`skillvisa_http_requests_total{route="other",code="404"} 1`,
		`skillvisa_http_request_duration_seconds_bucket{route="/v1/check",le="+Inf"} 13`,
		`skillvisa_policy_info{digest="one"} 1`,
	} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("no %s in\n%s", want, metrics)
		}
	}
}

func dig(value any, keys ...string) any {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func description(t *testing.T) (described any) {
	if err := yaml.Unmarshal(openAPI, &described); err != nil {
		t.Fatal(err)
	}
	return described
}

func expectDescribed(t *testing.T, method, path string, status int, answer string) {
	t.Helper()
	described := description(t)
	response := dig(described, "paths", path, strings.ToLower(method), "responses", strconv.Itoa(status))
	if shared, ok := dig(response, "$ref").(string); ok {
		response = dig(described, strings.Split(shared, "/")[1:]...)
	}
	pointer, ok := dig(response, "content", "application/json", "schema", "$ref").(string)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:openapi", described); !ok || err != nil {
		t.Fatalf("%s %s %d is not described: %v", method, path, status, err)
	}
	value, _ := jsonschema.UnmarshalJSON(strings.NewReader(answer))
	if err := compiler.MustCompile("urn:openapi" + pointer).Validate(value); err != nil {
		t.Errorf("%s %s %d: %v", method, path, status, err)
	}
}

func TestEveryRouteIsDescribed(t *testing.T) {
	paths, routes := dig(description(t), "paths").(map[string]any), new(Server).routes()
	for _, route := range routes {
		if dig(paths, route.path, strings.ToLower(route.method)) == nil || len(paths) != len(routes) {
			t.Errorf("%s %s: the description has %d paths for %d routes", route.method, route.path, len(paths), len(routes))
		}
	}
}

func TestShutdownFinishesRequestsUnderWay(t *testing.T) {
	entered, release := make(chan bool), make(chan bool)
	s, _ := newServer(t, Options{Load: func(context.Context) (Gate, error) {
		return fakeGate{during: func() { entered <- true; <-release }}, nil
	}})
	c := start(t, s, "127.0.0.1:0")
	stopped := make(chan error)
	go func() {
		<-entered
		time.AfterFunc(50*time.Millisecond, func() { close(release) })
		stopped <- c.stop()
	}()
	if status, _ := c.call(http.MethodPost, "/v1/decide", goodFacts); status != 200 {
		t.Errorf("got %d", status)
	}
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
