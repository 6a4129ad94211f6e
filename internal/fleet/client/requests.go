package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

// sendRequests sends each file in the folder once, and leaves it there.
func (s *session) sendRequests(ctx context.Context) error {
	files, err := os.ReadDir(s.Requests)
	if err != nil && !safefs.IsAbsent(err) {
		return fmt.Errorf("cannot read the requests in %s: %w", s.Requests, safefs.Cause(err))
	}
	sent := []string{}
	var failures []error
	for _, file := range files {
		// A hidden file may be half written, and a link could lead to anything.
		if strings.HasPrefix(file.Name(), ".") || !file.Type().IsRegular() {
			continue
		}
		path := filepath.Join(s.Requests, file.Name())
		content, err := safefs.ReadFile(path, wire.MaxRequestBytes)
		digest := wire.Digest(content)
		if err == nil && !slices.Contains(s.account.Requests, digest) && !slices.Contains(sent, digest) {
			if _, err = s.upload(ctx, wire.RequestPath, "application/octet-stream", content, wire.MaxRequestBytes); err == nil {
				s.outcome.Requests++
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the request %s was not sent: %w", path, safefs.Cause(err)))
		} else {
			sent = append(sent, digest)
		}
	}
	s.account.Requests = sent
	return errors.Join(failures...)
}
