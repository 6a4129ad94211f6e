// Package verify says, for each skill in some folders, whether it is still what was installed or published.
package verify

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/parallel"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

// Schema names this version of the JSON form of a Report.
const Schema = "skillvisa.verify/v1"

// Values of a result's Status.
const (
	OK       = "ok"
	Modified = "modified"
	Missing  = "missing"
	Outdated = "outdated"
	NoRecord = "no record"
)

// Report holds a result for each skill, sorted by path.
type Report struct {
	Schema  string   `json:"schema"`
	Results []Result `json:"results"`
	// Errors name the records and folders that could not be read. The skills that they cover have no result.
	Errors []string `json:"errors"`
}

// Result is the state of one skill.
type Result struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Status string `json:"status"`
	// Digest is empty for a missing skill.
	Digest string `json:"digest"`
	// Record is the source of the pin that decided the status, and RecordFile its file.
	Record         string `json:"record"`
	RecordFile     string `json:"record_file"`
	RecordedDigest string `json:"recorded_digest"`
	Origin         string `json:"origin"`
	lock.Changes
	LineEndsOnly bool   `json:"line_ends_only"`
	Detail       string `json:"detail"`
	// Approved is true if an approval covers the present bytes. It never affects Status.
	Approved bool `json:"approved"`
}

// Count is the number of results with any of the statuses.
func (r *Report) Count(statuses ...string) int {
	count := 0
	for _, result := range r.Results {
		if slices.Contains(statuses, result.Status) {
			count++
		}
	}
	return count
}

// Folders verifies every skill at or below dirs, which are absolute. newer, if not nil, is
// a pack's skills; each is then taken as the present source of the install with its id.
func Folders(records *pins.Records, dirs []string, newer []pack.Skill) *Report {
	found := inventory{skills: map[string]Result{}, receipts: map[string]map[string]lock.Receipt{}}
	for _, dir := range dirs {
		found.search(dir)
	}
	paths := slices.Sorted(maps.Keys(found.skills))
	results, errs := make([]Result, len(paths)), make([]error, len(paths))
	parallel.ForEach(len(paths), func(i int) { results[i], errs[i] = examine(records, found.skills[paths[i]]) })

	report := &Report{Schema: Schema, Results: []Result{}, Errors: []string{}}
	sources := map[string]string{}
	for i, result := range results {
		if errs[i] != nil {
			found.errs = append(found.errs, errs[i])
			continue
		}
		if result.Status == OK && result.Record == pins.SourceReceipt {
			result.compareSource(found.receiptsIn(result.RecordFile)[result.ID], newer, sources)
		}
		report.Results = append(report.Results, result)
	}
	for _, err := range found.errs {
		report.Errors = append(report.Errors, redact.Text(err.Error()))
	}
	slices.Sort(report.Errors)
	report.Errors = slices.Compact(report.Errors)
	return report
}

// AddPlugin adds a plugin, which is compared with its signature or else with its approval, as no installer of plugins keeps a digest.
func (r *Report) AddPlugin(plugin *facts.Skill) {
	result := Result{ID: plugin.ID, Path: plugin.Path, Digest: plugin.Digest, Changes: lock.Compare(nil, nil)}
	var deciding facts.Pin
	for _, pin := range plugin.Pins {
		result.Approved = result.Approved || pin.Source == pins.SourceApproval && pin.Status == pins.Match
		if weight(pin) > weight(deciding) {
			deciding = pin
		}
	}
	for _, signature := range plugin.Signatures {
		deciding = facts.Pin{Source: "signature", File: filepath.Join(plugin.Path, signature.File), Status: pins.Match, Detail: signature.Reason, Changes: lock.Compare(nil, nil)}
		if len(signature.Modified)+len(signature.Missing)+len(signature.Extra) > 0 || signature.Status == attest.Invalid {
			deciding.Status, deciding.Changes = pins.Mismatch, lock.Changes{Added: signature.Extra, Changed: signature.Modified, Removed: signature.Missing}
		} else if signature.Status != attest.Verified {
			deciding.Status = pins.Unverifiable
		}
	}
	result.take(deciding)
	r.Results = append(r.Results, result)
	slices.SortStableFunc(r.Results, func(a, b Result) int { return strings.Compare(a.Path, b.Path) })
}

