// Package testsign gives tests certificate authorities, and loopback stand-ins for Sigstore's services.
package testsign

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"
)

// Holder is a certificate with its key.
type Holder struct {
	Certificate *x509.Certificate
	Key         *ecdsa.PrivateKey
}

// Change alters a certificate before it is issued.
type Change func(*x509.Certificate)

// Must is for set-up steps that fail only if the test itself is wrong.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// NewKey makes a P-256 key.
func NewKey() *ecdsa.PrivateKey { return Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// AsCA makes a certificate one that issues others.
func AsCA(c *x509.Certificate) {
	c.IsCA, c.BasicConstraintsValid, c.KeyUsage, c.ExtKeyUsage = true, true, x509.KeyUsageCertSign, nil
}

// Valid sets a certificate's lifetime.
func Valid(from, until time.Time) Change {
	return func(c *x509.Certificate) { c.NotBefore, c.NotAfter = from, until }
}

// NewRoot makes a self-signed certificate authority.
func NewRoot(name string, changes ...Change) *Holder {
	key, template := NewKey(), newTemplate(name, append([]Change{AsCA}, changes...))
	return &Holder{(&Holder{template, key}).certify(template, &key.PublicKey), key}
}

// Issue makes a code-signing certificate, valid from a day ago for a year, for a new key.
func (h *Holder) Issue(name string, changes ...Change) *Holder {
	key := NewKey()
	return &Holder{h.Certify(name, &key.PublicKey, changes...), key}
}

// Certify is Issue for a public key of any type.
func (h *Holder) Certify(name string, public any, changes ...Change) *x509.Certificate {
	return h.certify(newTemplate(name, changes), public)
}

// PEM encodes the certificate.
func (h *Holder) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate.Raw})
}

// KeyPEM encodes the private key.
func (h *Holder) KeyPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: Must(x509.MarshalPKCS8PrivateKey(h.Key))})
}

func (h *Holder) certify(template *x509.Certificate, public any) *x509.Certificate {
	return Must(x509.ParseCertificate(Must(x509.CreateCertificate(rand.Reader, template, h.Certificate, public, h.Key))))
}

func newTemplate(name string, changes []Change) *x509.Certificate {
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: name, Organization: []string{"Example"}},
		NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(1, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	for _, change := range changes {
		change(template)
	}
	return template
}
