package attest_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

func differences(r attest.Result) string {
	return fmt.Sprintf("M%v D%v X%v U%v", r.Modified, r.Missing, r.Extra, r.Uncovered)
}

func TestFileDifferences(t *testing.T) {
	for name, c := range map[string]struct {
		write, link  map[string]string
		remove       string
		status, want string
	}{
		"untouched":        {status: attest.Verified, want: "M[] D[] X[] U[]"},
		"the signature":    {write: map[string]string{"skill.oms.sig": "x"}, status: attest.Verified, want: "M[] D[] X[] U[]"},
		"left by use":      {write: map[string]string{".git/HEAD": "x", "__pycache__/a.pyc": "x"}, status: attest.Verified, want: "M[] D[] X[] U[]"},
		"ignored":          {write: map[string]string{".gitignore": "x", ".github/run.sh": "x"}, status: attest.Verified, want: "M[] D[] X[] U[.github/run.sh .gitignore]"},
		"line endings":     {write: map[string]string{"SKILL.md": "# Notes\r\n"}, status: attest.Modified, want: "M[SKILL.md] D[] X[] U[]"},
		"missing":          {remove: "docs.md", status: attest.Modified, want: "M[] D[docs.md] X[] U[]"},
		"renamed":          {remove: "docs.md", write: map[string]string{"docs.txt": "a"}, status: attest.Modified, want: "M[] D[docs.md] X[docs.txt] U[]"},
		"nested gitignore": {write: map[string]string{"scripts/.gitignore": "x"}, status: attest.Modified, want: "M[scripts/.gitignore] D[] X[] U[]"},
		"like the ignored": {write: map[string]string{".github2": "x", "docs/.github/a": "x", "docs/skill.oms.sig": "x"}, status: attest.Modified, want: "M[] D[] X[.github2 docs/.github/a docs/skill.oms.sig] U[]"},
		"link for a file":  {remove: "docs.md", write: map[string]string{".github/a": "a"}, link: map[string]string{"docs.md": ".github/a"}, status: attest.Modified, want: "M[docs.md] D[] X[] U[.github/a]"},
		"new link":         {link: map[string]string{"more.md": "docs.md"}, status: attest.Modified, want: "M[] D[] X[more.md] U[]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			trusted, stranger := f.sign(f.key), f.sign(testsign.NewKey())
			if c.remove != "" {
				testsign.Must(0, os.Remove(filepath.Join(f.dir, c.remove)))
			}
			testkit.Write(t, f.dir, c.write)
			for name, target := range c.link {
				testkit.Link(t, f.dir, name, target)
			}
			got := f.verify(trusted)
			if got.Status != c.status || differences(got) != c.want || !slices.Equal(got.Signers, []string{"team"}) || got.SignedName != "notes" {
				t.Errorf("got %+v, want %s %s", got, c.status, c.want)
			}
			if same := got.ContentDigest == f.listing.Digest(); same != (c.status == attest.Verified) {
				t.Errorf("the content digest is the signed one: %v", same)
			}
			if got := f.verify(stranger); got.Status != attest.Untrusted || differences(got) != c.want || got.Signers != nil {
				t.Errorf("from a stranger: got %+v, want %s", got, c.want)
			}
		})
	}
}

func TestIncompleteListingNeverVerifies(t *testing.T) {
	f := newFixture(t)
	signature := f.sign(f.key)
	for _, path := range []string{"", "locked", ".github/large"} {
		f.listing.Gaps = []lock.Gap{{Code: "unreadable", Path: path}}
		if got := f.verifier.VerifySkill(signature, f.listing, time.Now()); got.Status != attest.Modified || len(got.Extra) != 1 {
			t.Errorf("with a gap at %q: got %+v", path, got)
		}
	}
}

func TestSignedIgnorePaths(t *testing.T) {
	f := newFixture(t)
	signature := forge(strings.Replace(f.payload(), `".git",`, `"cache/","docs",`, 1), f.key)
	testkit.Write(t, f.dir, map[string]string{"cache/a": "x"})
	got := f.verify(signature)
	if got.Status != attest.Verified || differences(got) != "M[] D[] X[] U[cache/a]" || got.ContentDigest != f.listing.Digest("docs") {
		t.Errorf("got %+v", got)
	}
	testkit.Write(t, f.dir, map[string]string{"cache2": "x", "docs/two words.md": "listed, so compared though ignored"})
	if got := f.verify(signature); differences(got) != "M[docs/two words.md] D[] X[cache2] U[cache/a]" {
		t.Errorf("got %+v", got)
	}
}

func TestSignedBytecodeIsUncovered(t *testing.T) {
	f := newFixture(t)
	signature := forge(strings.Replace(f.payload(), "docs.md", "__pycache__/a.pyc", 1), f.key)
	testsign.Must(0, os.Remove(filepath.Join(f.dir, "docs.md")))
	testkit.Write(t, f.dir, map[string]string{"__pycache__/a.pyc": "never hashed"})
	if got := f.verify(signature); differences(got) != "M[] D[] X[] U[__pycache__/a.pyc]" {
		t.Errorf("got %+v", got)
	}
}

