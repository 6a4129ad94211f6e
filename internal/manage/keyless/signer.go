package keyless

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	"github.com/sigstore/sigstore-go/pkg/sign"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/retry"
	"github.com/skillvisa/skillvisa/lock"
)

// Signer signs any number of statements with one key, which is never stored, and one certificate.
type Signer struct {
	trustedRoot []byte
	key         sign.Keypair
	options     sign.BundleOptions
}

// Signer prepares to sign as the holder of an OIDC token. It opens no connection yet.
func (i *Instance) Signer(token string) (*Signer, error) {
	options, err := i.chooseServices(time.Now())
	if err != nil {
		return nil, fmt.Errorf("keyless signing failed: %w", err)
	}
	options.CertificateProviderOptions = &sign.CertificateProviderOptions{IDToken: token}
	key, err := sign.NewEphemeralKeypair(nil)
	return &Signer{i.trustedRoot, key, options}, err
}

// Sign signs the statement and has the signature logged. It returns the bundle only if that verifies.
func (s *Signer) Sign(ctx context.Context, statement attest.Statement) ([]byte, error) {
	bundle, err := s.sign(ctx, statement)
	if err != nil {
		return nil, fmt.Errorf("keyless signing failed: %w", err)
	}
	// The certificate authority decides what identity a token stands for, so it is read from the bundle.
	claimed := attest.NewVerifier(nil).VerifySkill(bundle, &lock.Listing{}, time.Now()).Origin
	self := attest.Signer{Name: claimed.Identity, Identity: claimed.Identity, Issuer: claimed.Issuer, TrustedRoot: s.trustedRoot}
	if _, err := attest.NewVerifier([]attest.Signer{self}).Verify(bundle, time.Now()); err != nil {
		return nil, fmt.Errorf("the new signature does not verify, so the trusted root may be stale or another instance's: %w", err)
	}
	return bundle, nil
}

func (s *Signer) sign(ctx context.Context, statement attest.Statement) ([]byte, error) {
	payload, err := json.Marshal(statement)
	if err != nil {
		return nil, err
	}
	options := s.options
	options.Context = ctx
	// Each try signs afresh, because Rekor v2 refuses an entry that it took before its answer was lost.
	bundle, err := retry.Do(ctx, func() (*protobundle.Bundle, error) {
		bundle, err := sign.Bundle(&sign.DSSEData{Data: payload, PayloadType: "application/vnd.in-toto+json"}, s.key, options)
		if failure, ok := errors.AsType[*url.Error](err); ok {
			return nil, fmt.Errorf("%s is not available: %w; try again later", failure.URL, failure.Err)
		}
		return bundle, retry.Stop(err)
	})
	if err != nil {
		return nil, err
	}
	encoded, err := protojson.Marshal(bundle)
	return append(encoded, '\n'), err
}

// reusedCertificate asks for a new certificate only when the last one could run out before a signature is logged.
type reusedCertificate struct {
	authority sign.CertificateProvider
	last      *x509.Certificate
}

func (r *reusedCertificate) GetCertificate(ctx context.Context, key sign.Keypair, options *sign.CertificateProviderOptions) ([]byte, error) {
	if r.last == nil || time.Until(r.last.NotAfter) < 2*requestTimeout {
		der, err := r.authority.GetCertificate(ctx, key, options)
		if err != nil {
			return nil, err
		}
		if r.last, err = x509.ParseCertificate(der); err != nil {
			return nil, err
		}
	}
	return r.last.Raw, nil
}

// outageTransport turns an answer such as 503 into an error, before sigstore-go's own retries lose its status.
type outageTransport struct{}

func (outageTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if status := (&retry.StatusError{Code: response.StatusCode, Header: response.Header}); status.Transient() {
		_ = response.Body.Close()
		return nil, status
	}
	return response, nil
}

// outageLog does the same for Rekor v2, whose client takes no transport and gives the status only as text.
type outageLog struct {
	sign.Transparency
	address string
}

func (l outageLog) GetTransparencyLogEntry(ctx context.Context, certificate []byte, bundle *protobundle.Bundle) error {
	err := l.Transparency.GetTransparencyLogEntry(ctx, certificate, bundle)
	if err == nil {
		return nil
	}
	var status retry.StatusError
	_, answer, _ := strings.Cut(err.Error(), "unexpected response: ")
	if _, unread := fmt.Sscan(answer, &status.Code); unread == nil && status.Transient() {
		return &url.Error{Op: http.MethodPost, URL: l.address, Err: &status}
	}
	return err
}
