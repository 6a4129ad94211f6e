package attest

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/lock"
)

const maxSignatureSize = 16 << 20

// Result is what a skill's signature shows. Origin says who signed, and the lists say whether
// the files match; each is filled in, as far as it can be, whatever the other found.
type Result struct {
	Status string
	// Reason completes "the signature is <Status>: ". It is empty for Verified.
	Reason string
	Origin
	// SignedName is the name that the folder had when it was signed.
	SignedName string

	Modified []string
	Missing  []string
	Extra    []string
	// Uncovered lists the files that the signature says nothing about, as it ignores their paths,
	// and the links that it allows but that lead to no file of the skill.
	Uncovered []string
	// ContentDigest is the listing's digest without the signature file and the paths that it ignores.
	ContentDigest string
}

// UnsignedContentDigest is [Result.ContentDigest] for a skill that has no signature.
// It stays the same when the skill is signed with the usual ignored paths.
func UnsignedContentDigest(listing *lock.Listing) string {
	return contentDigest(listing, alwaysIgnored)
}

func contentDigest(listing *lock.Listing, ignored []string) string {
	return listing.Copied().Digest(append([]string{SignatureFile}, ignored...)...)
}

// VerifySkill checks an OMS signature, and compares the files that it lists with the listing.
// Certificates must be valid at the given time. Whatever is wrong with the signature is in the result.
func (v *Verifier) VerifySkill(signature []byte, listing *lock.Listing, at time.Time) Result {
	var result Result
	m, refused := v.readSkillSignature(&result, signature, listing, at)
	if m == nil {
		result.ContentDigest = UnsignedContentDigest(listing)
	} else {
		result.SignedName, result.ContentDigest = m.name, contentDigest(listing, m.ignored)
		result.compare(m, listing)
	}
	differs := len(result.Modified)+len(result.Missing)+len(result.Extra) > 0
	switch {
	case differs && (refused == nil || refused.status == Expired):
		result.Status, result.Reason = Modified, "the files are not the ones that were signed"
	case refused != nil:
		result.Status, result.Reason = refused.status, refused.reason
	default:
		result.Status = Verified
	}
	return result
}

// readSkillSignature fills in the origin, and returns the list of files if it can be read, refused or not.
func (v *Verifier) readSkillSignature(result *Result, signature []byte, listing *lock.Listing, at time.Time) (*manifest, *refusal) {
	// lock.Read hands on only the start of a larger file, so the size comes from the listing.
	oversized := func(file lock.File) bool { return file.Path == SignatureFile && file.Size > maxSignatureSize }
	if len(signature) > maxSignatureSize || slices.ContainsFunc(listing.Files, oversized) {
		return nil, refuse(Invalid, "it is past the limit of 16 MiB")
	}
	s, refused := parseBundle(signature, nil)
	if refused != nil {
		return nil, refused
	}
	m, unreadable := parseManifest(s.payload)
	if unreadable == errLegacy {
		return nil, errLegacy // That format signs other bytes, so a good signature would seem false.
	}
	result.Origin, refused = v.identify(s, at)
	if unreadable != nil && (refused == nil || refused.status != Invalid) {
		return nil, unreadable
	}
	return m, refused
}

func (r *Result) compare(m *manifest, listing *lock.Listing) {
	unseen := maps.Clone(m.hashes)
	place := func(path, hash string, ignorable bool) {
		signedHash, listed := m.hashes[path]
		delete(unseen, path)
		switch {
		case listed && hash != signedHash:
			r.Modified = append(r.Modified, path)
		case listed:
		case ignorable && under(m.ignored, path):
			r.Uncovered = append(r.Uncovered, path)
		default:
			r.Extra = append(r.Extra, path)
		}
	}
	for _, file := range listing.Files {
		if file.Path != SignatureFile {
			place(file.Path, file.SHA256, true)
		}
	}
	var linked map[string]string
	if m.allowsLinks {
		linked = linkedHashes(listing)
	}
	for _, link := range listing.Links {
		if hash, allowed := linked[link.Path]; allowed && hash == "" {
			r.Uncovered = append(r.Uncovered, link.Path)
		} else {
			place(link.Path, hash, true)
		}
	}
	// What could not be read may hide anything.
	for _, gap := range listing.Gaps {
		place(gapPath(gap), "", false)
	}
	// The listing has no hash of these, so a signed one is there but unchecked.
	for _, path := range listing.Unpinned {
		if _, listed := unseen[path]; listed {
			delete(unseen, path)
			r.Uncovered = append(r.Uncovered, path)
		}
	}
	// What was signed at or behind a link that was not followed is unchecked, not missing.
	maps.DeleteFunc(unseen, func(name, _ string) bool {
		for ; name != "."; name = path.Dir(name) {
			if hash, allowed := linked[name]; allowed && hash == "" {
				return true
			}
		}
		return false
	})
	r.Missing = slices.Collect(maps.Keys(unseen))
	for _, paths := range [][]string{r.Modified, r.Missing, r.Extra, r.Uncovered} {
		slices.Sort(paths)
	}
}

// maxLinkHops is where Linux gives up on a chain of links.
const maxLinkHops = 40

// linkedHashes gives each symbolic link the hash of the skill's own file that it leads to, or
// else "". It works from the listing alone, so that no link is ever followed on disk.
func linkedHashes(listing *lock.Listing) map[string]string {
	files, targets := map[string]string{}, map[string]string{}
	for _, file := range listing.Files {
		files[file.Path] = file.SHA256
	}
	for _, link := range listing.Links {
		if link.Kind != "symlink" {
			continue
		}
		if targets[link.Path] = ""; link.Leads == lock.LeadsPinned {
			delete(files, link.Path)
			continue
		}
		// In a/../b, a may be a link itself, so only a clean target means what it says.
		if target := strings.TrimPrefix(filepath.ToSlash(link.Target), "./"); target == path.Clean(target) && !path.IsAbs(target) {
			targets[link.Path] = path.Join(path.Dir(link.Path), target)
		}
	}
	hashes := make(map[string]string, len(targets))
	for name, target := range targets {
		for hops := 1; hops < maxLinkHops && targets[target] != ""; hops++ {
			target = targets[target]
		}
		hashes[name] = files[target]
	}
	return hashes
}

func gapPath(gap lock.Gap) string { return cmp.Or(gap.Path, ".") }