func TestBadStatements(t *testing.T) {
	f := newFixture(t)
	hash := f.listing.Files[0].SHA256
	for _, c := range []struct{ old, new, status, reason string }{
		{`"docs.md"`, `"docs.md","size":1`, attest.Verified, ""},
		{`"method":"files"`, `"method":"shards","shard_size":1000`, attest.Unsupported, `"shards"`},
		{`"hash_type":"sha256"`, `"hash_type":"blake2b"`, attest.Unsupported, `"blake2b"`},
		{`"hash_type":"sha256"`, `"hash_type":"blake3"`, attest.Unsupported, `"blake3"`},
		{`signature/v1.0`, `Digests/v0.1`, attest.Unsupported, "model-signing 0.2"},
		{`signature/v1.0`, `signature/v2.0`, attest.Unsupported, "not an OMS list"},
		{`Statement/v1`, `Statement/v9`, attest.Invalid, "not an in-toto statement"},
		{`"resources":`, `"resources":[],"resources":`, attest.Invalid, "not an in-toto statement"},
		{`"resources":`, `"Resources":`, attest.Invalid, "lists no files"},
		{`"resources":[`, `"resources":[` + strings.Repeat("{},", 200_000), attest.Invalid, "more than a skill may hold"},
		{`"resources":[`, `"deep":` + strings.Repeat("[", 500) + strings.Repeat("]", 500) + `,"resources":[`, attest.Invalid, "not an in-toto statement"},
		{`"serialization"`, `"other"`, attest.Invalid, "how the files were hashed"},
		{`"subject":[`, `"subject":[{},`, attest.Invalid, "2 subjects"},
		{`"docs.md"`, `"SKILL.md"`, attest.Invalid, "twice"},
		{`"docs.md"`, `"../docs.md"`, attest.Invalid, "not a plain path"},
		{`"docs.md"`, `"/docs.md"`, attest.Invalid, "not a plain path"},
		{`"docs.md"`, `"./docs.md"`, attest.Invalid, "not a plain path"},
		{`"docs.md"`, `"."`, attest.Invalid, "not a plain path"},
		{`"docs.md"`, `7`, attest.Invalid, "not a plain path"},
		{`".git",`, `".",`, attest.Invalid, "not a plain path"},
		{`".git",`, `"",`, attest.Invalid, "not a plain path"},
		{`".git",`, strings.Repeat(`"a",`, 1000), attest.Invalid, "more than 1000 paths"},
		{`"algorithm":"sha256"`, `"algorithm":"md5"`, attest.Invalid, "no SHA-256"},
		{hash, strings.ToUpper(hash), attest.Invalid, "no SHA-256"},
		{hash, hash[2:], attest.Invalid, "no SHA-256"},
		{hash, strings.Repeat("0", 64), attest.Invalid, "subject digest"},
	} {
		got := f.verify(forge(strings.Replace(f.payload(), c.old, c.new, 1), f.key))
		if got.Status != c.status || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%.60s: got %s: %s; want %s: %s", c.new, got.Status, got.Reason, c.status, c.reason)
		}
	}
}

func TestBadBundles(t *testing.T) {
	f := newFixture(t)
	good, leaf := f.sign(f.key), testsign.NewRoot("root").Issue("leaf")
	set := func(key string, value any) []byte { return edit(good, func(b, _ object) { b[key] = value }) }
	setInEnvelope := func(key string, value any) []byte { return edit(good, func(_, e object) { e[key] = value }) }
	chain := func(certificates ...object) []byte {
		return set("verificationMaterial", object{"x509CertificateChain": object{"certificates": certificates}})
	}
	renamed := strings.Replace(f.payload(), `"notes"`, `"other"`, 1)
	for name, c := range map[string]struct {
		signature      []byte
		status, reason string
	}{
		"empty":             {nil, attest.Invalid, "not a Sigstore bundle"},
		"other JSON":        {[]byte("{}"), attest.Invalid, "not a Sigstore bundle"},
		"repeated key":      {bytes.Replace(good, []byte(`"payload":`), []byte(`"payload":"","payload":`), 1), attest.Invalid, "damaged"},
		"deep":              {[]byte(`{"a":` + strings.Repeat("[", 1<<20)), attest.Invalid, "damaged"},
		"oversized":         {append(slices.Clone(good), bytes.Repeat([]byte(" "), 16<<20)...), attest.Invalid, "16 MiB"},
		"too many parts":    {chain(make([]object, 20_000)...), attest.Invalid, "far more parts"},
		"later format":      {set("mediaType", "application/vnd.dev.sigstore.bundle.v0.4+json"), attest.Unsupported, "v0.4"},
		"no envelope":       {set("dsseEnvelope", nil), attest.Invalid, "no in-toto statement"},
		"payload type":      {setInEnvelope("payloadType", "text/plain"), attest.Invalid, "no in-toto statement"},
		"no signature":      {setInEnvelope("signatures", nil), attest.Invalid, "0 signatures"},
		"two signatures":    {setInEnvelope("signatures", []object{{}, {}}), attest.Invalid, "2 signatures"},
		"no material":       {set("verificationMaterial", nil), attest.Invalid, "neither a key nor a certificate"},
		"empty chain":       {chain(), attest.Invalid, "neither a key nor a certificate"},
		"long chain":        {chain(slices.Repeat([]object{{}}, 11)...), attest.Invalid, "more than 10"},
		"bad certificate":   {chain(object{"rawBytes": "AAAA"}), attest.Invalid, "certificate 1 is damaged"},
		"false key mode":    {withPayload(good, renamed), attest.Invalid, `key of signer "team"`},
		"false cert mode":   {withPayload(f.sign(leaf.Key, leaf.Certificate), renamed), attest.Invalid, "did not sign"},
		"false and sharded": {withPayload(good, strings.Replace(f.payload(), `"files"`, `"shards"`, 1)), attest.Invalid, "did not sign"},
	} {
		got := f.verify(c.signature)
		if got.Status != c.status || !strings.Contains(got.Reason, c.reason) || got.Signers != nil || got.ContentDigest != f.listing.Digest() {
			t.Errorf("%s: got %+v, want %s: %s", name, got, c.status, c.reason)
		}
	}

	f.listing.Files = append(f.listing.Files, lock.File{Path: attest.SignatureFile, Size: 16<<20 + 1})
	if got := f.verifier.VerifySkill(good, f.listing, time.Now()); got.Status != attest.Invalid {
		t.Errorf("the good start of an oversized file: got %+v", got)
	}
}

