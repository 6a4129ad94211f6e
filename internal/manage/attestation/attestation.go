// Package attestation signs audits as in-toto attestations, and verifies them.
package attestation

import (
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

// PredicateType names this version of the attestation.
const PredicateType = "https://github.com/skillvisa/skillvisa/audit/v1"

// MergedPredicateType is that of a report on saved audits.
const MergedPredicateType = "https://github.com/skillvisa/skillvisa/report/v1"

// Suffix turns the name of a report into that of its attestation.
const Suffix = ".att"

const (
	maxAttestation = 64 << 20
	maxKey         = 1 << 20
)

// Sign attests that the file with this name and SHA-256 reports one audit. claim, as JSON, is the predicate.
func Sign(claim any, name string, sum []byte, key crypto.Signer) ([]byte, error) {
	return sign(PredicateType, claim, name, sum, key)
}

// SignMerged is Sign for a report on saved audits.
func SignMerged(claim any, name string, sum []byte, key crypto.Signer) ([]byte, error) {
	return sign(MergedPredicateType, claim, name, sum, key)
}

func sign(predicateType string, claim any, name string, sum []byte, key crypto.Signer) ([]byte, error) {
	encoded, err := json.Marshal(claim)
	if err != nil {
		return nil, err
	}
	subject := attest.Subject{Name: name, Digest: map[string]string{"sha256": fmt.Sprintf("%x", sum)}}
	return attest.Sign(attest.Statement{Subjects: []attest.Subject{subject}, PredicateType: predicateType, Predicate: encoded}, key)
}

// Verifier checks reports against the attestations beside them. Its keys are apart from the signers
// in configuration, so that a machine's right to sign its audits is no right to sign skills.
type Verifier struct {
	keys *attest.Verifier
}

// NewVerifier trusts the public keys in the files, and in each folder's *.pub. A key is named after its file.
func NewVerifier(paths []string) (*Verifier, error) {
	var signers []attest.Signer
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if files, _ = fs.Glob(os.DirFS(path), "*.pub"); len(files) == 0 {
				return nil, fmt.Errorf("%s holds no public key (*.pub)", path)
			}
			for i, name := range files {
				files[i] = filepath.Join(path, name)
			}
		}
		for _, file := range files {
			key, err := textfile.Read(file, maxKey)
			signer := attest.Signer{Name: strings.TrimSuffix(filepath.Base(file), ".pub"), Key: key}
			if err == nil {
				err = signer.Validate()
			}
			if err != nil {
				return nil, fmt.Errorf("cannot use %s as a public key: %w", file, safefs.Cause(err))
			}
			signers = append(signers, signer)
		}
	}
	return &Verifier{attest.NewVerifier(signers)}, nil
}

// Verify names the key that attests the report at path, whose bytes have this SHA-256.
func (v *Verifier) Verify(path string, sum []byte) (signer string, err error) {
	name := filepath.Base(path) + Suffix
	bundle, err := textfile.Read(path+Suffix, maxAttestation)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no %s beside it; make the audit with --sign KEY, and copy both files", name)
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", name, safefs.Cause(err))
	}
	attestation, err := v.keys.Verify(bundle, time.Now())
	if err != nil {
		return "", fmt.Errorf("%s does not verify with the keys given: %w", name, err)
	}
	statement := attestation.Statement
	if statement.PredicateType != PredicateType && statement.PredicateType != MergedPredicateType {
		return "", fmt.Errorf("%s attests %q, not an audit", name, statement.PredicateType)
	}
	if len(statement.Subjects) != 1 || statement.Subjects[0].Digest["sha256"] != fmt.Sprintf("%x", sum) {
		return "", fmt.Errorf("it is not the file that %s attests: it was changed after signing, if only in its line ends", name)
	}
	return attestation.Signer, nil
}
