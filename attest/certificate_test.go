package attest_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
)

func TestCertificateSigners(t *testing.T) {
	f := newFixture(t)
	root, twin := testsign.NewRoot("root"), testsign.NewRoot("root")
	middle := root.Issue("middle", testsign.AsCA)
	leaf := middle.Issue("release")
	signature := f.sign(leaf.Key, leaf.Certificate, middle.Certificate, root.Certificate)
	sum := sha256.Sum256(leaf.Certificate.Raw)

	for name, c := range map[string]struct {
		signer attest.Signer
		want   string
	}{
		"root":                 {attest.Signer{Certificate: root.PEM()}, attest.Verified},
		"root as DER":          {attest.Signer{Certificate: root.Certificate.Raw}, attest.Verified},
		"one of two roots":     {attest.Signer{Certificate: append(twin.PEM(), root.PEM()...)}, attest.Verified},
		"intermediate":         {attest.Signer{Certificate: middle.PEM()}, attest.Verified},
		"the leaf itself":      {attest.Signer{Certificate: leaf.PEM()}, attest.Verified},
		"common name":          {attest.Signer{Certificate: root.PEM(), Subject: "release"}, attest.Verified},
		"whole name":           {attest.Signer{Certificate: root.PEM(), Subject: "CN=release,O=Example"}, attest.Verified},
		"fingerprint":          {attest.Signer{Certificate: root.PEM(), Fingerprint: fmt.Sprintf("sha256:%x", sum)}, attest.Verified},
		"openssl fingerprint":  {attest.Signer{Certificate: root.PEM(), Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":")}, attest.Verified},
		"same name, other key": {attest.Signer{Certificate: twin.PEM()}, attest.Untrusted},
		"part of the name":     {attest.Signer{Certificate: root.PEM(), Subject: "rel"}, attest.Untrusted},
		"issuer's name":        {attest.Signer{Certificate: root.PEM(), Subject: "middle"}, attest.Untrusted},
		"root's fingerprint":   {attest.Signer{Certificate: root.PEM(), Fingerprint: fmt.Sprintf("%x", sha256.Sum256(root.Certificate.Raw))}, attest.Untrusted},
		"right leaf, no root":  {attest.Signer{Certificate: twin.PEM(), Fingerprint: fmt.Sprintf("%x", sum)}, attest.Untrusted},
		"the leaf's bare key":  {keySigner("", leaf.Key), attest.Untrusted},
		"broken signer":        {attest.Signer{Certificate: root.PEM(), Fingerprint: "?"}, attest.Untrusted},
	} {
		c.signer.Name = "vendor"
		got := attest.NewVerifier([]attest.Signer{c.signer}).VerifySkill(signature, f.listing, time.Now())
		if got.Status != c.want || (got.Signers != nil) != (c.want == attest.Verified) || got.Mode != "certificate" || got.Expired ||
			got.Identity != "CN=release,O=Example" || got.Issuer != "CN=middle,O=Example" || got.Fingerprint != fmt.Sprintf("sha256:%x", sum) {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestKeyIsRecognisedBehindItsCertificate(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	stolen, other := root.Issue("release"), root.Issue("release")
	f.verifier = attest.NewVerifier([]attest.Signer{keySigner("stolen", stolen.Key), {Name: "vendor", Certificate: root.PEM()}})
	for leaf, want := range map[*testsign.Holder][]string{stolen: {"vendor", "stolen"}, other: {"vendor"}} {
		if got := f.verify(f.sign(leaf.Key, leaf.Certificate)); !slices.Equal(got.Signers, want) {
			t.Errorf("got the signers %q, want %q", got.Signers, want)
		}
	}
}

func TestLeavesThatMayNotSign(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	f.verifier = attest.NewVerifier([]attest.Signer{{Name: "vendor", Certificate: root.PEM()}})
	usage := func(key x509.KeyUsage, extended ...x509.ExtKeyUsage) testsign.Change {
		return func(c *x509.Certificate) { c.KeyUsage, c.ExtKeyUsage = key, extended }
	}
	for name, c := range map[string]struct {
		issuer *testsign.Holder
		usage  testsign.Change
		want   string
	}{
		"signing, no purpose": {root, usage(x509.KeyUsageDigitalSignature), attest.Verified},
		"code, no usage":      {root, usage(0, x509.ExtKeyUsageCodeSigning), attest.Verified},
		"neither":             {root, usage(0), attest.Untrusted},
		"web server":          {root, usage(x509.KeyUsageDigitalSignature, x509.ExtKeyUsageServerAuth), attest.Untrusted},
		"key agreement":       {root, usage(x509.KeyUsageKeyAgreement, x509.ExtKeyUsageCodeSigning), attest.Untrusted},
		"issued by a leaf":    {root.Issue("employee"), usage(x509.KeyUsageDigitalSignature), attest.Untrusted},
		"issued by a web CA":  {root.Issue("web", testsign.AsCA, usage(x509.KeyUsageCertSign, x509.ExtKeyUsageServerAuth)), usage(x509.KeyUsageDigitalSignature), attest.Untrusted},
	} {
		leaf := c.issuer.Issue("leaf", c.usage)
		if got := f.verify(forge(f.payload(), leaf.Key, leaf.Certificate, c.issuer.Certificate)); got.Status != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
	edwards := root.Certify("leaf", ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public())
	if got := f.verify(forge(f.payload(), f.key, edwards)); got.Status != attest.Unsupported || !strings.Contains(got.Reason, "Ed25519") {
		t.Errorf("got %+v", got)
	}
}

func TestCommonNameCannotPoseAsWholeName(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	f.verifier = attest.NewVerifier([]attest.Signer{{Name: "vendor", Certificate: root.PEM(), Subject: "CN=release,O=Example"}})
	leaf := root.Issue("CN=release,O=Example", func(c *x509.Certificate) { c.Subject.Organization = nil })
	if got := f.verify(f.sign(leaf.Key, leaf.Certificate)); got.Status != attest.Untrusted {
		t.Errorf("got %+v", got)
	}
}

func TestExpiry(t *testing.T) {
	year := func(n int) time.Time { return time.Date(n, 1, 1, 0, 0, 0, 0, time.UTC) }
	f, root := newFixture(t), testsign.NewRoot("root", testsign.Valid(year(2000), year(2050)))
	// The intermediate starts after the leaf and ends before it.
	middle := root.Issue("middle", testsign.AsCA, testsign.Valid(year(2011), year(2014)))
	leaf := middle.Issue("leaf", testsign.Valid(year(2010), year(2015)))
	signature := f.sign(leaf.Key, leaf.Certificate, middle.Certificate)
	verifier := attest.NewVerifier([]attest.Signer{{Name: "vendor", Certificate: root.PEM()}})

	for _, c := range []struct {
		at             time.Time
		status, reason string
	}{
		{year(2012), attest.Verified, ""},
		{year(2014).Add(time.Second), attest.Expired, "expired at 2014-01-01"},
		{year(2014), attest.Verified, ""},
		{year(2060), attest.Expired, "expired at 2014-01-01"},
		{year(2010), attest.Expired, "not valid until 2011-01-01"},
		{time.Time{}, attest.Expired, "not valid until 2011-01-01"},
	} {
		got := verifier.VerifySkill(signature, f.listing, c.at)
		if got.Status != c.status || !strings.Contains(got.Reason, c.reason) || got.Expired != (c.status == attest.Expired) ||
			!got.Expires.Equal(year(2014)) || !slices.Equal(got.Signers, []string{"vendor"}) {
			t.Errorf("at %v: got %+v", c.at, got)
		}
		if _, err := verifier.Verify(signature, c.at); (err == nil) != (c.status == attest.Verified) {
			t.Errorf("Verify at %v: %v", c.at, err)
		}
	}

	if got := attest.NewVerifier(nil).VerifySkill(signature, f.listing, year(2020)); got.Status != attest.Untrusted || !got.Expired {
		t.Errorf("untrusted as well: got %+v", got)
	}
	f.listing.Files = f.listing.Files[1:]
	if got := verifier.VerifySkill(signature, f.listing, year(2020)); got.Status != attest.Modified || !got.Expired {
		t.Errorf("modified as well: got %+v", got)
	}
}

func TestRememberedChainVouchesForNothingElse(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	f.verifier = attest.NewVerifier([]attest.Signer{{Name: "vendor", Certificate: root.PEM()}})
	middle := root.Issue("middle", testsign.AsCA)
	leaf, now := middle.Issue("leaf"), time.Now()
	signatures := map[string][]byte{
		attest.Verified:  f.sign(leaf.Key, leaf.Certificate, middle.Certificate),
		attest.Invalid:   forge(f.payload(), f.key, leaf.Certificate, middle.Certificate),
		attest.Untrusted: f.sign(leaf.Key, leaf.Certificate),
	}
	var group sync.WaitGroup
	for range 8 {
		for want, signature := range signatures {
			group.Go(func() {
				if got := f.verifier.VerifySkill(signature, f.listing, now); got.Status != want {
					t.Errorf("got %+v, want %s", got, want)
				}
			})
		}
	}
	group.Wait()
}

func TestEveryMatchingSignerIsNamed(t *testing.T) {
	f, root := newFixture(t), testsign.NewRoot("root")
	leaf := root.Issue("finance")
	f.verifier = attest.NewVerifier([]attest.Signer{
		{Name: "acme", Certificate: root.PEM()}, {Name: "sales", Certificate: root.PEM(), Subject: "sales"},
		{Name: "finance", Certificate: root.PEM(), Subject: "finance"},
		keySigner("other", testsign.NewKey()), keySigner("team", f.key), keySigner("alias", f.key),
	})
	for want, signature := range map[string][]byte{"acme finance": f.sign(leaf.Key, leaf.Certificate), "team alias": f.sign(f.key)} {
		if got := f.verify(signature); strings.Join(got.Signers, " ") != want {
			t.Errorf("got %v, want %s", got.Signers, want)
		}
	}
}
