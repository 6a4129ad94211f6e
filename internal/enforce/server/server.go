// Package server offers the gate over HTTP. openapi.yaml describes the routes.
package server

import (
	"context"
	"crypto/tls"
	_ "embed" // for the OpenAPI description
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

//go:embed openapi.yaml
var openAPI []byte

const (
	readHeaderTimeout = 5 * time.Second
	readTimeout       = 15 * time.Second
	decisionTimeout   = 10 * time.Second
	writeTimeout      = readTimeout + decisionTimeout + 5*time.Second
	idleTimeout       = 2 * time.Minute
	maxHeaderBytes    = 16 << 10
)

// Gate is one loaded policy, as a *policy.Gate is. It is used concurrently.
type Gate interface {
	Policy() decision.Policy
	Ask(ctx context.Context, query policy.Query) (*decision.Result, error)
	Decide(ctx context.Context, input decision.Input) (decision.Decision, error)
}

// Options configure a Server.
type Options struct {
	// Load reads the configuration and compiles policy.
	Load func(context.Context) (Gate, error)
	// Watch names the folders in which a change calls for a reload.
	Watch []string
	// Token, if set, must come with every request but those for health.
	Token string
	// Hosts are accepted in the Host header, beside loopback names.
	Hosts []string
	TLS   *tls.Config
	Log   *log.Logger
}

// Server answers from the last policy that loaded.
type Server struct {
	Options
	policy    atomic.Pointer[loadedPolicy]
	reloading sync.Mutex
	metrics   metrics
	// checks bounds how many skills are read from disk at once.
	checks chan struct{}
}

// New loads policy for the first time.
func New(ctx context.Context, options Options) (*Server, error) {
	s := &Server{Options: options, checks: make(chan struct{}, 4*runtime.GOMAXPROCS(0))}
	files := fingerprint(s.Watch)
	gate, err := s.Load(ctx)
	if err != nil {
		return nil, err
	}
	s.policy.Store(&loadedPolicy{gate: gate, at: time.Now(), files: files})
	return s, nil
}

// Serve answers until ctx ends, and then finishes the requests under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.handler(listener.Addr()),
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          s.Log,
	}
	if s.TLS != nil {
		listener = tls.NewListener(listener, s.TLS)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	err := server.Shutdown(grace)
	// Serve closes the listener, and with it removes a socket's file.
	<-failed
	return err
}

// route is one path. Its handler returns the value to send as JSON, or a document.
type route struct {
	method, path string
	handle       func(*http.Request) (any, error)
	maxBody      int64
	// public routes need no token.
	public bool
}

type document struct {
	contentType string
	content     []byte
}

func (s *Server) routes() []route {
	return []route{
		{method: http.MethodPost, path: "/v1/check", handle: s.check, maxBody: 64 << 10},
		{method: http.MethodPost, path: "/v1/decide", handle: s.decide, maxBody: 16 << 20},
		{method: http.MethodGet, path: "/healthz", handle: s.health, public: true},
		{method: http.MethodGet, path: "/metrics", handle: func(*http.Request) (any, error) {
			return document{"text/plain; version=0.0.4; charset=utf-8", s.metrics.text(s.policy.Load())}, nil
		}},
		{method: http.MethodGet, path: "/openapi.yaml", handle: func(*http.Request) (any, error) {
			return document{"application/yaml", openAPI}, nil
		}},
	}
}

func (s *Server) handler(address net.Addr) http.Handler {
	routes := map[string]route{}
	for _, route := range s.routes() {
		routes[route.path] = route
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		route := routes[r.URL.Path]
		answer, err := s.answer(w, r, route, address)
		s.metrics.request(route.path, send(w, answer, err), time.Since(start))
	})
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, route route, address net.Addr) (any, error) {
	if err := s.admit(r, route.public, address); err != nil {
		return nil, err
	}
	if route.handle == nil {
		return nil, refuse(http.StatusNotFound, "no such route; GET /openapi.yaml lists them")
	}
	if r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet) {
		w.Header().Set("Allow", route.method)
		return nil, refuse(http.StatusMethodNotAllowed, "%s takes %s", route.path, route.method)
	}
	r.Body = http.MaxBytesReader(w, r.Body, route.maxBody)
	return route.handle(r)
}

// refusal is an error with its own status. Any other is the server's fault.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func send(w http.ResponseWriter, answer any, err error) (status int) {
	body, isDocument := answer.(document)
	if err == nil && !isDocument {
		body.content, err = json.Marshal(answer)
	}
	status = http.StatusOK
	if err != nil {
		status = statusOf(err)
		body.content, _ = json.Marshal(map[string]string{"error": redact.Text(err.Error())})
	}
	if !isDocument {
		body = document{"application/json", append(body.content, '\n')}
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", body.contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body.content) // a client that left needs no answer
	return status
}
