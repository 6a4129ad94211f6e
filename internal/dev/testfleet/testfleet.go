// Package testfleet is a stand-in for the fleet service, which keeps in memory what hosts send.
package testfleet

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

// Token is the one enrolment token that it takes.
const Token = "enrolment-token"

// Host is all that arrived from one host. Nothing is dropped as a duplicate, so that a test can see one.
type Host struct {
	wire.Enrolment
	State            wire.State
	Log              []byte
	Audits, Requests []string
	Retired          bool
}

// Service answers the routes of package wire. Read its fields only while no request is under way.
type Service struct {
	Hosts []*Host

	mu sync.Mutex
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	host, status := s.take(r)
	w.WriteHeader(status)
	if status == http.StatusOK {
		_ = json.NewEncoder(w).Encode(host.State)
	} else {
		_ = json.NewEncoder(w).Encode(wire.Problem{Error: "refused by the stand-in"})
	}
}

func (s *Service) take(r *http.Request) (*Host, int) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	digest := wire.Digest([]byte(token))
	var enrolment wire.Enrolment
	enrolling := r.URL.Path == wire.EnrolPath && token == Token && json.NewDecoder(r.Body).Decode(&enrolment) == nil
	if enrolling {
		digest = enrolment.CredentialDigest
	}
	i := slices.IndexFunc(s.Hosts, func(h *Host) bool { return h.CredentialDigest == digest })
	if i < 0 && !enrolling {
		return nil, http.StatusUnauthorized
	} else if i < 0 {
		i, s.Hosts = len(s.Hosts), append(s.Hosts, &Host{Enrolment: enrolment, State: wire.State{ID: r.RemoteAddr + digest}})
	}
	host := s.Hosts[i]
	if host.Retired {
		return nil, http.StatusForbidden
	} else if enrolling || r.URL.Path == wire.StatePath {
		return host, http.StatusOK
	}
	limit := map[string]int{wire.AuditPath: wire.MaxAuditBytes, wire.LogPath: wire.MaxLogBytes, wire.RequestPath: wire.MaxRequestBytes}[r.URL.Path]
	body, err := wire.Unpack(r.Body, limit)
	switch {
	case err != nil || r.Header.Get("Content-Encoding") != "gzip":
		return nil, http.StatusBadRequest
	case r.URL.Path == wire.AuditPath:
		host.Audits = append(host.Audits, string(body))
	case r.URL.Path == wire.RequestPath:
		host.Requests = append(host.Requests, string(body))
	case r.URL.Query().Get(wire.AfterParameter) == host.State.Log:
		var last decisionlog.Entry
		if json.Unmarshal(body[bytes.LastIndexByte(body[:len(body)-1], '\n')+1:], &last) != nil {
			return nil, http.StatusBadRequest
		}
		host.Log, host.State.Log = append(host.Log, body...), decisionlog.Head{Seq: last.Link.Seq, Hash: last.Link.Hash}.String()
	}
	return host, http.StatusOK
}
