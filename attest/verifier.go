package attest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

// Statuses of a skill's signature.
const (
	// Verified means that a trusted signer signed exactly these files.
	Verified = "verified"
	// Modified means that a trusted signer signed, and the files differ.
	Modified = "modified"
	// Untrusted means that no trusted signer is known to have signed.
	Untrusted = "untrusted"
	// Expired means that a trusted signer signed these files, with a certificate that is not valid at the time.
	Expired = "expired"
	// Invalid means that the signature is malformed or false.
	Invalid = "invalid"
	// Unsupported means that the signature uses a format or algorithm that this package does not check.
	Unsupported = "unsupported"
)

const (
	modeCertificate = "certificate"
	modeKey         = "key"
	modeKeyless     = "keyless"
)

// Origin says who signed. While Signers is empty, the rest is only what the bundle claims.
type Origin struct {
	// Signers names every trusted signer that the signature matches, in the order given to NewVerifier.
	// Those who hold the key of a trusted certificate come last.
	Signers []string
	// Mode is certificate, key or keyless.
	Mode string
	// Identity is the leaf's subject, the key's hint, or the keyless identity.
	Identity string
	// Issuer is the name of the leaf's issuer, or the keyless identity's OIDC issuer.
	Issuer string
	// Fingerprint is "sha256:" and the hash of the leaf certificate.
	Fingerprint string
	// SourceRepository, SourceCommit and SourceRef are set where a CI system's certificate names them.
	SourceRepository string
	SourceCommit     string
	SourceRef        string
	// Expires is when the first certificate of the chain runs out. It is zero in key and keyless mode.
	Expires time.Time
	// Expired is true if the chain is not valid at the time of the check.
	Expired bool
}

// Attestation is a statement that a trusted signer made.
type Attestation struct {
	Origin
	// Signer is the first of Signers.
	Signer    string
	Statement Statement
}

// Verifier checks signatures against a fixed set of signers. It is safe for concurrent use,
// and remembers certificate chains, so share one.
type Verifier struct {
	anchors func() ([]*anchor, error)
	chains  chainCache
}

// NewVerifier trusts the signers and nobody else. It parses none of them until a signature needs it.
// A signer that fails [Signer.Validate] matches nothing, and refusals mention it.
func NewVerifier(signers []Signer) *Verifier {
	signers = slices.Clone(signers)
	return &Verifier{anchors: sync.OnceValues(func() (anchors []*anchor, broken error) {
		for _, signer := range signers {
			if a, err := signer.prepare(); err == nil {
				anchors = append(anchors, a)
			} else if broken == nil {
				broken = fmt.Errorf("signer %q cannot be used: %w", signer.Name, err)
			}
		}
		return anchors, broken
	})}
}

// Verify returns the in-toto statement in a Sigstore bundle, if a trusted signer made it and any
// certificates are valid at the given time. The caller still has to check its type and subjects.
func (v *Verifier) Verify(bundle []byte, at time.Time) (*Attestation, error) {
	return v.verify(bundle, nil, at)
}

// VerifyBlob is Verify for a statement that has blob's SHA-256 among its subjects. It also accepts
// a plain signature over blob, as `cosign sign-blob` makes, and then leaves Statement zero.
func (v *Verifier) VerifyBlob(bundle, blob []byte, at time.Time) (*Attestation, error) {
	if blob == nil {
		blob = []byte{}
	}
	return v.verify(bundle, blob, at)
}

func (v *Verifier) verify(bundle, blob []byte, at time.Time) (*Attestation, error) {
	var origin Origin
	s, refused := parseBundle(bundle, blob)
	if refused == nil {
		s.anyCurveSHA256 = len(s.chain) == 0
		origin, refused = v.identify(s, at)
	}
	if refused != nil {
		return nil, fmt.Errorf("the signature is %s: %w", refused.status, refused)
	}
	attestation := &Attestation{Origin: origin, Signer: origin.Signers[0]}
	if s.bundle.GetDsseEnvelope() == nil {
		return attestation, nil
	}
	var err error
	if attestation.Statement, err = parseStatement(s.payload); err != nil {
		return nil, err
	}
	if blob != nil {
		sum := sha256.Sum256(blob)
		isBlob := func(subject Subject) bool { return subject.Digest["sha256"] == hex.EncodeToString(sum[:]) }
		if !slices.ContainsFunc(attestation.Statement.Subjects, isBlob) {
			return nil, errors.New("the signature is for other content")
		}
	}
	return attestation, nil
}

// identify checks the signature and finds who made it. With no refusal, or an Expired one, Signers is not empty.
func (v *Verifier) identify(s *signed, at time.Time) (origin Origin, refused *refusal) {
	anchors, broken := v.anchors()
	if len(s.chain) == 0 {
		origin, refused = identifyKey(s, anchors)
	} else {
		origin, refused = v.identifyCertificate(s, anchors, at)
	}
	if refused != nil && refused.status == Untrusted && broken != nil {
		refused = refuse(Untrusted, "%v; %v", refused, broken)
	}
	return origin, refused
}

// identifyKey tries every key, since the hint is unsigned and tools spell it differently.
func identifyKey(s *signed, anchors []*anchor) (Origin, *refusal) {
	hint := s.bundle.GetVerificationMaterial().GetPublicKey().GetHint()
	origin := Origin{Mode: modeKey, Identity: clip(hint)}
	refused := refuse(Untrusted, "no configured key made it")
	for _, a := range anchors {
		switch {
		case a.key == nil:
		case s.madeWith(a.key):
			origin.Signers, origin.Identity = append(origin.Signers, a.Name), signkey.Hint(a.key)
		case hint == signkey.Hint(a.key):
			refused = refuse(Invalid, "it names the key of signer %q, which did not sign this content", a.Name)
		}
	}
	if len(origin.Signers) == 0 {
		return origin, refused
	}
	return origin, nil
}

// clip bounds a claim that anybody can write before it reaches facts and messages.
func clip(claim string) string { return fmt.Sprintf("%.1024s", claim) }
