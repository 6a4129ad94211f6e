package facts

// Signature is the result of checking one signature file. Who signed and whether the
// files match are separate: each part is filled in whatever the other found.
type Signature struct {
	File string `json:"file"`
	// Status is verified, modified, untrusted, expired, invalid or unsupported.
	Status string `json:"status"`
	// Reason says why the status is not verified.
	Reason string `json:"reason"`

	// Signers names every configured signer that the signature matches, and Signer is the first.
	// While they are empty, the fields down to SignedName are only what the signature claims.
	Signer  string   `json:"signer"`
	Signers []string `json:"signers"`
	// Mode is certificate, key or keyless.
	Mode string `json:"mode"`
	// Identity is the leaf certificate's subject, the key's hint, or the keyless identity.
	Identity string `json:"identity"`
	// Issuer is the name of the leaf's issuer, or the keyless identity's OIDC issuer.
	Issuer           string `json:"issuer"`
	Fingerprint      string `json:"fingerprint"`
	SourceRepository string `json:"source_repository"`
	SourceCommit     string `json:"source_commit"`
	// SourceRef is the ref that a keyless signer's workflow ran on.
	SourceRef string `json:"source_ref" added:"true"`
	// Expires is when the certificate chain runs out, in RFC 3339. It is empty in the other modes.
	Expires string `json:"expires"`
	// Expired is true if the chain is not valid now, whatever the status.
	Expired bool `json:"expired"`
	// SignedName is the name that the skill's folder had when it was signed.
	SignedName string `json:"signed_name"`

	Modified []string `json:"modified"`
	Missing  []string `json:"missing"`
	Extra    []string `json:"extra"`
	// Uncovered lists the files under paths that the signature ignores.
	Uncovered []string `json:"uncovered"`
}
