package config

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
)

// RevocationsFile holds the entries that skillvisa revoke keeps in a layer's folder. They count as if they stood under revoked.
const RevocationsFile = "revocations.json"

type revocationsDocument struct {
	Version recordVersion `json:"version" need:"true"`
	Revoked []Revocation  `json:"revoked"`
}

func (l *Layer) readRevocations() error {
	var document revocationsDocument
	path := filepath.Join(l.Dir, RevocationsFile)
	if err := l.checkConfined(path); err != nil {
		return err
	}
	if err := readRecord(path, &document); err != nil || len(document.Revoked) == 0 {
		return err
	}
	l.Settings.Revoked = append(l.Settings.Revoked, document.Revoked...)
	if !l.Sets("revoked") {
		l.lines["revoked"] = 0
	}
	return nil
}

// parseRevocations reads entries as a person gives them, and refuses one that the layer could not load with.
func (c *Config) parseRevocations(given []Revocation) ([]Revocation, error) {
	l := &Layer{file: "the command line"}
	for _, entry := range given {
		if err := entry.validate(); err != nil {
			return nil, fmt.Errorf("cannot tell what to revoke: %w", err)
		}
		l.Settings.Revoked = append(l.Settings.Revoked, entry)
	}
	err := c.readEntries(l)
	return l.Settings.Revoked, err
}

// Revoke adds entries to a layer's revocations.json, all or none, and returns them as they are stored.
func (c *Config) Revoke(ctx context.Context, l *Layer, given []Revocation) ([]Revocation, error) {
	added, err := c.parseRevocations(given)
	if err != nil {
		return nil, err
	}
	document := &revocationsDocument{Version: 1}
	return added, editRecord(ctx, filepath.Join(l.Dir, RevocationsFile), document, func() error {
		for _, entry := range added {
			if err := c.announce(entry.Match); err != nil {
				return err
			}
			document.Revoked = append(slices.DeleteFunc(document.Revoked, func(old Revocation) bool { return old.Match == entry.Match }), entry)
		}
		return nil
	})
}

// Unrevoke takes entries out of a layer's revocations.json, all or none, and returns them.
func (c *Config) Unrevoke(ctx context.Context, l *Layer, given []Revocation) (removed []Revocation, err error) {
	if given, err = c.parseRevocations(given); err != nil {
		return nil, err
	}
	path, document := filepath.Join(l.Dir, RevocationsFile), &revocationsDocument{Version: 1}
	err = editRecord(ctx, path, document, func() error {
		for _, entry := range given {
			i := slices.IndexFunc(document.Revoked, func(old Revocation) bool { return old.Match == entry.Match })
			if i < 0 {
				return fmt.Errorf("%s has no entry %s; skillvisa revoke --list shows each entry with its layer", path, entry.Match)
			}
			removed = append(removed, document.Revoked[i])
			document.Revoked = slices.Delete(document.Revoked, i, i+1)
		}
		for _, entry := range removed {
			if err := c.announce(entry.Match); err != nil {
				return err
			}
		}
		return nil
	})
	return removed, err
}
