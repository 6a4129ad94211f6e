// Package signing writes signatures into skills' folders, and key pairs to disk.
package signing

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Method turns a statement into a Sigstore bundle.
type Method func(attest.Statement) ([]byte, error)

// Skill is a folder that has been read and is fit to be signed.
type Skill struct {
	dir       string
	listing   *lock.Listing
	statement attest.Statement
	// previous says who made the signature that is there now, if one is.
	previous string
}

// Receipt describes a signature that was written.
type Receipt struct {
	File          string `json:"file"`
	Mode          string `json:"mode"`
	Identity      string `json:"identity"`
	Issuer        string `json:"issuer"`
	ContentDigest string `json:"content_digest"`
	// Uncovered lists the files that lie under paths that OMS ignores.
	Uncovered []string `json:"uncovered"`
	// Replaced is the identity of the signature that was there before, if it was somebody else's.
	Replaced string `json:"replaced"`
}

// Read lists the skill in dir. secrets are the files that sign it, which must not be among those published.
func Read(dir string, secrets ...string) (*Skill, error) {
	skill, err := read(dir, secrets)
	if err != nil {
		return nil, fmt.Errorf("cannot sign %s: %w", dir, err)
	}
	return skill, nil
}

func read(dir string, secrets []string) (*Skill, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(abs); err != nil {
		return nil, safefs.Cause(err)
	} else if !info.IsDir() {
		return nil, errors.New("it is not a folder; name the skill's folder")
	}
	if !holdsSkill(abs) && !pack.IsPlugin(abs) {
		return nil, errors.New("it holds neither SKILL.md nor skill.py; name each skill's own folder, or a plugin's")
	}
	for _, secret := range secrets {
		if path, err := filepath.Abs(secret); err == nil && secret != "" && workdir.Within(workdir.Real(path), workdir.Real(abs)) {
			if _, err := os.Stat(path); err == nil {
				return nil, fmt.Errorf("%s lies inside it, and would be published with it; move that file out", secret)
			}
		}
	}

	// What a killed signer left must not be signed.
	atomicfile.Sweep(abs)
	s := &Skill{dir: abs}
	var old []byte
	read := lock.Read
	if pack.IsPlugin(abs) {
		read = pack.ReadPlugin
	}
	s.listing = read(abs, func(file lock.File, content []byte) {
		if file.Path == attest.SignatureFile {
			old = bytes.Clone(content)
		}
	})
	if s.statement, err = attest.SkillStatement(filepath.Base(abs), s.listing); err != nil {
		return nil, err
	}
	if len(old) > 0 {
		result := s.describe(old)
		if result.Status != attest.Untrusted {
			return nil, fmt.Errorf("the %s in it is %s (%s); remove that file to sign afresh", attest.SignatureFile, result.Status, result.Reason)
		}
		s.previous = result.Identity
	}
	return s, nil
}

func holdsSkill(dir string) bool {
	entries, err := os.ReadDir(dir)
	// A folder that cannot be listed is reported as that, further on.
	return err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return strings.EqualFold(entry.Name(), "SKILL.md") || strings.EqualFold(entry.Name(), "skill.py")
	})
}

// describe reads a signature with no signers, so a sound one is Untrusted.
func (s *Skill) describe(signature []byte) attest.Result {
	return attest.NewVerifier(nil).VerifySkill(signature, s.listing, time.Now())
}

// Sign writes the skill's signature, in place of any that it has.
func (s *Skill) Sign(method Method) (Receipt, error) {
	signature, err := method(s.statement)
	if err != nil {
		return Receipt{}, err
	}
	result := s.describe(signature)
	if result.Status != attest.Untrusted {
		return Receipt{}, fmt.Errorf("cannot sign %s: the signature would be %s (%s)", s.dir, result.Status, result.Reason)
	}
	receipt := Receipt{
		File: filepath.Join(s.dir, attest.SignatureFile), Mode: result.Mode, Identity: result.Identity, Issuer: result.Issuer,
		ContentDigest: result.ContentDigest, Uncovered: result.Uncovered,
	}
	if s.previous != result.Identity {
		receipt.Replaced = s.previous
	}
	return receipt, atomicfile.Write(receipt.File, signature, 0o644)
}

// Notices says what the signer may not expect. file is the signature's path as it should be shown.
func (r Receipt) Notices(file string) (notices []string) {
	if r.Replaced != "" {
		notices = append(notices, fmt.Sprintf("%s replaces a signature by %s", file, r.Replaced))
	}
	uncovered := slices.DeleteFunc(slices.Clone(r.Uncovered), func(path string) bool { return path == ".gitignore" || path == ".gitattributes" })
	if len(uncovered) > 0 {
		notices = append(notices, fmt.Sprintf("%s cannot cover %s, and will not count as review while that is in the skill", file, strings.Join(uncovered, ", ")))
	}
	return notices
}
