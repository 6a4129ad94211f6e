package config

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// TrustFile holds the entries that skillvisa trust keeps in a layer's folder.
const TrustFile = "trust.json"

type trustDocument struct {
	Version        recordVersion   `json:"version" need:"true"`
	TrustedSources []TrustedSource `json:"trusted_sources"`
}

func readTrustFile(path string) ([]TrustedSource, error) {
	var document trustDocument
	err := readRecord(path, &document)
	return document.TrustedSources, err
}

// parseTrusted reads an entry as a person gives it on the command line. A folder becomes its real, absolute path.
func (c *Config) parseTrusted(entry TrustedSource) (TrustedSource, error) {
	// A project can hold a folder that is named like a source, so text that could be either is a source.
	if _, err := giturl.Pattern(entry.Source); entry.IsFolder() || err != nil && workdir.IsFolder(c.Abs(entry.Source)) {
		entry.Source = workdir.Real(c.Abs(entry.Source))
	}
	if !slices.Contains([]string{"", facts.AssuranceRecorded, facts.AssuranceVerified}, entry.Assurance) {
		return entry, fmt.Errorf("the assurance cannot be %q; choose recorded or verified", entry.Assurance)
	}
	if entry.Updates != "" && entry.Updates != "same-access" {
		return entry, fmt.Errorf("updates cannot be %q; choose same-access", entry.Updates)
	}
	return entry, entry.validate()
}

// Trust adds entries to a layer's trust.json, all or none, and returns them as they are stored.
func (c *Config) Trust(ctx context.Context, l *Layer, given []TrustedSource) (added []TrustedSource, err error) {
	for _, entry := range given {
		if entry, err = c.parseTrusted(entry); err != nil {
			return nil, err
		}
		switch {
		case !entry.IsFolder():
		case !workdir.IsFolder(entry.Source):
			return nil, fmt.Errorf("%s is not a folder", entry.Source)
		case workdir.Within(c.Home, entry.Source):
			return nil, fmt.Errorf("%s holds your home folder, so every clone would be trusted; name a project, or a folder of your own projects", entry.Source)
		}
		added = append(added, entry)
	}
	return added, editTrust(ctx, l, func(entries []TrustedSource) ([]TrustedSource, error) {
		for _, entry := range added {
			if !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
		return entries, c.announceTrust(added)
	})
}

// Distrust takes every entry for the given sources and folders out of a layer's trust.json, all or none, and returns those.
func (c *Config) Distrust(ctx context.Context, l *Layer, given []TrustedSource) (removed []TrustedSource, err error) {
	err = editTrust(ctx, l, func(entries []TrustedSource) ([]TrustedSource, error) {
		for _, unwanted := range given {
			if unwanted, err = c.parseTrusted(unwanted); err != nil {
				return nil, err
			}
			before := len(removed)
			entries = slices.DeleteFunc(entries, func(entry TrustedSource) bool {
				same := entry.Source == unwanted.Source || entry.IsFolder() && c.Resolve(l, entry.Source) == unwanted.Source
				if same {
					removed = append(removed, entry)
				}
				return same
			})
			if len(removed) == before {
				return nil, fmt.Errorf("%s has no entry %s; skillvisa trust list shows each entry with its file", filepath.Join(l.Dir, TrustFile), unwanted.Source)
			}
		}
		return entries, c.announceTrust(removed)
	})
	return removed, err
}

func editTrust(ctx context.Context, l *Layer, change func([]TrustedSource) ([]TrustedSource, error)) error {
	document := &trustDocument{Version: 1}
	return editRecord(ctx, filepath.Join(l.Dir, TrustFile), document, func() (err error) {
		document.TrustedSources, err = change(document.TrustedSources)
		return err
	})
}

func (c *Config) announceTrust(entries []TrustedSource) error {
	for _, entry := range entries {
		if err := c.announce(strings.Join(strings.Fields(entry.Source+" "+entry.Ref+" "+entry.Assurance+" "+entry.Updates), " ")); err != nil {
			return err
		}
	}
	return nil
}
