package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvisa/skillvisa/internal/dev/testfleet"
)

func init() { scriptCommands["standin"] = standIn }

// standin starts a stand-in for the fleet service at $FLEET. It keeps what its host
// has sent in got-audit.json, got-log.jsonl and got-requests.txt.
func standIn(ts *testscript.TestScript, _ bool, _ []string) {
	service := new(testfleet.Service)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorded := httptest.NewRecorder()
		service.ServeHTTP(recorded, r)
		for _, host := range service.Hosts {
			for name, content := range map[string]string{"audit.json": strings.Join(host.Audits[max(0, len(host.Audits)-1):], ""), "log.jsonl": string(host.Log), "requests.txt": strings.Join(host.Requests, "")} {
				_ = os.WriteFile(ts.MkAbs("got-"+name), []byte(content), 0o644)
			}
		}
		w.WriteHeader(recorded.Code)
		_, _ = recorded.Body.WriteTo(w)
	}))
	ts.Defer(server.Close)
	ts.Setenv("FLEET", server.URL)
}
