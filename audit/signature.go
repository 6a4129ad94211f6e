package audit

import (
	"bytes"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/discover/harness"
	"github.com/skillvisa/skillvisa/lock"
)

// signatureCollector checks the skill's OMS signature against the files that the auditor listed.
type signatureCollector struct {
	verifier *attest.Verifier
	at       time.Time

	signed    bool
	signature []byte
}

// signatures gives a pass one verifier and one time, so that each certificate chain is checked once.
func signatures(options *Options) source {
	verifier, at := attest.NewVerifier(options.Signers), options.Now()
	return func(*facts.Skill, *harness.Skill) collector { return &signatureCollector{verifier: verifier, at: at} }
}

func (c *signatureCollector) see(file lock.File, content []byte) {
	if file.Path == attest.SignatureFile {
		c.signed, c.signature = true, bytes.Clone(content)
	}
}

func (c *signatureCollector) finish(skill *facts.Skill, listing *lock.Listing) {
	isLink := slices.ContainsFunc(listing.Links, func(link lock.Link) bool { return link.Path == attest.SignatureFile })
	if !c.signed || isLink {
		skill.ContentDigest = attest.UnsignedContentDigest(listing)
		if isLink {
			skill.Signatures = []facts.Signature{{File: attest.SignatureFile, Status: attest.Invalid, Reason: "it is not a regular file"}}
		}
		return
	}
	result := c.verifier.VerifySkill(c.signature, listing, c.at)
	signature := facts.Signature{
		File: attest.SignatureFile, Status: result.Status, Reason: result.Reason,
		Signers: result.Signers, Mode: result.Mode, Identity: result.Identity, Issuer: result.Issuer, Fingerprint: result.Fingerprint,
		SourceRepository: result.SourceRepository, SourceCommit: result.SourceCommit, SourceRef: result.SourceRef, Expired: result.Expired, SignedName: result.SignedName,
		Modified: result.Modified, Missing: result.Missing, Extra: result.Extra, Uncovered: result.Uncovered,
	}
	if skill.Plugin.EntryDigest != "" {
		signature.Uncovered = append(slices.Clip(signature.Uncovered), "the hooks and servers in its marketplace's entry")
	}
	if len(result.Signers) > 0 {
		signature.Signer = result.Signers[0]
	}
	if !result.Expires.IsZero() {
		signature.Expires = result.Expires.UTC().Format(time.RFC3339)
	}
	skill.Signatures, skill.ContentDigest = []facts.Signature{signature}, result.ContentDigest
}
