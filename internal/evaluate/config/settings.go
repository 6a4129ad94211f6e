package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
)

const settingsVersion = 1

// Settings is one config.yaml. The json tags name its keys. See decode for the tags enum and need.
type Settings struct {
	Version         int             `json:"version,omitempty"`
	Profile         string          `json:"profile,omitempty" enum:"baseline strict"`
	Mode            string          `json:"mode,omitempty" enum:"enforce observe"`
	Locked          bool            `json:"locked,omitempty"`
	TrustedProjects []string        `json:"trusted_projects,omitempty"`
	TrustedSources  []TrustedSource `json:"trusted_sources,omitempty"`
	// BuiltinSkills are names with no folder that count as a harness's own.
	BuiltinSkills []string `json:"builtin_skills,omitempty"`
	// Contact is where people can ask for what policy refuses.
	Contact         string                 `json:"contact,omitempty"`
	Rules           map[string]RuleSetting `json:"rules,omitempty"`
	Waivers         []Waiver               `json:"waivers,omitempty"`
	Roots           []Root                 `json:"roots,omitempty"`
	Revoked         []Revocation           `json:"revoked,omitempty"`
	Signers         []Signer               `json:"signers,omitempty"`
	RequiredSigners []RequiredSigner       `json:"required_signers,omitempty"`
	// PolicySigners names the signers whose bundles may be pulled into this layer.
	PolicySigners []string `json:"policy_signers,omitempty"`
	// PolicyURL is where sync pulls this layer's bundle from, and PolicyTokenFile holds a bearer token for it.
	PolicyURL       PolicyURL `json:"policy_url,omitempty"`
	PolicyTokenFile string    `json:"policy_token_file,omitempty"`
	// PolicyMaxAgeDays is how long a bundle stays fresh after its last successful pull.
	PolicyMaxAgeDays amount         `json:"policy_max_age_days,omitempty"`
	Fleet            FleetSettings  `json:"fleet,omitzero"`
	Grants           []Grant        `json:"grants,omitempty"`
	Data             map[string]any `json:"data,omitempty"`
	Limits
	Run      RunSettings     `json:"run,omitzero"`
	Log      LogSettings     `json:"log,omitzero"`
	Commands CommandSettings `json:"commands,omitzero"`
}

func (s *Settings) validate() error {
	if s.Version != 0 && s.Version != settingsVersion {
		return fmt.Errorf("version %d is not known; this skillvisa reads version %d, so upgrade it", s.Version, settingsVersion)
	}
	for _, host := range s.AllowedHosts {
		if strings.Contains(host, "/") {
			return fmt.Errorf("allowed_hosts cannot hold %q; write a host alone, as in example.com", host)
		}
	}
	return nil
}

// Limits are common restrictions that need no Rego. A list that is left out restricts nothing; an empty list of what is allowed allows nothing.
type Limits struct {
	AllowedTiers          []string        `json:"allowed_tiers,omitzero" enum:"TIERS"`
	AllowedRoots          []string        `json:"allowed_roots,omitzero"`
	AllowedSources        []SourcePattern `json:"allowed_sources,omitzero"`
	AllowedHosts          []string        `json:"allowed_hosts,omitzero"`
	AllowedPrograms       []string        `json:"allowed_programs,omitzero"`
	AllowedLicenses       []string        `json:"allowed_licenses,omitzero"`
	ForbiddenEnv          []string        `json:"forbidden_env,omitzero"`
	ForbiddenRequirements []string        `json:"forbidden_requirements,omitzero"`
	RequiredClauses       []string        `json:"required_clauses,omitzero"`
}

// RuleSetting is written as a level alone, or as a map with a start date.
type RuleSetting struct {
	Level  string `json:"level,omitempty" enum:"deny warn off" shorthand:"true"`
	Starts Date   `json:"starts,omitempty"`
	Line   int    `json:"-"`
}

func (r *RuleSetting) validate() error {
	if r.Level == "" && r.Starts == "" {
		return errors.New("needs a level: deny, warn or off")
	}
	return nil
}

