package attest

import (
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

// identifyCertificate handles every bundle that has a certificate. The signers decide
// whether that means certificate or keyless mode, because the bundle's shape proves neither.
func (v *Verifier) identifyCertificate(s *signed, anchors []*anchor, at time.Time) (Origin, *refusal) {
	leaf := s.chain[0]
	origin := describe(leaf)
	key, err := signkey.Supported(leaf.PublicKey)
	if err != nil {
		return origin, refuse(Unsupported, "its certificate holds %v", err)
	}
	if !s.madeWith(key) {
		return origin, refuse(Invalid, "its certificate's key did not sign this content")
	}
	trust := v.chains.check(s.chain, at, anchors)
	if origin.Mode == modeKeyless {
		switch origin, refused := identifyKeyless(s, origin, anchors); {
		case refused == nil:
			origin.Signers = withHolders(origin.Signers, key, anchors)
			return origin, nil
		case trust.signers == nil:
			return origin, refused
		}
		origin.Mode = modeCertificate
	}
	origin.Signers, origin.Expires = withHolders(trust.signers, key, anchors), trust.expires
	origin.Expired = at.Unix() < trust.starts.Unix() || at.Unix() > trust.expires.Unix()
	return origin, trust.refused
}

// withHolders adds the key signers whose key a trusted certificate holds, so that a revoked key cannot hide behind its certificate.
func withHolders(signers []string, key *ecdsa.PublicKey, anchors []*anchor) []string {
	signers = slices.Clone(signers)
	for _, a := range anchors {
		if len(signers) > 0 && a.key != nil && a.key.Equal(key) {
			signers = append(signers, a.Name)
		}
	}
	return signers
}

func describe(leaf *x509.Certificate) Origin {
	origin := Origin{Mode: modeCertificate, Fingerprint: fingerprint(leaf)}
	if summary, err := certificate.SummarizeCertificate(leaf); err == nil && summary.Issuer != "" {
		origin.Mode, origin.Identity, origin.Issuer = modeKeyless, clip(summary.SubjectAlternativeName), clip(summary.Issuer)
	} else {
		origin.Identity, origin.Issuer = clip(leaf.Subject.String()), clip(leaf.Issuer.String())
	}
	if claims, err := certificate.ParseExtensions(leaf.Extensions); err == nil {
		origin.SourceRepository, origin.SourceCommit = clip(claims.SourceRepositoryURI), clip(claims.SourceRepositoryDigest)
		origin.SourceRef = clip(claims.SourceRepositoryRef)
	}
	return origin
}

func fingerprint(leaf *x509.Certificate) string {
	sum := sha256.Sum256(leaf.Raw)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// chainTrust is what the certificate signers make of one chain at one time.
type chainTrust struct {
	signers         []string
	starts, expires time.Time
	refused         *refusal
}

// chainCache saves two of the three signature checks that a vendor's every skill would cost.
type chainCache struct {
	mutex   sync.Mutex
	entries map[chainKey]func() chainTrust
}

// chainKey holds the time in seconds, which is as fine as certificates tell it.
type chainKey struct {
	chain [sha256.Size]byte
	at    int64
}

const maxCachedChains = 256

func (c *chainCache) check(chain []*x509.Certificate, at time.Time, anchors []*anchor) chainTrust {
	hash := sha256.New()
	for _, link := range chain {
		hash.Write(link.Raw)
	}
	key := chainKey{[sha256.Size]byte(hash.Sum(nil)), at.Unix()}

	c.mutex.Lock()
	entry := c.entries[key]
	if entry == nil {
		if c.entries == nil || len(c.entries) >= maxCachedChains {
			c.entries = map[chainKey]func() chainTrust{}
		}
		entry = sync.OnceValue(func() chainTrust { return checkChain(chain, time.Unix(key.at, 0), anchors) })
		c.entries[key] = entry
	}
	c.mutex.Unlock()
	return entry()
}

func checkChain(chain []*x509.Certificate, at time.Time, anchors []*anchor) chainTrust {
	leaf := chain[0]
	unmatched := chainTrust{starts: leaf.NotBefore, expires: leaf.NotAfter,
		refused: refuse(Untrusted, "its certificate does not chain to a configured root")}
	if !signkey.MaySignCode(leaf) {
		unmatched.refused = refuse(Untrusted, "its certificate is not meant for signing code")
		return unmatched
	}
	var valid, lapsed chainTrust
	for _, a := range anchors {
		path, validNow := a.findPath(chain, at)
		switch {
		case path == nil:
		case !a.admits(leaf):
			unmatched.refused = refuse(Untrusted, "its certificate is under the root of signer %q, but has another subject or fingerprint", a.Name)
		case validNow:
			valid.add(a.Name, path)
		default:
			lapsed.add(a.Name, path)
		}
	}
	switch {
	case valid.signers != nil:
		return valid
	case lapsed.signers == nil:
		return unmatched
	case at.Before(lapsed.starts):
		lapsed.refused = refuse(Expired, "its certificate is not valid until %s", lapsed.starts.UTC().Format(time.RFC3339))
	default:
		lapsed.refused = refuse(Expired, "its certificate expired at %s", lapsed.expires.UTC().Format(time.RFC3339))
	}
	return lapsed
}

// add records a signer. The dates are those of the first signer's path.
func (t *chainTrust) add(signer string, path []*x509.Certificate) {
	if t.signers == nil {
		t.starts = slices.MaxFunc(path, func(a, b *x509.Certificate) int { return a.NotBefore.Compare(b.NotBefore) }).NotBefore
		t.expires = slices.MinFunc(path, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
	}
	t.signers = append(t.signers, signer)
}

// findPath leads from the leaf to one of the signer's roots: at the given time if it can, else at any time.
func (a *anchor) findPath(chain []*x509.Certificate, at time.Time) (path []*x509.Certificate, validNow bool) {
	if !slices.ContainsFunc(chain, a.couldAnchor) {
		return nil, false
	}
	options := x509.VerifyOptions{
		Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(),
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	for _, root := range a.roots {
		options.Roots.AddCert(root)
	}
	for _, link := range chain[1:] {
		if !slices.ContainsFunc(a.roots, link.Equal) {
			options.Intermediates.AddCert(link)
		}
	}
	// A path that was ever valid was so when the last of its certificates began.
	moments := []time.Time{at}
	for _, link := range slices.Concat(chain, a.roots) {
		moments = append(moments, link.NotBefore)
	}
	for i, moment := range moments {
		options.CurrentTime = moment
		if paths, err := chain[0].Verify(options); err == nil {
			return paths[0], i == 0
		}
	}
	return nil, false
}

// couldAnchor rules out by name, at no cost, the signers that have nothing to do with a certificate.
func (a *anchor) couldAnchor(link *x509.Certificate) bool {
	return slices.ContainsFunc(a.roots, func(root *x509.Certificate) bool {
		return link.Equal(root) || slices.Equal(link.RawIssuer, root.RawSubject)
	})
}

func (a *anchor) admits(leaf *x509.Certificate) bool {
	subject := leaf.Subject.CommonName
	if strings.Contains(a.Subject, "=") {
		subject = leaf.Subject.String()
	}
	return (a.Subject == "" || a.Subject == subject) && (a.Fingerprint == "" || a.Fingerprint == fingerprint(leaf))
}
