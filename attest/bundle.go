package attest

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"slices"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const (
	bundleType    = "application/vnd.dev.sigstore.bundle.v0.3+json"
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"

	maxCertificates = 10
	// maxBundleItems bounds the memory that parsing takes. Real bundles have under 200 items.
	maxBundleItems = 10_000
)

var bundleTypes = []string{
	bundleType,
	"application/vnd.dev.sigstore.bundle+json;version=0.1",
	"application/vnd.dev.sigstore.bundle+json;version=0.2",
	"application/vnd.dev.sigstore.bundle+json;version=0.3",
}

// refusal is why a signature does not count, with the status that follows from it.
type refusal struct{ status, reason string }

func (r *refusal) Error() string { return r.reason }

func refuse(status, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// signed is a Sigstore bundle whose shape is right. Nothing in it is verified yet.
type signed struct {
	bundle    *protobundle.Bundle
	signature []byte
	// message is what the signature is over: a DSSE encoding of payload, or else a blob.
	message []byte
	payload []byte
	// chain is empty in key mode, and otherwise starts with the leaf.
	chain []*x509.Certificate
	// anyCurveSHA256 also admits SHA-256 on the larger curves, which cosign uses and OMS forbids.
	anyCurveSHA256 bool
}

// parseBundle reads a bundle with a DSSE envelope or, only if blob is not nil, a plain signature over blob.
func parseBundle(content, blob []byte) (*signed, *refusal) {
	content, _ = textfile.Decode(content)
	if bytes.Count(content, []byte(",")) > maxBundleItems {
		return nil, refuse(Invalid, "it has far more parts than a Sigstore bundle")
	}
	s := &signed{bundle: new(protobundle.Bundle)}
	// model-signing 1.0 put fields in publicKey that the bundle format does not have.
	if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(content, s.bundle) != nil || s.bundle.GetMediaType() == "" {
		return nil, refuse(Invalid, "it is cut short, damaged or not a Sigstore bundle")
	}
	if !slices.Contains(bundleTypes, s.bundle.GetMediaType()) {
		return nil, refuse(Unsupported, "its bundle format %.80q is not one of v0.1 to v0.3", s.bundle.GetMediaType())
	}
	if refused := s.readContent(blob); refused != nil {
		return nil, refused
	}
	return s, s.readChain()
}

func (s *signed) readContent(blob []byte) *refusal {
	if plain := s.bundle.GetMessageSignature(); plain != nil && blob != nil {
		s.message, s.signature = blob, plain.GetSignature()
		return nil
	}
	envelope := s.bundle.GetDsseEnvelope()
	switch {
	case envelope.GetPayloadType() != payloadType:
		return refuse(Invalid, "it holds no in-toto statement")
	case len(envelope.GetSignatures()) != 1:
		return refuse(Invalid, "it holds %d signatures, and must hold one", len(envelope.GetSignatures()))
	}
	// OMS leaves keyid unused, but sigstore-go fails a good signature over one that it does not expect.
	envelope.Signatures[0].Keyid = ""
	s.payload, s.signature = envelope.GetPayload(), envelope.Signatures[0].GetSig()
	s.message = dsse.PAE(payloadType, s.payload)
	return nil
}

func (s *signed) readChain() *refusal {
	material := s.bundle.GetVerificationMaterial()
	if material.GetPublicKey() != nil {
		return nil
	}
	encoded := material.GetX509CertificateChain().GetCertificates()
	if leaf := material.GetCertificate(); leaf != nil {
		encoded = []*protocommon.X509Certificate{leaf}
	}
	switch {
	case len(encoded) == 0:
		return refuse(Invalid, "it names neither a key nor a certificate")
	case len(encoded) > maxCertificates:
		return refuse(Invalid, "it holds more than %d certificates", maxCertificates)
	}
	for i, der := range encoded {
		certificate, err := x509.ParseCertificate(der.GetRawBytes())
		if err != nil {
			return refuse(Invalid, "its certificate %d is damaged", i+1)
		}
		s.chain = append(s.chain, certificate)
	}
	return nil
}

func (s *signed) madeWith(key *ecdsa.PublicKey) bool {
	digest, _ := signkey.Digest(key, s.message)
	if ecdsa.VerifyASN1(key, digest, s.signature) {
		return true
	}
	if !s.anyCurveSHA256 || len(digest) == sha256.Size {
		return false
	}
	sum := sha256.Sum256(s.message)
	return ecdsa.VerifyASN1(key, sum[:], s.signature)
}
