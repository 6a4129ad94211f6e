package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// LastPullFile records, beside PulledFile, when the layer last had its bundle confirmed by the source.
const LastPullFile = "last-pull.json"

const lastPullVersion = 1

// expiryKey is the setting that a layer counts as giving if its bundle expires, so that rules can depend on it.
const expiryKey = "bundle.expires"

type lastPull struct {
	Version  int       `json:"version"`
	Revision int64     `json:"revision"`
	Digest   string    `json:"digest"`
	Time     time.Time `json:"time"`
}

// RecordPull notes a pull that succeeded, whether or not it brought anything new.
func RecordPull(dir string, revision int64, digest string, now time.Time) error {
	content, err := json.Marshal(lastPull{lastPullVersion, revision, digest, now.UTC().Truncate(time.Second)})
	if err != nil {
		return err
	}
	return atomicfile.Save(filepath.Join(dir, LastPullFile), append(content, '\n'), 0o644)
}

// noteBundle describes the bundle that a layer has pulled. A project's is left out: a clone can bring any revision.
func (c *Config) noteBundle(l *Layer, shipment *Shipment) {
	if l.Kind == Project {
		return
	}
	bundle := decision.Bundle{Revision: shipment.Revision, Expires: shipment.Expires}
	if !bundle.Expires.IsZero() {
		l.lines[expiryKey] = 0
	}
	path := filepath.Join(l.Dir, LastPullFile)
	var last lastPull
	if content, err := readOptional(path, maxFileBytes); content != nil || err != nil {
		text, _ := textfile.Decode(content)
		if json.Unmarshal(text, &last) != nil || last.Version != lastPullVersion {
			c.Notices = append(c.Notices, fmt.Sprintf("%s cannot be read, so the time of the last pull is not known; pull the policy again", path))
		} else if last.Revision == bundle.Revision {
			bundle.Digest, bundle.PulledAt = last.Digest, last.Time
		}
	}
	c.shared.Bundles = append(c.shared.Bundles, bundle)
}

// Bundle is the pulled bundle of the highest layer that has one, or nil.
func (c *Config) Bundle() *decision.Bundle { return c.shared.topBundle() }

func (d *Document) topBundle() *decision.Bundle {
	if len(d.Bundles) == 0 {
		return nil
	}
	return new(d.Bundles[0])
}
