package client

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testfleet"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// world is one host and a stand-in. Requests pass through front, if that is set.
type world struct {
	*Client
	t       *testing.T
	service *testfleet.Service
	front   func(http.ResponseWriter, *http.Request)
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	top := testkit.Tree(t, map[string]string{"token": "\ufeff" + testfleet.Token + "\r\n"})
	w := &world{t: t, service: new(testfleet.Service)}
	w.front = w.service.ServeHTTP
	w.Client = &Client{
		URL: serve(t, func(out http.ResponseWriter, r *http.Request) { w.front(out, r) }), TokenFile: filepath.Join(top, "token"), Host: "laptop", User: "dev",
		Dir: filepath.Join(top, "fleet"), Requests: filepath.Join(top, "requests"), Log: decisionlog.Log{Dir: filepath.Join(top, "log")},
	}
	return w
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// decide logs entries with a path of some length.
func (w *world) decide(entries, length int) {
	for range entries {
		input := decision.Input{Skill: &facts.Skill{ID: "<é>", Path: strings.Repeat("p", length)}}
		w.must(w.Log.Append(decisionlog.NewEntry("check", "1", input, decision.Decision{}, "")))
	}
}

func (w *world) logged() (all []byte) {
	files := w.Log.Files()
	for _, file := range append(files[1:], files[0]) {
		content, err := os.ReadFile(file)
		w.must(err)
		all = append(all, content...)
	}
	return all
}

func (w *world) send() Outcome {
	w.t.Helper()
	outcome, err := w.Send(w.t.Context(), &decision.Report{Host: "laptop"})
	w.must(err)
	return outcome
}

func (w *world) fails(want string) {
	w.t.Helper()
	if _, err := w.Send(w.t.Context(), &decision.Report{}); err == nil || !strings.Contains(err.Error(), want) {
		w.t.Fatalf("got %v, want %q", err, want)
	}
}

func (w *world) received(want []byte) {
	w.t.Helper()
	if hosts := w.service.Hosts; len(hosts) != 1 || !bytes.Equal(hosts[0].Log, want) {
		w.t.Fatalf("%d hosts; the first has %d bytes of log, and not the %d that were logged", len(hosts), len(hosts[0].Log), len(want))
	}
}

func TestLogResumesAcrossRotationsAndBatches(t *testing.T) {
	w := newWorld(t)
	w.Log.MaxBytes = 4000
	for i, entries := range []int{3, 0, 20, 1} {
		w.decide(entries, 10)
		if outcome := w.send(); outcome.Lines != entries || outcome.Enrolled != (i == 0) || outcome.Audits != 1 {
			t.Errorf("after %d entries: %+v", entries, outcome)
		}
		w.received(w.logged())
	}
	w.Log.MaxBytes = 0
	w.decide(6, 800<<10)
	w.send()
	w.received(w.logged())
}

func TestLostAnswersDoubleNothing(t *testing.T) {
	w := newWorld(t)
	w.decide(3, 10)
	answered := map[string]bool{}
	w.front = func(out http.ResponseWriter, r *http.Request) {
		if answered[r.URL.Path] || r.URL.Path == wire.AuditPath {
			w.service.ServeHTTP(out, r)
			return
		}
		answered[r.URL.Path] = true
		w.service.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}
	w.send()
	w.received(w.logged())
}

func TestAnOutageLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.send()
	w.decide(2, 10)
	testkit.Write(t, w.Requests, map[string]string{"a": "one"})
	for want, front := range map[string]http.HandlerFunc{
		"404":                         http.NotFound,
		"not that of a fleet service": func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, "{}") },
	} {
		w.front = front
		w.fails(want)
	}
	// One refused upload does not hold up the others.
	w.front = func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == wire.LogPath {
			http.Error(out, `{"error": "no room"}`, http.StatusRequestEntityTooLarge)
		} else {
			w.service.ServeHTTP(out, r)
		}
	}
	w.fails("no room")
	if host := w.service.Hosts[0]; len(host.Audits) != 2 || len(host.Requests) != 1 {
		t.Errorf("%+v", host)
	}
	w.front = w.service.ServeHTTP
	w.send()
	w.received(w.logged())
}

func TestARewoundLogIsSentFromItsStart(t *testing.T) {
	w := newWorld(t)
	w.decide(3, 10)
	w.send()
	before := w.logged()
	w.must(os.RemoveAll(w.Log.Dir))
	w.decide(5, 10)
	w.send()
	w.send()
	w.received(append(before, w.logged()...))
}

func TestDamagedLinesTravelOnce(t *testing.T) {
	w := newWorld(t)
	w.decide(1, 10)
	damage := func(text string) { w.must(os.WriteFile(w.Log.Files()[0], append(w.logged(), text+"\n"...), 0o600)) }
	damage("not \xff an entry")
	w.send()
	w.send()
	w.decide(1, 10)
	w.send()
	w.received(w.logged())

	long := strings.Repeat("x", wire.MaxLogBytes)
	damage(long)
	w.decide(1, 10)
	w.fails("too long to send")
	w.send()
	w.received(bytes.Replace(w.logged(), []byte(long+"\n"), nil, 1))
}

