package signkey

import (
	"bytes"
	"crypto/elliptic"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/dev/testsign"
)

func save(t *testing.T, content []byte) string {
	return filepath.Join(testkit.Tree(t, map[string]string{"key": string(content)}), "key")
}

func openssl(t *testing.T, input []byte, args string) []byte {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("openssl is not installed")
	}
	command := exec.Command("openssl", strings.Fields(args)...)
	command.Stdin = bytes.NewReader(input)
	output, err := command.Output()
	if err != nil {
		t.Fatalf("openssl %s: %v", args, err)
	}
	return bytes.ReplaceAll(output, []byte("\r\n"), []byte("\n"))
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestGenerate(t *testing.T) {
	for name, want := range map[string]string{"P-256": "P-256", "p384": "P-384", "P-521": "P-521"} {
		private, public, err := Generate(name, nil)
		if err != nil {
			t.Fatal(err)
		}
		if key, err := Load(save(t, private)); err != nil || key.Params().Name != want || !key.PublicKey.Equal(testsign.Must(ParsePublic(public))) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, _, err := Generate("ed25519", nil)
	wantError(t, err, "use P-256")
}

func TestEncryptedKey(t *testing.T) {
	private, public, err := Generate("P-256", []byte("sesame"))
	if err != nil {
		t.Fatal(err)
	}
	path := save(t, private)
	t.Setenv(PassphraseVariable, "sesame")
	if key, err := Load(path); err != nil || !bytes.Equal(EncodePublic(&key.PublicKey), public) {
		t.Errorf("with the passphrase: %v", err)
	}
	for _, wrong := range []string{"", "barley"} {
		t.Setenv(PassphraseVariable, wrong)
		_, err = Load(path)
		wantError(t, err, "passphrase is wrong")
	}
	if testsign.Must(0, os.Unsetenv(PassphraseVariable)); !atTerminal() {
		_, err = Load(path)
		wantError(t, err, PassphraseVariable)
	}
	if got := openssl(t, private, "pkey -passin pass:sesame -pubout"); !bytes.Equal(got, public) {
		t.Errorf("openssl reads %s", got)
	}
}

func TestKeysFromOtherTools(t *testing.T) {
	t.Setenv(PassphraseVariable, "sesame")
	cosign, public, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), cryptoutils.StaticPasswordFunc([]byte("sesame")))
	if key := testsign.Must(Load(save(t, cosign))); err != nil || !bytes.Equal(EncodePublic(&key.PublicKey), public) {
		t.Errorf("cosign's format: %v", err)
	}

	withParameters := openssl(t, nil, "ecparam -name secp384r1 -genkey")
	public = openssl(t, withParameters, "ec -pubout")
	for name, content := range map[string][]byte{
		"SEC 1":             withParameters,
		"encrypted SEC 1":   openssl(t, withParameters, "ec -aes256 -passout pass:sesame"),
		"encrypted PKCS #8": openssl(t, withParameters, "pkcs8 -topk8 -v2 aes-256-cbc -passout pass:sesame"),
		"from Notepad":      []byte("\ufeff" + strings.ReplaceAll(string(withParameters), "\n", "\r\n")),
		"indented":          []byte("key: |\n  " + strings.ReplaceAll(string(withParameters), "\n", " \n  ")),
	} {
		if key, err := Load(save(t, content)); err != nil || !bytes.Equal(EncodePublic(&key.PublicKey), public) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, err = Load(save(t, openssl(t, nil, "genrsa 1024")))
	wantError(t, err, "an RSA key")
}

func TestUnusableFiles(t *testing.T) {
	root := testsign.NewRoot("root")
	private, public := root.KeyPEM(), EncodePublic(&root.Key.PublicKey)
	for want, content := range map[string][]byte{
		"no PEM PRIVATE KEY":            nil,
		"where a PRIVATE KEY is needed": public,
		"cut short":                     private[:100],
		"several keys":                  append(root.KeyPEM(), private...),
		"damaged, or is not PKCS":       pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: []byte("x")}),
	} {
		_, err := Load(save(t, content))
		wantError(t, err, want)
	}
	_, err := Load(t.TempDir())
	wantError(t, err, "cannot read the key")
	_, err = ParsePublic(append(bytes.Clone(public), public...))
	wantError(t, err, "several keys")
	_, err = LoadChain(save(t, append(root.PEM(), root.PEM()[:200]...)))
	wantError(t, err, "cut short")
	if chain, err := LoadChain(save(t, append(root.KeyPEM(), root.PEM()...))); err != nil || len(chain) != 1 {
		t.Errorf("a key and its certificate in one file: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	root := testsign.NewRoot("root")
	f.Add(root.PEM())
	f.Add(root.KeyPEM())
	f.Add(EncodePublic(&root.Key.PublicKey))
	f.Fuzz(func(t *testing.T, content []byte) {
		if key, err := ParsePublic(content); err == nil && !key.Equal(testsign.Must(ParsePublic(EncodePublic(key)))) {
			t.Error("the key changed on being written and read")
		}
		if chain, err := ParseCertificates(content); (err == nil) == (len(chain) == 0) {
			t.Errorf("%d certificates, and %v", len(chain), err)
		}
		if key, err := parsePrivate(content, func() ([]byte, error) { return nil, os.ErrClosed }); (err == nil) == (key == nil) {
			t.Errorf("a key and an error, or neither: %v", err)
		}
	})
}
