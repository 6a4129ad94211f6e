package keyless

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
)

const certificatePath = "/api/v2/signingCert"

var anyStatement = attest.Statement{
	Subjects: []attest.Subject{{Name: "a", Digest: map[string]string{"sha256": strings.Repeat("0", 64)}}}, PredicateType: "https://example.com/v1",
}

// flakySigner counts the requests for path, and answers the first few with status.
func flakySigner(t *testing.T, rekorVersion uint32, path string, status int, failures int32) (*Signer, *atomic.Int32) {
	sigstore, calls := startSigstore(t), new(atomic.Int32)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path && calls.Add(1) <= failures {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
			return
		}
		sigstore.Config.Handler.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	config := strings.ReplaceAll(string(sigstore.SigningConfig(rekorVersion)), sigstore.URL, front.URL)
	instance := Instance{sigstore.TrustedRoot(), testsign.Must(root.NewSigningConfigFromJSON([]byte(config)))}
	return testsign.Must(instance.Signer(testsign.Token(workflow))), calls
}

func TestOutages(t *testing.T) {
	for name, c := range map[string]struct {
		rekorVersion    uint32
		path            string
		status          int
		failures, calls int32
		want            string
	}{
		"authority recovers": {2, certificatePath, 503, 2, 3, ""},
		"authority is down":  {2, certificatePath, 503, 9, 4, "signingCert is not available: the server answered 503 Service Unavailable"},
		"token is refused":   {2, certificatePath, 401, 9, 1, "401"},
		"clock is down":      {2, "/timestamp", 429, 9, 4, "timestamp is not available: the server answered 429"},
		"Rekor v1 recovers":  {1, "/api/v1/log/entries", 503, 1, 2, ""},
		"Rekor v2 recovers":  {2, "/api/v2/log/entries", 503, 1, 2, ""},
		"Rekor v2 refuses":   {2, "/api/v2/log/entries", 400, 9, 1, "400"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			signer, calls := flakySigner(t, c.rekorVersion, c.path, c.status, c.failures)
			_, err := signer.Sign(t.Context(), anyStatement)
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || calls.Load() != c.calls {
				t.Errorf("got %v after %d requests, want %q after %d", err, calls.Load(), c.want, c.calls)
			}
		})
	}
}

func TestOneCertificateServesUntilItRunsOut(t *testing.T) {
	signer, calls := flakySigner(t, 2, certificatePath, 0, 0)
	for range 3 {
		testsign.Must(signer.Sign(t.Context(), anyStatement))
	}
	if calls.Load() != 1 {
		t.Errorf("three signatures took %d certificates", calls.Load())
	}
	signer.options.CertificateProvider.(*reusedCertificate).last.NotAfter = time.Now().Add(time.Second)
	if _, err := signer.Sign(t.Context(), anyStatement); err != nil || calls.Load() != 2 {
		t.Errorf("near its end: %v, with %d certificates", err, calls.Load())
	}
}