// Date is a day in UTC, as YYYY-MM-DD.
type Date string

func (d *Date) validate() error {
	if _, err := time.Parse(time.DateOnly, string(*d)); err != nil {
		return fmt.Errorf("%q is not a date; write it as 2027-03-31", *d)
	}
	return nil
}

// Digest is a skill's digest or content digest.
type Digest string

func (d *Digest) validate() error {
	*d = Digest(strings.ToLower(string(*d)))
	if hex, ok := strings.CutPrefix(string(*d), "sha256:"); !ok || len(hex) != 64 || strings.Trim(hex, "0123456789abcdef") != "" {
		return fmt.Errorf("%q is not a digest; write sha256: and 64 hex digits, as skillvisa facts prints it", *d)
	}
	return nil
}

// Binding ties a waiver or grant to more than an id, which any folder can take. All that is set must match.
type Binding struct {
	Skill  string        `json:"skill" need:"true"`
	Digest Digest        `json:"digest"`
	Signer string        `json:"signer"`
	Source SourcePattern `json:"source"`
	Root   string        `json:"root"`
	Tier   string        `json:"tier" enum:"TIERS"`
}

func (b *Binding) validate() error {
	if b.Digest == "" && b.Signer == "" && b.Source == "" && b.Root == "" && (b.Tier == "" || b.Tier == facts.TierExternal) {
		return errors.New("names only an id, which any folder can take; add a digest, a signer, a source, a root, or a tier above external")
	}
	return nil
}

// Waiver is an exception to one rule.
type Waiver struct {
	Rule string `json:"rule" need:"true"`
	Binding
	Owner   string `json:"owner" need:"true"`
	Reason  string `json:"reason" need:"true"`
	Expires Date   `json:"expires" need:"true"`
	Line    int    `json:"-"`
}

// Root gives a folder a tier.
type Root struct {
	Path string `json:"path" need:"true"`
	Tier string `json:"tier" need:"true" enum:"TIERS"`
}

// Signer is somebody whose signatures are trusted. Certificate, Key and TrustedRoot name files.
type Signer struct {
	Name        string `json:"name" need:"true"`
	Certificate string `json:"certificate,omitempty"`
	Subject     string `json:"subject,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Key         string `json:"key,omitempty"`
	Identity    string `json:"identity,omitempty"`
	Issuer      string `json:"issuer,omitempty"`
	TrustedRoot string `json:"trusted_root,omitempty"`
	// Skills limits the signer to ids that match these patterns.
	Skills []string `json:"skills,omitempty"`
	Line   int      `json:"-"`
}

func (s *Signer) validate() error {
	modes := slices.DeleteFunc([]string{s.Certificate, s.Key, s.Identity}, func(value string) bool { return value == "" })
	switch {
	case !regexp.MustCompile(`^[\w.@-]+$`).MatchString(s.Name):
		return fmt.Errorf("%q cannot name a signer; use letters, digits and . _ - @", s.Name)
	case len(modes) != 1:
		return errors.New("needs exactly one of certificate, key and identity")
	case s.Certificate == "" && s.Subject+s.Fingerprint != "":
		return errors.New("has a subject or fingerprint, which only narrow a certificate; remove it")
	case s.Identity == "" && s.Issuer+s.TrustedRoot != "":
		return errors.New("has an issuer or trusted_root, which only go with an identity; remove it")
	case s.Identity != "" && s.Issuer == "":
		return errors.New("needs the issuer that vouches for the identity")
	case s.Skills != nil && len(s.Skills) == 0:
		return errors.New("has an empty list of skills; list id patterns, or leave the key out to trust it for all")
	}
	return nil
}

// RequiredSigner demands one signer of every skill whose id matches a pattern.
type RequiredSigner struct {
	Skill  string `json:"skill" need:"true"`
	Signer string `json:"signer" need:"true"`
	Line   int    `json:"-"`
}
