package bundle

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxExpiryYears keeps an expiry within the times that Rego can compare.
const maxExpiryYears = 200

// ParseExpiry reads a day in UTC, which counts whole, an RFC 3339 time, or a span from now such as 30d or 12h. Empty text is never.
func ParseExpiry(text string, now time.Time) (expires time.Time, err error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		expires = day.AddDate(0, 0, 1)
	} else if span, err := time.ParseDuration(text); err == nil {
		expires = now.Add(span)
	} else if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		expires = now.UTC().AddDate(0, 0, int(days))
	} else if expires, err = time.Parse(time.RFC3339, text); err != nil {
		return time.Time{}, fmt.Errorf("--expires: %q is not a time; write 2027-03-31, 2027-03-31T09:00:00Z or 30d", text)
	}
	if !expires.After(now) || expires.After(now.AddDate(maxExpiryYears, 0, 0)) {
		return time.Time{}, fmt.Errorf("--expires: %s is not within the next %d years; leave the flag out for a bundle that never expires", text, maxExpiryYears)
	}
	return expires.UTC().Truncate(time.Second), nil
}
