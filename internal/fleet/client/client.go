// Package client sends a host's audit, decision log and review requests to the fleet service.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/dirlock"
	"github.com/skillvisa/skillvisa/internal/evaluate/bundle"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Client speaks for one user on one machine.
type Client struct {
	// URL is the service's address, as the configuration has checked it. TokenFile holds the enrolment token.
	URL, TokenFile string
	Host, User     string
	// Dir keeps the credential, and Requests is the folder of review requests.
	Dir, Requests string
	Log           decisionlog.Log
	// DryRun connects to nothing and writes nothing. The outcome lists what would be sent.
	DryRun bool
	// Transport is nil for the default one.
	Transport http.RoundTripper
}

// New is the client that the settings describe, or nil if they name no service.
func New(c *config.Config) (*Client, error) {
	if c.Fleet.URL == "" {
		return nil, nil
	}
	if config.StateFolder(c.Place) == "" {
		return nil, errors.New("there is no home folder to keep the host's credential in; set XDG_STATE_HOME")
	}
	log, err := c.DecisionLog()
	// The name is only a label, and the service can do without it.
	host, _ := os.Hostname()
	return &Client{
		URL: string(c.Fleet.URL), TokenFile: c.Fleet.TokenFile, Host: host, User: decisionlog.UserName(),
		Dir: filepath.Join(config.StateFolder(c.Place), "fleet"), Requests: c.RequestsFolder(), Log: log,
	}, err
}

// Outcome says what the service has confirmed, or in a dry run what would be sent.
type Outcome struct {
	Enrolled bool
	// Lines counts those of the log.
	Audits, Lines, Requests int
	// Uploads is set in a dry run.
	Uploads []Upload
}

// Upload is the body of one request, before it is gzipped.
type Upload struct {
	URL  string
	Body []byte
}

// Send uploads the log's new lines, the new review requests and the audit, which may be nil.
// Once the service has answered, one that fails does not stop the others.
func (c *Client) Send(ctx context.Context, audit *decision.Report) (Outcome, error) {
	s := &session{Client: c}
	send := func() (err error) {
		if s.stored, err = readCredentials(c.Dir); err != nil {
			return err
		}
		s.account = s.stored.at(c.URL)
		if err := s.connect(ctx); err != nil {
			return err
		}
		return errors.Join(s.sendLog(ctx), s.sendRequests(ctx), s.sendAudit(ctx, audit), s.save())
	}
	var err error
	if c.DryRun {
		err = send()
	} else if err = os.MkdirAll(c.Dir, 0o700); err != nil {
		err = fmt.Errorf("cannot make %s: %w", c.Dir, safefs.Cause(err))
	} else {
		err = dirlock.With(ctx, c.Dir, send)
	}
	return s.outcome, err
}

// session is one run of Send.
type session struct {
	*Client
	outcome Outcome
	stored  *credentials
	account *account
}

func (s *session) save() error {
	if s.DryRun {
		return nil
	}
	return s.stored.save()
}

// connect learns where the log stands. It enrols a host that the service does not know, as after the loss of its database.
func (s *session) connect(ctx context.Context) error {
	var state wire.State
	var err error
	switch {
	case s.DryRun && s.account.ID != "":
		return nil
	case s.account.ID == "":
		state, err = s.enrol(ctx)
	default:
		if state, err = s.do(ctx, call{route: wire.StatePath, token: s.account.Credential}); isStatus(err, http.StatusUnauthorized) {
			state, err = s.enrol(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot sync with %s: %w", s.URL, err)
	}
	if state.ID != s.account.ID {
		s.account.Requests = []string{}
	}
	s.account.ID, s.account.Log = state.ID, state.Log
	return s.save()
}

func (s *session) enrol(ctx context.Context) (state wire.State, err error) {
	if s.TokenFile == "" {
		return state, errors.New("this host is not enrolled; put an enrolment token in a file, and name it under fleet.token_file")
	}
	token, err := bundle.ReadToken(s.TokenFile)
	if err != nil {
		return state, fmt.Errorf("this host is not enrolled, and fleet.token_file does not serve: %w", err)
	}
	body, err := json.Marshal(wire.Enrolment{Host: s.Host, User: s.User, CredentialDigest: wire.Digest([]byte(s.account.Credential))})
	if err != nil {
		return state, err
	}
	if s.DryRun {
		s.outcome.Enrolled, s.outcome.Uploads = true, append(s.outcome.Uploads, Upload{s.URL + wire.EnrolPath, body})
		return state, nil
	}
	// The credential is on the disk before the service can come to expect it.
	if err := s.save(); err != nil {
		return state, err
	}
	if state, err = s.do(ctx, call{route: wire.EnrolPath, token: token, contentType: "application/json", body: body}); err != nil {
		return state, fmt.Errorf("enrolment failed: %w", err)
	}
	s.outcome.Enrolled = true
	return state, nil
}

func (s *session) upload(ctx context.Context, route, contentType string, content []byte, limit int) (wire.State, error) {
	packed, err := wire.Pack(content, limit)
	if err != nil {
		return wire.State{}, err
	}
	if s.DryRun {
		s.outcome.Uploads = append(s.outcome.Uploads, Upload{s.URL + route, content})
		return wire.State{}, nil
	}
	return s.do(ctx, call{route: route, token: s.account.Credential, contentType: contentType, body: packed, packed: true})
}

func (s *session) sendAudit(ctx context.Context, audit *decision.Report) error {
	if audit == nil {
		return nil
	}
	jsonutil.Fill(audit)
	content, err := json.Marshal(audit)
	if err == nil {
		_, err = s.upload(ctx, wire.AuditPath, "application/json", content, wire.MaxAuditBytes)
	}
	if err != nil {
		return fmt.Errorf("the audit was not sent: %w", err)
	}
	s.outcome.Audits++
	return nil
}
