package attest_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

// cosign hashes with SHA-256 whatever the key's curve, and model-signing with the curve's own hash.
func TestOnlySkillsNeedTheCurvesHash(t *testing.T) {
	for _, curve := range []elliptic.Curve{elliptic.P384(), elliptic.P521()} {
		f, key := newFixture(t), testsign.Must(ecdsa.GenerateKey(curve, rand.Reader))
		f.verifier = attest.NewVerifier([]attest.Signer{keySigner("team", key)})
		statement := f.statement()
		statement.PredicateType = "https://example.com/audit/v1"
		bundle := testsign.Must(attest.Sign(statement, key))
		edit(bundle, func(_, envelope object) {
			sum := sha256.Sum256(signedBytes(testsign.Must(json.Marshal(statement))))
			signature := envelope["signatures"].([]any)[0].(object)["sig"].(string)
			if !ecdsa.VerifyASN1(&key.PublicKey, sum[:], testsign.Must(base64.StdEncoding.DecodeString(signature))) {
				t.Error("the statement is not signed with SHA-256")
			}
		})
		if _, err := f.verifier.Verify(bundle, time.Now()); err != nil {
			t.Error(err)
		}
		if _, err := f.verifier.Verify(withPayload(bundle, f.payload()), time.Now()); err == nil {
			t.Error("another statement passed under the signature")
		}
		sum := sha256.Sum256(signedBytes([]byte(f.payload())))
		skill := edit(f.sign(key), func(_, envelope object) {
			envelope["signatures"] = []object{{"sig": testsign.Must(ecdsa.SignASN1(rand.Reader, key, sum[:]))}}
		})
		if got := f.verify(skill); got.Status != attest.Invalid {
			t.Errorf("a skill signed with SHA-256: got %+v", got)
		}
	}
}

// The samples are policy signatures from the first release, which used the curve's own hash.
func TestStoredStatementsVerify(t *testing.T) {
	for _, name := range []string{"p384", "p521"} {
		sample := filepath.Join("testdata", "v1", name)
		verifier := attest.NewVerifier([]attest.Signer{{Name: name, Key: testsign.Must(os.ReadFile(sample + ".pub"))}})
		if _, err := verifier.Verify(testsign.Must(os.ReadFile(sample+".sig")), time.Now()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStatementAccountsForFilesOutsideTheDigest(t *testing.T) {
	f := newFixture(t)
	digest := f.listing.Digest()
	testkit.Write(t, f.dir, map[string]string{".git/HEAD": "x", ".github/__pycache__/a.pyc": "x", "docs/.DS_Store": "\x00\x00\x00\x01Bud1"})
	f.listing = lock.Read(f.dir, nil)
	if want := `"ignore_paths":[".git",".gitattributes",".github",".gitignore","skill.oms.sig","docs/.DS_Store"]`; !strings.Contains(f.payload(), want) {
		t.Errorf("got %s", f.payload())
	}
	if got := f.verify(f.sign(f.key)); got.Status != attest.Verified || got.Uncovered != nil || got.ContentDigest != digest {
		t.Errorf("got %+v", got)
	}
	testkit.Write(t, f.dir, map[string]string{"scripts/__pycache__/a.pyc": "x"})
	if _, err := attest.SkillStatement("notes", lock.Read(f.dir, nil)); err == nil || !strings.Contains(err.Error(), `"scripts/__pycache__/a.pyc" is cached bytecode`) {
		t.Errorf("got %v", err)
	}
}

func TestSignatureThatAllowsLinks(t *testing.T) {
	// docs.md and docs/copy.md were signed with the same content.
	for name, c := range map[string]struct {
		links map[string]string
		want  string
	}{
		"to the same bytes":  {map[string]string{"docs/copy.md": "../docs.md"}, "verified M[] D[] X[] U[]"},
		"to other bytes":     {map[string]string{"docs/copy.md": "./two words.md"}, "modified M[docs/copy.md] D[] X[] U[]"},
		"through a link":     {map[string]string{"docs/copy.md": "../new.md", "new.md": "docs.md"}, "modified M[] D[] X[new.md] U[]"},
		"out of the skill":   {map[string]string{"docs/copy.md": "../../docs.md"}, "verified M[] D[] X[] U[docs/copy.md]"},
		"absolute":           {map[string]string{"docs.md": "/docs/copy.md"}, "verified M[] D[] X[] U[docs.md]"},
		"out and seeming in": {map[string]string{"docs.md": "up/../docs/copy.md", "up": "../x"}, "verified M[] D[] X[] U[docs.md up]"},
		"to itself":          {map[string]string{"docs.md": "docs.md"}, "verified M[] D[] X[] U[docs.md]"},
		"for a folder":       {map[string]string{"docs": "../docs"}, "verified M[] D[] X[] U[docs]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			testkit.Write(t, f.dir, map[string]string{"docs/copy.md": "a"})
			f.listing = lock.Read(f.dir, nil)
			for link, target := range c.links {
				testsign.Must(0, os.RemoveAll(filepath.Join(f.dir, link)))
				testkit.Link(t, f.dir, link, target)
			}
			got := f.verify(forge(strings.Replace(f.payload(), `"allow_symlinks":false`, `"allow_symlinks":true`, 1), f.key))
			if got.Status+" "+differences(got) != c.want {
				t.Errorf("got %s %s, want %s", got.Status, differences(got), c.want)
			}
			if got := f.verify(f.sign(f.key)); got.Status != attest.Modified {
				t.Errorf("where links are not allowed: got %+v", got)
			}
		})
	}
}
