package bundle

import (
	"testing"
	"time"
)

func TestParseExpiry(t *testing.T) {
	now := time.Date(2027, 1, 15, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"": "0001-01-01T00:00:00Z", "2027-01-15": "2027-01-16T00:00:00Z", "30d": "2027-02-14T09:00:00Z", "90m": "2027-01-15T10:30:00Z",
		"2027-02-01T09:00:00+02:00": "2027-02-01T07:00:00Z",
	} {
		if got, err := ParseExpiry(text, now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%q: got %s, %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"2027-01-14", "0d", "-1h", "30", "soon", "9999-12-31"} {
		if got, err := ParseExpiry(text, now); err == nil {
			t.Errorf("%q was taken for %s", text, got)
		}
	}
}
