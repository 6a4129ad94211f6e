package attest

import (
	"crypto"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skillvisa/skillvisa/internal/base/signkey"
)

// Statement is an in-toto statement, version 1: a claim about some artifacts.
type Statement struct {
	Subjects      []Subject       `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate,omitempty"`
}

// Subject is an artifact. Digest maps an algorithm, such as "sha256", to a hash in lower-case hex.
type Subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// MarshalJSON adds the statement's _type.
func (s Statement) MarshalJSON() ([]byte, error) {
	type fields Statement
	return json.Marshal(struct {
		Type string `json:"_type"`
		fields
	}{statementType, fields(s)})
}

func parseStatement(payload []byte) (Statement, error) {
	var parsed struct {
		Type string `json:"_type"`
		Statement
	}
	if json.Unmarshal(payload, &parsed) != nil || parsed.Type != statementType && parsed.Type != "https://in-toto.io/Statement/v0.1" {
		return Statement{}, errors.New("what was signed is not an in-toto statement")
	}
	return parsed.Statement, nil
}

// Sign puts the statement in a Sigstore bundle, signed with an ECDSA key on P-256, P-384 or P-521.
// With a chain, which starts with the key's own certificate, the bundle is in certificate mode.
//
// The hash is the curve's own for a skill and in certificate mode. Otherwise it is SHA-256,
// which cosign expects of a key on any curve.
func Sign(statement Statement, key crypto.Signer, chain ...*x509.Certificate) ([]byte, error) {
	public, err := signkey.Supported(key.Public())
	if err != nil {
		return nil, fmt.Errorf("cannot sign with %w", err)
	}
	if len(statement.Subjects) == 0 || statement.PredicateType == "" {
		return nil, errors.New("a statement needs a subject and a predicate type")
	}
	material := &protobundle.VerificationMaterial{Content: &protobundle.VerificationMaterial_PublicKey{
		PublicKey: &protocommon.PublicKeyIdentifier{Hint: signkey.Hint(public)},
	}}
	if len(chain) > 0 {
		if !public.Equal(chain[0].PublicKey) {
			return nil, errors.New("the first certificate of the chain is not the key's own")
		}
		if material.Content, err = chainMaterial(chain); err != nil {
			return nil, err
		}
	}
	payload, err := json.Marshal(statement)
	if err != nil {
		return nil, fmt.Errorf("encoding the statement: %w", err)
	}
	message := dsse.PAE(payloadType, payload)
	digest, hash := signkey.Digest(public, message)
	if statement.PredicateType != omsType && len(chain) == 0 {
		sum := sha256.Sum256(message)
		digest, hash = sum[:], crypto.SHA256
	}
	signature, err := key.Sign(rand.Reader, digest, hash)
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	// model-signing writes tlogEntries and keyid even when they are empty, so its readers may expect them.
	encoded, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(&protobundle.Bundle{
		MediaType:            bundleType,
		VerificationMaterial: material,
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: &protodsse.Envelope{
			Payload: payload, PayloadType: payloadType, Signatures: []*protodsse.Signature{{Sig: signature}},
		}},
	})
	if err != nil {
		return nil, fmt.Errorf("encoding the bundle: %w", err)
	}
	// protojson varies its spacing from build to build.
	encoded, err = json.Marshal(json.RawMessage(encoded))
	return append(encoded, '\n'), err
}

func chainMaterial(chain []*x509.Certificate) (*protobundle.VerificationMaterial_X509CertificateChain, error) {
	switch {
	case len(chain) > maxCertificates:
		return nil, fmt.Errorf("the chain has more than %d certificates", maxCertificates)
	case !signkey.MaySignCode(chain[0]):
		return nil, errors.New("the certificate is not meant for signing code: " +
			"have it issued with keyUsage=digitalSignature and extendedKeyUsage=codeSigning")
	}
	encoded := new(protocommon.X509CertificateChain)
	for _, link := range chain {
		encoded.Certificates = append(encoded.Certificates, &protocommon.X509Certificate{RawBytes: link.Raw})
	}
	return &protobundle.VerificationMaterial_X509CertificateChain{X509CertificateChain: encoded}, nil
}
