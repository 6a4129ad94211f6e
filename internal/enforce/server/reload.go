package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/redact"
)

const (
	maxWatchedEntries = 20_000
	maxWatchedDepth   = 16
)

// loadedPolicy is replaced whole, so that each request sees one policy.
type loadedPolicy struct {
	gate Gate
	at   time.Time
	// files is the state of the watched folders at the last attempt, and failure is why that attempt failed.
	files   state
	failure error
}

type state [sha256.Size]byte

// Reload loads policy again. If that fails, the last good one stays.
func (s *Server) Reload(ctx context.Context) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	last, files := s.policy.Load(), fingerprint(s.Watch)
	gate, err := s.Load(ctx)
	if ctx.Err() != nil || fingerprint(s.Watch) != files {
		// What was read may be half of a change. Follow tries again once the files rest.
		return
	}
	if err != nil {
		s.metrics.reloads.failed.Add(1)
		s.policy.Store(&loadedPolicy{gate: last.gate, at: last.at, files: files, failure: err})
		s.Log.Printf("keeping policy %s, as the new one does not load: %s", last.gate.Policy().Digest, escape.Text(redact.Text(err.Error())))
		return
	}
	s.metrics.reloads.succeeded.Add(1)
	s.policy.Store(&loadedPolicy{gate: gate, at: time.Now(), files: files})
	s.Log.Printf("loaded policy %s", gate.Policy().Digest)
}

// Follow reloads on each signal, and when the watched folders have changed and then rested for one
// interval: a file caught while it is being saved can be a valid, empty policy. It returns when ctx ends.
func (s *Server) Follow(ctx context.Context, interval time.Duration, signals <-chan os.Signal) {
	ticks := time.Tick(interval) // nil, and so never ready, unless the interval is positive
	var previous state
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			s.Reload(ctx)
		case <-ticks:
			present := fingerprint(s.Watch)
			if present == previous && present != s.policy.Load().files {
				s.Reload(ctx)
			}
			previous = present
		}
	}
}

// fingerprint sums the names, sizes and times of all files below the folders. It follows links,
// by which mounted configuration is often swapped.
func fingerprint(folders []string) state {
	sum := sha256.New()
	for _, folder := range folders {
		budget := maxWatchedEntries
		describe(sum, folder, maxWatchedDepth, &budget)
	}
	return state(sum.Sum(nil))
}

func describe(w io.Writer, path string, depth int, budget *int) {
	info, err := os.Stat(path)
	if *budget--; err != nil {
		return
	}
	if !info.IsDir() {
		fmt.Fprintln(w, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
		// Some deployments give every file one fixed time, and swap a link.
		target, _ := filepath.EvalSymlinks(path)
		fmt.Fprintln(w, target)
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if depth > 0 && *budget > 0 && entry.Name() != ".git" && isPolicyInput(entry) {
			describe(w, filepath.Join(path, entry.Name()), depth-1, budget)
		}
	}
}

// isPolicyInput leaves out a log kept among the settings, which would never let them rest.
func isPolicyInput(entry os.DirEntry) bool {
	extension := filepath.Ext(entry.Name())
	return extension != ".jsonl" && extension != ".log" && extension != ".lock"
}

type health struct {
	// Status is "stale" while the files on disk do not load.
	Status       string    `json:"status"`
	PolicyDigest string    `json:"policy_digest"`
	LoadedAt     time.Time `json:"loaded_at"`
}

func (s *Server) health(*http.Request) (any, error) {
	policy := s.policy.Load()
	answer := health{Status: "ok", PolicyDigest: policy.gate.Policy().Digest, LoadedAt: policy.at.UTC()}
	if policy.failure != nil {
		answer.Status = "stale"
	}
	return answer, nil
}
