package bundle

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// Configured is the pull that a layer's policy_url asks for, or nil. It reads that layer's config.yaml alone,
// so that a pull can mend policy that no longer loads.
func Configured(kind, dir string, where workdir.Place) (*Pull, error) {
	layer, err := config.ReadSettings(kind, dir)
	if err != nil || layer.Settings.PolicyURL == "" {
		return nil, err
	}
	pull := &Pull{Source: string(layer.Settings.PolicyURL), Kind: kind, Dir: dir, Where: where, Now: time.Now()}
	if layer.Settings.PolicyURL.IsFile() {
		pull.Source = where.From(dir, pull.Source)
	}
	if file := layer.Settings.PolicyTokenFile; file != "" {
		pull.tokenFile = where.From(dir, file)
	} else {
		pull.Token, err = ReadToken("")
	}
	return pull, err
}

// Display is the source without what may be a credential.
func (p *Pull) Display() string { return display(p.Source) }

// MayWrite is false if this user has no right to change the layer.
func (p *Pull) MayWrite() bool {
	probe, err := os.CreateTemp(p.Dir, ".pull-*")
	if err == nil {
		_, _ = probe.Close(), os.Remove(probe.Name())
	}
	return !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS)
}
