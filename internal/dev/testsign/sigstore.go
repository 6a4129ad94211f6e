package testsign

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/digitorus/timestamp"
	prototrustroot "github.com/sigstore/protobuf-specs/gen/pb-go/trustroot/v1"
	"github.com/sigstore/sigstore-go/pkg/root"
)

// Sigstore stands in for an instance: Fulcio with its CT log, Rekor v1 and v2, and a timestamp authority.
type Sigstore struct {
	*httptest.Server
	fulcio, clockRoot, clock *Holder
	ctKey, rekorKey          *ecdsa.PrivateKey
}

// NewSigstore starts the services on loopback. The caller closes them.
func NewSigstore() *Sigstore {
	s := &Sigstore{fulcio: NewRoot("fulcio"), clockRoot: NewRoot("clock root"), ctKey: NewKey(), rekorKey: NewKey()}
	s.clock = s.clockRoot.Issue("clock", func(c *x509.Certificate) {
		// RFC 3161 wants this usage marked critical, which crypto/x509 does not do by itself.
		timeStamping := Must(asn1.Marshal([]asn1.ObjectIdentifier{{1, 3, 6, 1, 5, 5, 7, 3, 8}}))
		c.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 37}, Critical: true, Value: timeStamping}}
	})
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/v2/signingCert", s.issueCertificate)
	routes.HandleFunc("POST /api/v1/log/entries", s.logV1)
	routes.HandleFunc("POST /api/v2/log/entries", s.logV2)
	routes.HandleFunc("POST /timestamp", s.stamp)
	s.Server = httptest.NewServer(routes)
	return s
}

// TrustedRoot returns the instance's trusted_root.json.
func (s *Sigstore) TrustedRoot() []byte {
	start := s.fulcio.Certificate.NotBefore
	log := func(key *ecdsa.PrivateKey) map[string]*root.TransparencyLog {
		id := logID(key)
		return map[string]*root.TransparencyLog{hex.EncodeToString(id[:]): {
			BaseURL: s.URL, ID: id[:], ValidityPeriodStart: start,
			HashFunc: crypto.SHA256, SignatureHashFunc: crypto.SHA256, PublicKey: key.Public(),
		}}
	}
	return Must(Must(root.NewTrustedRoot(root.TrustedRootMediaType01,
		[]root.CertificateAuthority{&root.FulcioCertificateAuthority{Root: s.fulcio.Certificate, ValidityPeriodStart: start}},
		log(s.ctKey),
		[]root.TimestampingAuthority{&root.SigstoreTimestampingAuthority{Root: s.clockRoot.Certificate, Leaf: s.clock.Certificate, ValidityPeriodStart: start}},
		log(s.rekorKey),
	)).MarshalJSON())
}

// SigningConfig returns a signing configuration for Rekor v1 alone, or for v2 with the timestamp authority.
func (s *Sigstore) SigningConfig(rekorVersion uint32) []byte {
	service := func(path string, version uint32) []root.Service {
		return []root.Service{{URL: s.URL + path, MajorAPIVersion: version, ValidityPeriodStart: s.fulcio.Certificate.NotBefore, Operator: "example.com"}}
	}
	var clocks []root.Service
	if rekorVersion > 1 {
		clocks = service("/timestamp", 1)
	}
	anyOne := root.ServiceConfiguration{Selector: prototrustroot.ServiceSelector_ANY}
	return Must(Must(root.NewSigningConfig(root.SigningConfigMediaType02,
		service("", 1), nil, service("", rekorVersion), anyOne, clocks, anyOne)).MarshalJSON())
}

func (s *Sigstore) stamp(w http.ResponseWriter, r *http.Request) {
	request := Must(timestamp.ParseRequest(Must(io.ReadAll(r.Body))))
	stamp := timestamp.Timestamp{
		HashAlgorithm: request.HashAlgorithm, HashedMessage: request.HashedMessage,
		Time: time.Now(), Policy: asn1.ObjectIdentifier{2, 999},
	}
	Must(w.Write(Must(stamp.CreateResponseWithOpts(s.clock.Certificate, s.clock.Key, crypto.SHA256))))
}

func logID(key *ecdsa.PrivateKey) [sha256.Size]byte {
	return sha256.Sum256(Must(x509.MarshalPKIXPublicKey(key.Public())))
}

func check(err error) { Must(0, err) }
