package testsign

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata"
)

// Mirror stands in for a TUF repository, with one key for every role.
type Mirror struct {
	*httptest.Server
	// Root is the root.json from which a client starts.
	Root  []byte
	key   *ecdsa.PrivateKey
	files sync.Map
}

// NewMirror starts an empty repository on loopback. The caller closes it.
func NewMirror() *Mirror {
	m := &Mirror{key: NewKey()}
	root := metadata.Root(time.Now().AddDate(1, 0, 0))
	for _, role := range metadata.TOP_LEVEL_ROLE_NAMES {
		check(root.Signed.AddKey(Must(metadata.KeyFromPublicKey(m.key.Public())), role))
	}
	m.Root = seal(root, m.key)
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if content, ok := m.files.Load(r.URL.Path); ok {
			Must(w.Write(content.([]byte)))
		} else {
			http.NotFound(w, r)
		}
	}))
	return m
}

// Publish serves the targets under metadata of the given version and end of life.
func (m *Mirror) Publish(version int64, expires time.Time, files map[string][]byte) {
	targets, snapshot, timestamp := metadata.Targets(expires), metadata.Snapshot(expires), metadata.Timestamp(expires)
	targets.Signed.Version, snapshot.Signed.Version, timestamp.Signed.Version = version, version, version
	for name, content := range files {
		targets.Signed.Targets[name] = Must(metadata.TargetFile().FromBytes(name, content, "sha256"))
		m.Replace(name, content, content)
	}
	snapshot.Signed.Meta["targets.json"] = metadata.MetaFile(version)
	timestamp.Signed.Meta["snapshot.json"] = metadata.MetaFile(version)
	m.files.Store(fmt.Sprintf("/%d.targets.json", version), seal(targets, m.key))
	m.files.Store(fmt.Sprintf("/%d.snapshot.json", version), seal(snapshot, m.key))
	m.files.Store("/timestamp.json", seal(timestamp, m.key))
}

// Replace serves other bytes in place of a published target, and leaves the metadata as it is.
func (m *Mirror) Replace(name string, published, served []byte) {
	m.files.Store(fmt.Sprintf("/targets/%x.%s", sha256.Sum256(published), name), served)
}

func seal[T metadata.Roles](document *metadata.Metadata[T], key *ecdsa.PrivateKey) []byte {
	Must(document.Sign(Must(signature.LoadSigner(key, crypto.SHA256))))
	return Must(document.ToBytes(false))
}
