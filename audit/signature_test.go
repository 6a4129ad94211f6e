package audit_test

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/audit"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

func TestSignatureIsJudgedAtTheInjectedTime(t *testing.T) {
	// A file that sorts after the signature is read into the same buffer.
	top := testkit.Machine(t, map[string]string{"notes/SKILL.md": skillFile("notes"), "notes/usage.md": "Be brief."})
	dir, end := filepath.Join(top, "notes"), time.Date(2002, 1, 1, 0, 0, 0, 0, time.UTC)
	root := testsign.NewRoot("root", testsign.Valid(end.AddDate(-2, 0, 0), end))
	leaf := root.Issue("leaf", testsign.Valid(end.AddDate(-1, 0, 0), end))
	unsigned := lock.Read(dir, nil)
	signature := testsign.Must(attest.Sign(testsign.Must(attest.SkillStatement("notes", unsigned)), leaf.Key, leaf.Certificate))
	testkit.Write(t, dir, map[string]string{attest.SignatureFile: string(signature), ".gitignore": "*.log"})

	for status, now := range map[string]time.Time{attest.Verified: end, attest.Expired: end.Add(time.Second)} {
		options := audit.Options{Signers: []attest.Signer{{Name: "vendor", Certificate: root.PEM()}}, Now: func() time.Time { return now }}
		skill := auditAll(t, auditorIn(t, top, options), dir)[0]
		got := skill.Signatures[0]
		if got.Status != status || got.Expired != (status == attest.Expired) || got.Expires != "2002-01-01T00:00:00Z" ||
			got.Signer != "vendor" || !slices.Equal(got.Uncovered, []string{".gitignore"}) {
			t.Errorf("at %v: got %+v, want %s", now, got, status)
		}
		if skill.ContentDigest != unsigned.Digest() || skill.Digest == unsigned.Digest() {
			t.Errorf("signing must change the digest and keep the content digest: %s, %s", skill.Digest, skill.ContentDigest)
		}
	}
}
