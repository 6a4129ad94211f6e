package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
	"github.com/skillvisa/skillvisa/lock"
)

func init() {
	scriptCommands["certificates"] = makeCertificates
	scriptCommands["sigstore"] = startSigstore
}

// certificates [DIR] writes root.pem, a current leaf (release.key, release.pem) and an expired one (old.key, old.pem).
// It signs DIR with the expired one, which the sign command would refuse to do.
func makeCertificates(ts *testscript.TestScript, _ bool, dirs []string) {
	years := func(n int) time.Time { return time.Now().AddDate(n, 0, 0) }
	root := testsign.NewRoot("Example Root", testsign.Valid(years(-5), years(5)))
	middle := root.Issue("Example CA", testsign.AsCA)
	release, old := middle.Issue("Release"), root.Issue("Old", testsign.Valid(years(-3), years(-2)))
	for name, content := range map[string][]byte{
		"root.pem": root.PEM(), "root.cer": root.Certificate.Raw, "old.key": old.KeyPEM(), "old.pem": old.PEM(),
		"release.key": release.KeyPEM(), "release.pem": append(middle.PEM(), release.PEM()...),
	} {
		ts.Check(os.WriteFile(ts.MkAbs(name), content, 0o600))
	}
	for _, dir := range dirs {
		statement := testsign.Must(attest.SkillStatement(filepath.Base(dir), lock.Read(ts.MkAbs(dir), nil)))
		signature := testsign.Must(attest.Sign(statement, old.Key, old.Certificate))
		ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(dir), attest.SignatureFile), signature, 0o644))
	}
}

// sigstore IDENTITY starts stand-ins for Sigstore and its TUF repository at $MIRROR, and writes tuf-root.json and token.jwt.
func startSigstore(ts *testscript.TestScript, _ bool, args []string) {
	sigstore, mirror := testsign.NewSigstore(), testsign.NewMirror()
	ts.Defer(sigstore.Close)
	ts.Defer(mirror.Close)
	mirror.Publish(1, time.Now().Add(time.Hour), map[string][]byte{
		"trusted_root.json": sigstore.TrustedRoot(), "signing_config.v0.2.json": sigstore.SigningConfig(2),
	})
	ts.Setenv("MIRROR", mirror.URL)
	ts.Check(os.WriteFile(ts.MkAbs("tuf-root.json"), mirror.Root, 0o644))
	ts.Check(os.WriteFile(ts.MkAbs("token.jwt"), []byte(testsign.Token(args[0])+"\n"), 0o600))
}