func TestRequestsAreSentOnce(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.Requests, map[string]string{"a": "one\xff", "copy": "one\xff", ".partial": "half", "folder/b": "nested"})
	testkit.Link(t, w.Requests, "link", w.TokenFile)
	w.send()
	testkit.Write(t, w.Requests, map[string]string{"b": "two"})
	w.send()
	w.send()
	if got := w.service.Hosts[0].Requests; !slices.Equal(got, []string{"one\xff", "two"}) {
		t.Errorf("%q", got)
	}
}

func TestEnrolment(t *testing.T) {
	w := newWorld(t)
	w.decide(2, 10)
	token := w.TokenFile
	w.TokenFile = ""
	w.fails("name it under fleet.token_file")
	w.TokenFile = filepath.Join(testkit.Tree(t, map[string]string{"token": "wrong"}), "token")
	w.fails("enrolment failed: the server answered 401")
	w.TokenFile = token
	w.send()

	// The token is needed only once.
	w.TokenFile = ""
	w.send()

	// A service that has lost its data gets all that the host still has. A retired host stays retired.
	w.TokenFile, w.service.Hosts = token, nil
	w.send()
	w.received(w.logged())
	w.service.Hosts[0].Retired = true
	w.fails("403")
	w.received(w.logged())
}

func TestTheCredentialStaysWithItsService(t *testing.T) {
	w := newWorld(t)
	w.send()
	stored, err := readCredentials(w.Dir)
	w.must(err)
	credential, first := stored.Accounts[0].Credential, w.URL

	var calls, leaks atomic.Int32
	second := new(testfleet.Service)
	other := serve(t, func(out http.ResponseWriter, r *http.Request) {
		if calls.Add(1); strings.Contains(r.Header.Get("Authorization"), credential) {
			leaks.Add(1)
		}
		second.ServeHTTP(out, r)
	})
	w.front = func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, other+r.URL.Path, http.StatusTemporaryRedirect)
	}
	if w.fails("redirect is never followed"); calls.Load() != 0 {
		t.Error("the redirect was followed")
	}
	w.URL = other
	if !w.send().Enrolled || leaks.Load() != 0 {
		t.Error("another address got the credential")
	}
	w.URL, w.front = first, w.service.ServeHTTP
	w.must(os.Chmod(stored.path, 0o644))
	if w.send().Enrolled {
		t.Error("the first credential was lost")
	}
	if info, err := os.Stat(stored.path); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm() != 0o600) {
		t.Errorf("%v, %v", info, err)
	}
}

func TestADryRunShowsWhatIsThenSent(t *testing.T) {
	w := newWorld(t)
	w.decide(2, 10)
	w.DryRun = true
	if outcome := w.send(); len(outcome.Uploads) != 3 || len(w.service.Hosts) != 0 {
		t.Errorf("%+v", outcome)
	}
	if _, err := os.Stat(w.Dir); err == nil {
		t.Error("a dry run wrote")
	}
	w.DryRun = false
	w.send()
	host := w.service.Hosts[0]
	earlier := len(host.Log)
	w.decide(1, 10)
	testkit.Write(t, w.Requests, map[string]string{"a": "one"})
	w.DryRun = true
	var shown []string
	for _, upload := range w.send().Uploads {
		shown = append(shown, string(upload.Body))
	}
	w.DryRun = false
	w.send()
	if sent := []string{string(host.Log[earlier:]), host.Requests[0], host.Audits[1]}; !slices.Equal(shown, sent) {
		t.Errorf("shown %q\nsent %q", shown, sent)
	}
}

func TestStoredCredentialsOpenWhole(t *testing.T) {
	sample, err := os.ReadFile(filepath.Join("testdata", "v1", credentialsFile))
	if err != nil {
		t.Fatal(err)
	}
	sample = bytes.ReplaceAll(sample, []byte("\r"), nil)
	dir := testkit.Tree(t, map[string]string{credentialsFile: string(sample)})
	stored, err := readCredentials(dir)
	if err != nil || stored.at("https://fleet.example.com").Credential != "sample-credential" || stored.save() != nil {
		t.Fatalf("%+v, %v", stored, err)
	}
	if saved, _ := os.ReadFile(stored.path); !bytes.Equal(bytes.TrimSpace(saved), bytes.TrimSpace(sample)) {
		t.Errorf("it became %s", saved)
	}
	for content, want := range map[string]string{`{"version": 2}`: "upgrade it", `{"version": 1, "accounts": [null]}`: "damaged", "": "damaged"} {
		if _, err := readCredentials(testkit.Tree(t, map[string]string{credentialsFile: content})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