func TestUnsignedPartsMayVary(t *testing.T) {
	f := newFixture(t)
	good := f.sign(f.key)
	wide := []byte("\xff\xfe")
	for _, unit := range utf16.Encode([]rune(string(good))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, signature := range map[string][]byte{
		"BOM and CRLF": []byte("\ufeff" + strings.ReplaceAll(string(good), ",", ",\r\n")),
		"UTF-16":       wide,
		"keyid":        bytes.Replace(good, []byte(`"keyid":""`), []byte(`"keyid":"laptop"`), 1),
		"no hint":      edit(good, func(b, _ object) { b["verificationMaterial"] = object{"publicKey": object{}} }),
	} {
		if got := f.verify(signature); got.Status != attest.Verified || got.Identity != f.verify(good).Identity || bytes.Equal(signature, good) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEveryTruncationIsInvalid(t *testing.T) {
	f := newFixture(t)
	good := bytes.TrimSpace(f.sign(f.key))
	for size := range len(good) {
		if got := f.verifier.VerifySkill(good[:size], f.listing, time.Now()); got.Status != attest.Invalid {
			t.Fatalf("cut at %d: got %+v", size, got)
		}
	}
}

func TestNoChangedPayloadVerifies(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	good := f.sign(f.key)
	for range 300 {
		payload := []byte(f.payload())
		payload[random.IntN(len(payload))] ^= 1 << random.IntN(8)
		if got := f.verifier.VerifySkill(withPayload(good, string(payload)), f.listing, time.Now()); got.Status != attest.Invalid || got.Signers != nil {
			t.Fatalf("%s: got %+v", payload, got)
		}
	}
}

func TestSkillStatementRefuses(t *testing.T) {
	file := lock.File{Path: "SKILL.md", SHA256: strings.Repeat("0", 64)}
	for want, listing := range map[string]*lock.Listing{
		"no files":     {Files: []lock.File{{Path: ".gitignore"}, {Path: attest.SignatureFile}}},
		"is a symlink": {Files: []lock.File{file}, Links: []lock.Link{{Path: "a", Kind: "symlink"}}},
		"is locked":    {Files: []lock.File{file}, Gaps: []lock.Gap{{Path: "a", Message: "is locked"}}},
		"no SHA-256":   {Files: []lock.File{{Path: "SKILL.md"}}},
	} {
		if _, err := attest.SkillStatement("notes", listing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzVerifySkill tries its input both as a bundle and, truly signed, as a statement.
func FuzzVerifySkill(fuzz *testing.F) {
	f, leaf := newFixture(fuzz), testsign.NewRoot("root").Issue("leaf")
	fuzz.Add(f.sign(testsign.NewKey()))
	fuzz.Add(f.sign(leaf.Key, leaf.Certificate))
	fuzz.Add([]byte(f.payload()))
	fuzz.Fuzz(func(t *testing.T, input []byte) {
		if got := f.verifier.VerifySkill(input, f.listing, time.Now()); got.Signers != nil || got.Reason == "" {
			t.Errorf("got %+v", got)
		}
		got := f.verifier.VerifySkill(forge(string(input), f.key), f.listing, time.Now())
		for _, file := range f.listing.Files {
			if got.Status == attest.Verified && !bytes.Contains(input, []byte(file.SHA256)) && !slices.Contains(got.Uncovered, file.Path) {
				t.Errorf("verified without a word on %s", file.Path)
			}
		}
	})
}
