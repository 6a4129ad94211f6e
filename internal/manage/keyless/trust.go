// Package keyless talks to a Sigstore instance: it fetches the instance's trusted root, and signs through it.
// Verifying needs no connection, and is in package attest.
package keyless

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/theupdateframework/go-tuf/v2/metadata/fetcher"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
)

// The files that Update writes.
const (
	TrustedRootFile   = "trusted_root.json"
	SigningConfigFile = "signing_config.json"
)

// PublicMirror is the TUF repository of Sigstore's public instance.
const PublicMirror = tuf.DefaultMirror

const requestTimeout = 30 * time.Second

// Repository is where an instance publishes its trust material through TUF.
type Repository struct {
	Mirror string
	// Root is the root.json from which trust starts. Nil means the public instance's, which sigstore-go embeds.
	Root []byte
	// Cache is a folder for the metadata last seen, with which a mirror that goes back to older metadata is refused.
	Cache string
}

// Update writes the repository's trusted root into dir, and its signing configuration if it has one.
// It changes neither unless all that it fetched verifies and parses, and returns the paths written.
func Update(repository Repository, dir string) ([]string, error) {
	// go-tuf would make the folders above its cache private, and an organisation's layer is for all to read.
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", dir, safefs.Cause(err))
	}
	downloader := fetcher.NewDefaultFetcher()
	downloader.SetHTTPClient(&http.Client{Timeout: requestTimeout})
	options := &tuf.Options{RepositoryBaseURL: repository.Mirror, Root: repository.Root, CachePath: repository.Cache, Fetcher: downloader}
	if options.Root == nil {
		options.Root = tuf.DefaultRoot()
	}
	client, err := tuf.New(options)
	if err != nil {
		return nil, fmt.Errorf("cannot get verified metadata from %s: %w", repository.Mirror, err)
	}
	trustedRoot, err := client.GetTarget(TrustedRootFile)
	if err == nil {
		_, err = root.NewTrustedRootFromJSON(trustedRoot)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get a trusted root from %s: %w", repository.Mirror, err)
	}
	signingConfig, err := fetchSigningConfig(client)
	if err != nil {
		return nil, fmt.Errorf("cannot get the signing configuration from %s: %w", repository.Mirror, err)
	}

	written := []string{filepath.Join(dir, TrustedRootFile)}
	if err := atomicfile.Save(written[0], trustedRoot, 0o644); err != nil {
		return nil, err
	}
	if signingConfig == nil {
		return written, nil
	}
	written = append(written, filepath.Join(dir, SigningConfigFile))
	return written, atomicfile.Save(written[1], signingConfig, 0o644)
}

// fetchSigningConfig returns nil for an instance that publishes none, which is still good for verifying.
func fetchSigningConfig(client *tuf.Client) ([]byte, error) {
	content, err := client.GetTarget("signing_config.v0.2.json")
	if err != nil {
		// go-tuf has no error type for a target that is not listed.
		if strings.HasSuffix(err.Error(), "not found") {
			return nil, nil
		}
		return nil, err
	}
	_, err = root.NewSigningConfigFromJSON(content)
	return content, err
}
