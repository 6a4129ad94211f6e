package testsign

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"net/url"
	"strings"
	"time"

	ct "github.com/google/certificate-transparency-go"
	cttls "github.com/google/certificate-transparency-go/tls"
	ctx509 "github.com/google/certificate-transparency-go/x509"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// What the stand-in's certificates say besides the identity.
const (
	Issuer     = "https://ci.example.com"
	Repository = "https://git.example.com/acme/skills"
	Commit     = "0123456789abcdef0123456789abcdef01234567"
)

const tokenSeal = "c2VhbA"

// Token makes the only kind of identity token that the stand-in accepts. identity is a URL.
func Token(identity string) string {
	claims := Must(json.Marshal(map[string]string{"iss": Issuer, "sub": identity}))
	return "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString(claims) + "." + tokenSeal
}

func (s *Sigstore) issueCertificate(w http.ResponseWriter, r *http.Request) {
	token := strings.Split(r.Header.Get("Authorization"), ".")
	var claims struct{ Sub string }
	check(json.Unmarshal(Must(base64.RawURLEncoding.DecodeString(token[1])), &claims))
	var request struct {
		PublicKeyRequest struct {
			PublicKey         struct{ Content string }
			ProofOfPossession []byte
		}
	}
	check(json.NewDecoder(r.Body).Decode(&request))
	key := Must(cryptoutils.UnmarshalPEMToPublicKey([]byte(request.PublicKeyRequest.PublicKey.Content))).(*ecdsa.PublicKey)
	challenge := sha256.Sum256([]byte(claims.Sub))
	if token[2] != tokenSeal || !ecdsa.VerifyASN1(key, challenge[:], request.PublicKeyRequest.ProofOfPossession) {
		http.Error(w, "bad token", http.StatusUnauthorized)
		return
	}

	claim := func(id asn1.ObjectIdentifier, value string) pkix.Extension {
		return pkix.Extension{Id: id, Value: Must(asn1.MarshalWithParams(value, "utf8"))}
	}
	template := newTemplate("", []Change{Valid(time.Now().Add(-time.Minute), time.Now().Add(10*time.Minute))})
	template.SerialNumber, template.Subject, template.URIs = big.NewInt(1), pkix.Name{}, []*url.URL{Must(url.Parse(claims.Sub))}
	template.ExtraExtensions = []pkix.Extension{
		claim(certificate.OIDIssuerV2, Issuer),
		claim(certificate.OIDSourceRepositoryURI, Repository),
		claim(certificate.OIDSourceRepositoryDigest, Commit),
	}
	template.ExtraExtensions = append(template.ExtraExtensions, s.logCertificate(s.fulcio.certify(template, key)))
	leaf := Holder{Certificate: s.fulcio.certify(template, key)}
	check(json.NewEncoder(w).Encode(map[string]any{
		"signedCertificateEmbeddedSct": map[string]any{"chain": map[string]any{"certificates": []string{string(leaf.PEM())}}},
	}))
}

// logCertificate returns the extension with the CT log's promise to publish the certificate.
func (s *Sigstore) logCertificate(draft *x509.Certificate) pkix.Extension {
	promise := ct.SignedCertificateTimestamp{LogID: ct.LogID{KeyID: logID(s.ctKey)}, Timestamp: uint64(time.Now().UnixMilli())}
	digest := sha256.Sum256(Must(ct.SerializeSCTSignatureInput(promise, ct.LogEntry{Leaf: ct.MerkleTreeLeaf{
		TimestampedEntry: &ct.TimestampedEntry{EntryType: ct.PrecertLogEntryType, PrecertEntry: &ct.PreCert{
			IssuerKeyHash: logID(s.fulcio.Key), TBSCertificate: draft.RawTBSCertificate,
		}},
	}})))
	promise.Signature = ct.DigitallySigned{
		Algorithm: cttls.SignatureAndHashAlgorithm{Hash: cttls.SHA256, Signature: cttls.ECDSA},
		Signature: Must(ecdsa.SignASN1(rand.Reader, s.ctKey, digest[:])),
	}
	list := ctx509.SignedCertificateTimestampList{SCTList: []ctx509.SerializedSCT{{Val: Must(cttls.Marshal(promise))}}}
	return pkix.Extension{Id: asn1.ObjectIdentifier(ctx509.OIDExtensionCTSCT), Value: Must(asn1.Marshal(Must(cttls.Marshal(list))))}
}
