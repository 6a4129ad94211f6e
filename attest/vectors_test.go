package attest_test

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/lock"
)

// vectorTime lies within the validity of every certificate in the outside vectors.
var vectorTime = time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)

func read(t testing.TB, elem ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// expectations reads a folder's expected.tsv, which must have count rows.
func expectations(t testing.TB, dir string, count int) []map[string]string {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(string(read(t, dir, "expected.tsv"))), "\n")
	var rows []map[string]string
	for _, line := range lines[1:] {
		row, cells := map[string]string{}, strings.Split(line, "\t")
		for i, column := range strings.Split(lines[0], "\t") {
			row[column] = cells[i]
		}
		rows = append(rows, row)
	}
	if len(rows) != count {
		t.Fatalf("%d rows, want %d", len(rows), count)
	}
	return rows
}

func TestNVIDIAVectors(t *testing.T) {
	dir := testkit.Vectors(t, "nvidia")
	verifier := attest.NewVerifier([]attest.Signer{{Name: "nvidia", Certificate: read(t, dir, "nv-agent-root-cert.pem")}})
	statuses := map[string]string{"ok": attest.Verified, "bad-chain": attest.Untrusted, "modified": attest.Modified, "modified+extra": attest.Modified}
	for _, row := range expectations(t, dir, 100) {
		t.Run(row["case"], func(t *testing.T) {
			detail := map[string]string{}
			for item := range strings.SplitSeq(row["detail"], "; ") {
				key, value, _ := strings.Cut(item, "=")
				detail[key] = value
			}
			listing := lock.Read(filepath.Join(dir, row["case"]), nil)
			got := verifier.VerifySkill(read(t, dir, row["case"], attest.SignatureFile), listing, vectorTime)
			if got.Status != statuses[row["expected"]] || !strings.HasPrefix(got.Fingerprint, "sha256:"+detail["leaf"]) ||
				strings.Join(got.Modified, ",") != detail["modified"] || strings.Join(got.Extra, ",") != detail["extra"] || got.Missing != nil {
				t.Errorf("got %+v, want %s: %s", got, row["expected"], row["detail"])
			}
			if row["expected"] != "ok" || row["subject_sha256"] == "-" {
				return
			}
			ours, err := attest.SkillStatement(got.SignedName, listing)
			if err != nil || ours.Subjects[0].Digest["sha256"] != row["subject_sha256"] {
				t.Errorf("our statement has the subject %v (%v), want %s", ours.Subjects, err, row["subject_sha256"])
			}
		})
	}
}

func TestOMSVectors(t *testing.T) {
	dir := testkit.Vectors(t, "oms")
	statuses := map[string]string{"ok": attest.Verified, "extra": attest.Modified, "legacy": attest.Unsupported}
	for _, row := range expectations(t, dir, 13) {
		t.Run(row["case"], func(t *testing.T) {
			trust := read(t, dir, row["trust"])
			signer := map[string]attest.Signer{
				"certificate": {Name: "them", Certificate: trust},
				"key":         {Name: "them", Key: trust},
				"keyless":     {Name: "them", Identity: row["identity"], Issuer: row["issuer"], TrustedRoot: trust},
			}[row["mode"]]
			// These are models, whose signature file has another name than a skill's.
			listing := lock.Read(filepath.Join(dir, row["target"]), nil)
			listing.Files = slices.DeleteFunc(listing.Files, func(file lock.File) bool { return file.Path == "model.sig" })
			signature := read(t, dir, row["case"], "model.sig")

			got := attest.NewVerifier([]attest.Signer{signer}).VerifySkill(signature, listing, vectorTime)
			if got.Status != statuses[row["expected"]] {
				t.Fatalf("got %+v, want %s", got, row["expected"])
			}
			if row["expected"] == "legacy" {
				return
			}
			if got.Mode != row["mode"] || slices.Equal(got.Extra, []string{"ignore-me"}) != (row["expected"] == "extra") || got.Modified != nil || got.Missing != nil {
				t.Errorf("got %+v", got)
			}
			if got := attest.NewVerifier(nil).VerifySkill(signature, listing, vectorTime); got.Status != attest.Untrusted || got.Mode != row["mode"] {
				t.Errorf("with no signers: got %+v", got)
			}
		})
	}
}

func TestSigstoreConformance(t *testing.T) {
	dir := testkit.Vectors(t, "sigstore")
	for _, row := range expectations(t, dir, 70) {
		t.Run(row["case"], func(t *testing.T) {
			own := func(name string, fallback ...string) []byte {
				if _, err := os.Stat(filepath.Join(dir, row["case"], name)); !errors.Is(err, fs.ErrNotExist) {
					return read(t, dir, row["case"], name)
				}
				if fallback == nil {
					return nil
				}
				return read(t, dir, fallback[0])
			}
			signer := attest.Signer{Name: "them", Key: own("key.pub")}
			if signer.Key == nil {
				signer.TrustedRoot = own("trusted_root.json", "trusted_root.json")
				signer.Issuer = cmp.Or(strings.TrimSpace(string(own("issuer"))), "https://token.actions.githubusercontent.com")
				signer.Identity = cmp.Or(strings.TrimSpace(string(own("identity"))),
					"https://github.com/sigstore-conformance/extremely-dangerous-public-oidc-beacon/.github/workflows/extremely-dangerous-oidc-beacon.yml@refs/heads/main")
			}
			_, err := attest.NewVerifier([]attest.Signer{signer}).VerifyBlob(own("bundle.sigstore.json"), own("artifact", "bundle-verify/a.txt"), vectorTime)
			t.Log(err)
			if (err == nil) != (row["expected"] == "ok") {
				t.Errorf("want %s: %s", row["expected"], row["why"])
			}
		})
	}
}
