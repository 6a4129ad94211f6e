package request

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	maxPages = 1000
	// maxWaiting bounds the disk that a service can have a reviewer fill.
	maxWaiting = 500
)

// Service is a fleet service, which keeps the requests that hosts have sent.
type Service struct {
	// URL has no slash at its end, and Token is a viewer's.
	URL, Token string
}

// NewService refuses an address over which the token would travel in the clear.
func NewService(address, token string) (*Service, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" {
		return nil, errors.New("write the fleet service's address as https://fleet.example.com, with no user or query")
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	if parsed.Scheme != "https" && !ip.IsLoopback() && parsed.Hostname() != "localhost" {
		return nil, errors.New("the token would travel in the clear; use https://, or http:// with localhost or a loopback address")
	}
	return &Service{strings.TrimRight(address, "/"), token}, nil
}

// key is an id or a cursor, which the service may write as text or as a number.
type key string

func (k *key) UnmarshalJSON(content []byte) error {
	if err := json.Unmarshal(content, (*string)(k)); err != nil {
		return json.Unmarshal(content, (*json.Number)(k))
	}
	return nil
}

// Waiting returns the ids of the requests that are not answered. more is true if there are too many to give them all.
func (s *Service) Waiting(ctx context.Context) (ids []string, more bool, err error) {
	query := ""
	for range maxPages {
		content, err := s.get(ctx, query)
		if err != nil {
			return nil, false, err
		}
		var page struct {
			Items []struct {
				ID       key  `json:"id"`
				Answered bool `json:"answered"`
			} `json:"items"`
			Next key `json:"next"`
		}
		if json.Unmarshal(content, &page) != nil || page.Items == nil {
			return nil, false, fmt.Errorf("%s does not answer as a fleet service does; check the address", s.URL)
		}
		for _, item := range page.Items {
			if !item.Answered && len(ids) == maxWaiting {
				return ids, true, nil
			} else if !item.Answered {
				ids = append(ids, string(item.ID))
			}
		}
		if page.Next == "" || len(page.Items) == 0 {
			return ids, false, nil
		}
		query = "?after=" + url.QueryEscape(string(page.Next))
	}
	return ids, true, nil
}

// File returns the bytes of one request.
func (s *Service) File(ctx context.Context, id string) ([]byte, error) {
	return s.get(ctx, "/"+url.PathEscape(id)+"/file")
}

func (s *Service) get(ctx context.Context, rest string) ([]byte, error) {
	asked, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/api/v1/requests"+rest, nil)
	if err != nil {
		return nil, err
	}
	asked.Header.Set("Authorization", "Bearer "+s.Token)
	// A redirect could take the token elsewhere.
	client := &http.Client{Timeout: 2 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(asked)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", s.URL, errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return io.ReadAll(io.LimitReader(response.Body, MaxBytes+1))
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s refused the token; skillvisa-fleet token viewer makes one", s.URL)
	}
	return nil, fmt.Errorf("%s answered with the status %d", s.URL, response.StatusCode)
}
