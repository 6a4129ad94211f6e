package client

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

const (
	credentialsFile    = "credentials.json"
	credentialsVersion = 1
	maxCredentialBytes = 16 << 20
)

// credentials holds an account for each address, so that a changed fleet.url neither gets nor destroys another's credential.
type credentials struct {
	Version  int        `json:"version"`
	Accounts []*account `json:"accounts"`

	path string
}

// account is this host's standing with one service.
type account struct {
	URL        string `json:"url"`
	Credential string `json:"credential"`
	// ID is empty until the service has confirmed the enrolment.
	ID string `json:"id"`
	// Log is where the service last said that the log stands. Only a dry run relies on it.
	Log string `json:"log"`
	// Requests holds the digests of the review requests that were sent and are still in their folder.
	Requests []string `json:"requests"`
}

func readCredentials(dir string) (*credentials, error) {
	c := &credentials{Version: credentialsVersion, path: filepath.Join(dir, credentialsFile)}
	text, err := textfile.Read(c.path, maxCredentialBytes)
	switch {
	case safefs.IsAbsent(err):
		return c, nil
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", c.path, safefs.Cause(err))
	// The parser's own message could quote a credential.
	case json.Unmarshal(text, c) != nil || slices.ContainsFunc(c.Accounts, func(a *account) bool { return a == nil || a.Credential == "" }):
		return nil, fmt.Errorf("%s is damaged; restore it, or delete it to enrol as a new host", c.path)
	case c.Version != credentialsVersion:
		return nil, fmt.Errorf("%s has version %d, and this skillvisa reads version %d; upgrade it", c.path, c.Version, credentialsVersion)
	}
	return c, nil
}

// at returns the account for an address, with a new credential if there was none.
func (c *credentials) at(url string) *account {
	if i := slices.IndexFunc(c.Accounts, func(a *account) bool { return a.URL == url }); i >= 0 {
		return c.Accounts[i]
	}
	fresh := &account{URL: url, Credential: rand.Text() + rand.Text(), Requests: []string{}}
	c.Accounts = append(c.Accounts, fresh)
	return fresh
}

func (c *credentials) save() error {
	content, err := jsonutil.Encode(c, "", "  ")
	if err != nil {
		return err
	}
	// A file keeps its mode when it is replaced, and one that was restored may have any.
	if err := os.Chmod(c.path, 0o600); err != nil && !safefs.IsAbsent(err) {
		return err
	}
	return atomicfile.Write(c.path, content, 0o600)
}
