package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

const (
	cacheFile    = ".download.json"
	cacheVersion = 1
)

// cache is the last bundle that a server sent. It only saves a download: every pull verifies it afresh.
type cache struct {
	Version int `json:"version"`
	// Source is a hash, since an address may hold a credential.
	Source string `json:"source"`
	download
}

func (p *Pull) cacheKey() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(p.Source))) }

// cached returns nil if the layer has no usable download from this source.
func (p *Pull) cached() *download {
	var last cache
	content, err := safefs.ReadFile(filepath.Join(p.Dir, cacheFile), 2*config.MaxShipmentBytes)
	if err != nil || json.Unmarshal(content, &last) != nil || last.Version != cacheVersion || last.Source != p.cacheKey() {
		return nil
	}
	return &last.download
}

// remember may fail, at the cost of one more download.
func (p *Pull) remember(packed *download) {
	if packed.ETag == "" {
		return
	}
	if content, err := json.Marshal(cache{cacheVersion, p.cacheKey(), *packed}); err == nil {
		_ = atomicfile.Write(filepath.Join(p.Dir, cacheFile), content, 0o600)
	}
}