// examine completes a result that names a skill, and perhaps the record that expects it.
func examine(records *pins.Records, result Result) (Result, error) {
	result.Changes = lock.Compare(nil, nil)
	resolved, err := filepath.EvalSymlinks(result.Path)
	if err != nil {
		if errors.Is(err, os.ErrPermission) {
			return result, err
		}
		result.Status, result.Detail = Missing, "it is recorded, but its folder is gone"
		return result, nil
	}
	check := records.Start(resolved, result.Path)
	listing := pack.Read(resolved, check.See)
	all := check.Finish(&facts.Skill{ID: result.ID, Path: resolved}, listing)
	result.Digest = listing.Digest()

	var deciding facts.Pin
	for _, pin := range all {
		switch {
		case pin.Corrupt:
			return result, errors.New(pin.Detail)
		case pin.Source == pins.SourceApproval:
			result.Approved = result.Approved || pin.Status == pins.Match
		case weight(pin) > weight(deciding):
			deciding = pin
		}
	}
	if unread := pack.Incomplete("", listing); unread != nil {
		deciding.Detail = "it cannot be read whole: " + unread.Error()
		if deciding.Digest != "" {
			deciding.Status = pins.Mismatch
		}
	}
	result.take(deciding)
	return result, nil
}

// weight ranks what a pin says. A sure mismatch outweighs any match, and a receipt any other record.
func weight(pin facts.Pin) int {
	weight := 0
	switch {
	case pin.Source == "":
		return 0
	case pin.Status == pins.Mismatch && pin.Caveat == "":
		weight = 8
	case pin.Status == pins.Match:
		weight = 6
	case pin.Status == pins.Mismatch:
		weight = 4
	default:
		weight = 2
	}
	if pin.Source == pins.SourceReceipt {
		weight++
	}
	return weight
}

func (r *Result) take(pin facts.Pin) {
	if pin.ID != "" && strings.HasSuffix(filepath.ToSlash(r.Path), "/"+pin.ID) {
		r.ID = pin.ID
	}
	r.Record, r.RecordFile, r.RecordedDigest = pin.Source, pin.File, redact.Text(pin.Digest)
	r.Origin, r.Detail, r.LineEndsOnly = redact.Text(pin.Origin), redact.Text(pin.Detail), pin.LineEndsOnly
	if pin.Changes.Added != nil {
		r.Changes = pin.Changes
	}
	switch {
	case pin.Status == pins.Match:
		r.Status = OK
	case pin.Status == pins.Mismatch && pin.Caveat == "":
		r.Status = Modified
	case pin.Status == pins.Mismatch:
		r.Status, r.Detail = NoRecord, fmt.Sprintf("%s, which proves nothing: %s", r.Detail, pin.Caveat)
	default:
		r.Status = NoRecord
	}
}

// compareSource marks an intact install whose source has moved on. digests caches those of source folders.
func (r *Result) compareSource(receipt lock.Receipt, newer []pack.Skill, digests map[string]string) {
	source := filepath.FromSlash(receipt.Source)
	index := slices.IndexFunc(newer, func(skill pack.Skill) bool { return skill.ID == r.ID || skill.InstallID() == r.ID })
	switch {
	case index >= 0:
		source = newer[index].Path
	case source == "" || receipt.Commit != "":
		return
	case !filepath.IsAbs(source):
		source = filepath.Join(filepath.Dir(r.RecordFile), source)
	}
	// A cloned repository writes its own receipts, and on Windows a share's name would open a connection.
	if index < 0 && len(filepath.VolumeName(source)) > len("C:") || !pack.IsSkill(source) {
		r.Detail = "its source is not on this machine"
		return
	}
	if digests[source] == "" {
		digests[source] = pack.Read(source, nil).Copied().Digest()
	}
	if digests[source] != r.Digest {
		r.Status, r.Detail = Outdated, fmt.Sprintf("%s is now %s", source, prose.ShortDigest(digests[source]))
	}
}
