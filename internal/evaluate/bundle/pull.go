package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/safefs/dirlock"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
)

// Pull says which bundle goes into which layer.
type Pull struct {
	Source string
	// Signature is a file or an address too. If empty, it is Source with SignatureSuffix.
	Signature string
	// Token is a bearer token, or empty. Only the server of Source gets it.
	Token string
	// Kind is config.Organisation or config.User, and Dir that layer's folder.
	Kind, Dir string
	Where     workdir.Place
	Now       time.Time
	// Transport is nil for the default one.
	Transport http.RoundTripper

	// tokenFile is read only when the pull is made, as it may be closed to users who leave that to the system.
	tokenFile string
}

// Pulled is the outcome of a pull.
type Pulled struct {
	Revision int64  `json:"revision"`
	Signer   string `json:"signer"`
	Layer    string `json:"layer"`
	// Digest is the one that policy build printed.
	Digest  string    `json:"digest"`
	Expires time.Time `json:"expires,omitzero"`
	// Changed is false if the layer had this bundle already.
	Changed bool `json:"changed"`
}

// Describe says what is in force.
func (p *Pulled) Describe(where workdir.Place) string {
	state := "is now"
	if !p.Changed {
		state = "was already"
	}
	text := fmt.Sprintf("revision %d, signed by %s, %s in force in %s", p.Revision, p.Signer, state, where.Short(p.Layer))
	if !p.Expires.IsZero() {
		text += ", with the expiry " + p.Expires.Format(time.RFC3339)
	}
	return text
}

// Do verifies and tries the bundle, and only then replaces the layer's last one.
func (p *Pull) Do(ctx context.Context) (*Pulled, error) {
	pulled, err := p.do(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot pull %s: %w\nThe policy in %s is unchanged", display(p.Source), err, p.Dir)
	}
	if err := config.RecordPull(p.Dir, pulled.Revision, pulled.Digest, p.Now); err != nil {
		return nil, fmt.Errorf("revision %d is in force, but the time of this pull is not recorded: %w", pulled.Revision, err)
	}
	return pulled, nil
}

func (p *Pull) do(ctx context.Context) (*Pulled, error) {
	layer, err := config.ReadSettings(p.Kind, p.Dir)
	if err != nil {
		return nil, err
	}
	if p.tokenFile != "" {
		if p.Token, err = ReadToken(p.tokenFile); err != nil {
			return nil, fmt.Errorf("policy_token_file: %w", err)
		}
	}
	signers, err := (&config.Config{Place: p.Where}).PolicySigners(layer)
	if err != nil {
		return nil, err
	}
	if len(signers) == 0 {
		return nil, fmt.Errorf("%s names nobody who may sign policy; add their public key under signers and their name under policy_signers", filepath.Join(p.Dir, config.SettingsFile))
	}
	verifier, known := attest.NewVerifier(signers), p.cached()
	packed, attestation, err := p.fetchVerified(ctx, verifier, known)
	// The copy may be damaged, or the server may have given new content the old ETag.
	if err != nil && known != nil && packed == known {
		packed, attestation, err = p.fetchVerified(ctx, verifier, nil)
	}
	if err != nil {
		return nil, err
	}
	// A plain signature of the file, as cosign makes, has no type.
	if kind := attestation.Statement.PredicateType; kind != predicateType && len(attestation.Statement.Subjects) > 0 {
		return nil, fmt.Errorf("it was signed as %s, not as a policy bundle", kind)
	}
	content, err := fileIn(packed.Content, shipmentFile)
	if err != nil {
		return nil, err
	}
	shipment, err := config.ParseShipment(shipmentFile, content)
	if err != nil {
		return nil, err
	}
	pulled := &Pulled{Revision: shipment.Revision, Signer: attestation.Signer, Layer: p.Dir, Digest: digestIn(packed.Content), Expires: shipment.Expires}
	err = dirlock.With(ctx, p.Dir, func() error {
		if pulled.Changed, err = p.supersedes(shipment); err != nil || !pulled.Changed {
			return err
		}
		if err := p.try(shipment, attestation.Signers); err != nil {
			return err
		}
		return atomicfile.Save(filepath.Join(p.Dir, config.PulledFile), content, 0o644)
	})
	if err == nil && packed != known {
		p.remember(packed)
	}
	return pulled, err
}

// fetchVerified returns the bundle even if its signature does not verify.
func (p *Pull) fetchVerified(ctx context.Context, verifier *attest.Verifier, known *download) (*download, *attest.Attestation, error) {
	packed, err := p.fetch(ctx, p.Source, known)
	if err != nil {
		return nil, nil, err
	}
	source := cmp.Or(p.Signature, signatureBeside(p.Source))
	signature, err := p.fetch(ctx, source, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("its signature, %s, could not be read: %w; build it with --sign KEY and publish both files, or name the signature with --signature", display(source), err)
	}
	attestation, err := verifier.VerifyBlob(signature.Content, packed.Content, p.Now)
	return packed, attestation, err
}

func (p *Pull) supersedes(shipment *config.Shipment) (bool, error) {
	last, err := config.ReadShipment(p.Dir)
	switch {
	case err != nil || last == nil || shipment.Revision > last.Revision:
		return err == nil, err
	case shipment.Revision < last.Revision:
		return false, fmt.Errorf("its revision %d is older than the present %d; to go back, build the old policy with a new revision", shipment.Revision, last.Revision)
	case !reflect.DeepEqual(shipment, last):
		return false, fmt.Errorf("its revision %d is the present one, with other content; build it with a higher revision", shipment.Revision)
	}
	return false, nil
}

// try refuses a revoked signer, and a bundle with which the layer would not load.
func (p *Pull) try(shipment *config.Shipment, signers []string) error {
	options := config.Options{Dir: p.Where.Dir, Alone: true, Organisation: p.Dir}
	if p.Kind != config.Organisation {
		options.Organisation, options.Configs = config.OrganisationFolder(), []string{p.Dir}
	}
	// The present policy may be broken, and a pull is how it is mended.
	if present, err := config.Load(options); err == nil && slices.ContainsFunc(signers, present.RevokesSigner) {
		return errors.New("its signer is revoked")
	}
	options.Shipments = map[string]*config.Shipment{p.Dir: shipment}
	c, err := config.Load(options)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(signers, c.RevokesSigner) {
		return errors.New("its signer is revoked")
	}
	program, err := engine.Load(c)
	if err == nil {
		_, err = program.Compile(false)
	}
	return err
}
