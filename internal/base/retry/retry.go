// Package retry repeats a request to a service that fails for a moment.
package retry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxTries   = 4
	maxElapsed = 2 * time.Minute
)

// Do calls attempt until it succeeds, fails for good or runs out of tries, and returns its last result.
func Do[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := attempt()
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			err = Stop(err)
		}
		if status, ok := errors.AsType[*StatusError](err); ok && !status.Transient() {
			err = Stop(err)
		}
		return result, err
	}, backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(maxElapsed))
}

// Stop marks an error that another try would not mend.
func Stop(err error) error { return backoff.Permanent(err) }

// StatusError is an HTTP answer other than the one wanted. Header may be nil.
type StatusError struct {
	Code   int
	Header http.Header
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}

// Transient reports whether the same request may succeed later.
func (e *StatusError) Transient() bool {
	return e.Code >= http.StatusInternalServerError || e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
}

// Unwrap tells Do how many seconds the server asked it to wait.
func (e *StatusError) Unwrap() error {
	if seconds, err := strconv.ParseUint(e.Header.Get("Retry-After"), 10, 31); err == nil {
		return backoff.RetryAfter(int(seconds))
	}
	return nil
}
