package keyless

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/dev/testsign"
)

func startMirror(t *testing.T) (*testsign.Mirror, Repository) {
	mirror := testsign.NewMirror()
	t.Cleanup(mirror.Close)
	return mirror, Repository{Mirror: mirror.URL, Root: mirror.Root, Cache: t.TempDir()}
}

func TestUpdate(t *testing.T) {
	mirror, repository := startMirror(t)
	dir, tomorrow := filepath.Join(t.TempDir(), "new"), time.Now().AddDate(0, 0, 1)

	mirror.Publish(1, tomorrow, map[string][]byte{TrustedRootFile: startSigstore(t).TrustedRoot()})
	if written, err := Update(repository, dir); err != nil || len(written) != 1 {
		t.Fatalf("with no signing configuration: wrote %v: %v", written, err)
	}

	sigstore := startSigstore(t)
	mirror.Publish(2, tomorrow, map[string][]byte{TrustedRootFile: sigstore.TrustedRoot(), "signing_config.v0.2.json": sigstore.SigningConfig(1)})
	written, err := Update(repository, dir)
	if err != nil || len(written) != 2 {
		t.Fatalf("wrote %v: %v", written, err)
	}
	if _, _, err := signSkill(t, testsign.Must(os.ReadFile(written[0])), testsign.Must(os.ReadFile(written[1])), testsign.Token(workflow)); err != nil {
		t.Errorf("signing with what was fetched: %v", err)
	}
}

func TestFailedUpdateKeepsTheOldRoot(t *testing.T) {
	good, next := startSigstore(t).TrustedRoot(), startSigstore(t).TrustedRoot()
	tomorrow, files := time.Now().AddDate(0, 0, 1), map[string][]byte{TrustedRootFile: next}
	for name, c := range map[string]struct {
		spoil func(*testsign.Mirror, *Repository)
		want  string
	}{
		"older metadata":   {func(m *testsign.Mirror, _ *Repository) { m.Publish(1, tomorrow, files) }, "version"},
		"expired metadata": {func(m *testsign.Mirror, _ *Repository) { m.Publish(3, time.Now().AddDate(0, 0, -1), files) }, "expired"},
		"no mirror":        {func(m *testsign.Mirror, _ *Repository) { m.Close() }, "cannot get verified metadata"},
		"altered target": {func(m *testsign.Mirror, _ *Repository) {
			m.Publish(3, tomorrow, files)
			m.Replace(TrustedRootFile, next, bytes.ToUpper(next))
		}, "hash"},
		"other keys": {func(_ *testsign.Mirror, r *Repository) {
			other, _ := startMirror(t)
			other.Publish(3, tomorrow, files)
			r.Mirror = other.URL
		}, "signatures"},
		"unreadable root": {func(m *testsign.Mirror, _ *Repository) {
			m.Publish(3, tomorrow, map[string][]byte{TrustedRootFile: []byte("{}")})
		}, "cannot get a trusted root"},
		"unreadable signing configuration": {func(m *testsign.Mirror, _ *Repository) {
			m.Publish(3, tomorrow, map[string][]byte{TrustedRootFile: next, "signing_config.v0.2.json": []byte("{")})
		}, "signing configuration"},
	} {
		t.Run(name, func(t *testing.T) {
			mirror, repository := startMirror(t)
			dir := t.TempDir()
			mirror.Publish(2, tomorrow, map[string][]byte{TrustedRootFile: good})
			testsign.Must(Update(repository, dir))

			c.spoil(mirror, &repository)
			if _, err := Update(repository, dir); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if !bytes.Equal(testsign.Must(os.ReadFile(filepath.Join(dir, TrustedRootFile))), good) {
				t.Error("the trusted root was replaced")
			}
		})
	}
}
