package attest

import (
	"bytes"
	"strings"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

func newSigstoreVerifier(trustedRoot []byte) (*verify.Verifier, error) {
	trustedRoot, _ = textfile.Decode(trustedRoot)
	material, err := root.NewTrustedRootFromJSON(trustedRoot)
	if err != nil {
		return nil, err
	}
	return verify.NewVerifier(material, verify.WithSignedCertificateTimestamps(1), verify.WithTransparencyLog(1),
		verify.WithObserverTimestamps(1), verify.WithoutStatementPredicate())
}

// identifyKeyless holds the bundle against the trusted root of each signer whose identity its certificate claims.
func identifyKeyless(s *signed, origin Origin, anchors []*anchor) (Origin, *refusal) {
	refused := refuse(Untrusted, "no configured signer has its identity and issuer")
	// The claims in origin may be clipped, and only whole ones can be matched.
	claims, err := certificate.SummarizeCertificate(s.chain[0])
	if err != nil {
		return origin, refused
	}
	for _, a := range anchors {
		if a.sigstore == nil || a.Issuer != claims.Issuer || !matchIdentity(a.Identity, claims.SubjectAlternativeName) {
			continue
		}
		if failed := a.checkKeyless(s, claims); failed != nil {
			refused = failed
		} else {
			origin.Signers = append(origin.Signers, a.Name)
		}
	}
	if len(origin.Signers) == 0 {
		return origin, refused
	}
	return origin, nil
}

func (a *anchor) checkKeyless(s *signed, claims certificate.Summary) (refused *refusal) {
	verifier, err := a.sigstore()
	if err != nil {
		return refuse(Untrusted, "the Sigstore trusted root of signer %q is damaged; fetch it again with `skillvisa trust update`", a.Name)
	}
	malformed := refuse(Invalid, "its transparency log entry or certificate chain is malformed")
	// A dozen parsers of other projects are about to read what the skill's author wrote.
	defer func() {
		if recover() != nil {
			refused = malformed
		}
	}()
	entity, err := bundle.NewBundle(s.bundle)
	if err != nil {
		return malformed
	}
	artifact := verify.WithoutArtifactUnsafe() // Callers compare the statement's subjects themselves.
	if s.bundle.GetDsseEnvelope() == nil {
		artifact = verify.WithArtifact(bytes.NewReader(s.message))
	}
	identity, err := verify.NewShortCertificateIdentity(a.Issuer, "", claims.SubjectAlternativeName, "")
	if err == nil {
		_, err = verifier.Verify(entity, verify.NewPolicy(artifact, verify.WithCertificateIdentity(identity)))
	}
	if err != nil {
		return refuse(Invalid, "it claims to be from signer %q, but that signer's Sigstore trusted root does not bear out its %s", a.Name, failedPart(err))
	}
	return nil
}

// failedPart only chooses the text of a refusal. sigstore-go's errors have no types, and their text is unfit to show.
func failedPart(err error) string {
	step, _, _ := strings.Cut(err.Error(), ":")
	switch step {
	case "failed to verify log inclusion":
		return "transparency log entry"
	case "failed to verify timestamps":
		return "signing time"
	case "failed to verify leaf certificate":
		return "certificate"
	case "failed to verify signed certificate timestamp":
		return "certificate transparency proof"
	}
	return "signature"
}

// matchIdentity matches the whole identity. "*" stands for any text, and a final "/..." for "/*".
func matchIdentity(pattern, identity string) bool {
	if base, ok := strings.CutSuffix(pattern, "/..."); ok {
		pattern = base + "/*"
	}
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(identity, parts[0])
	if !ok || len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
