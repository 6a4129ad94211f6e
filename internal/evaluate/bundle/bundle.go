// Package bundle ships policy: it builds standard OPA bundles, and pulls them into a layer.
//
// Besides what OPA reads, a bundle holds skillvisa.json with the layers as they were written.
// That is what a pull takes, so that paths and built-in rules are those of the receiving machine.
package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/skillvisa/skillvisa/attest"
	"github.com/skillvisa/skillvisa/internal/base/safefs/atomicfile"
	"github.com/skillvisa/skillvisa/internal/base/signkey"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/engine"
)

// SignatureSuffix is added to a bundle's name to name its signature.
const SignatureSuffix = ".sig"

const (
	shipmentFile  = "skillvisa.json"
	manifestFile  = ".manifest"
	predicateType = "https://github.com/skillvisa/skillvisa/policy-bundle/v1"
)

// Build packs the effective rules and settings. The same arguments give the same bytes. expires is zero for never.
func Build(c *config.Config, program *engine.Program, revision int64, expires time.Time) ([]byte, error) {
	files, err := program.Export()
	if err != nil {
		return nil, err
	}
	shipment, err := c.Ship(revision)
	if err != nil {
		return nil, err
	}
	shipment.Expires = expires.UTC()
	manifest := map[string]any{
		"revision": strconv.FormatInt(revision, 10), "rego_version": 1,
		"metadata": map[string]string{"policy_digest": program.Document.PolicyDigest},
	}
	for name, value := range map[string]any{manifestFile: manifest, shipmentFile: shipment} {
		if files[name], err = json.MarshalIndent(value, "", "  "); err != nil {
			return nil, err
		}
	}
	return pack(files)
}

func pack(files map[string][]byte) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

// Sign makes a detached signature of a bundle.
func Sign(packed []byte, key crypto.Signer) ([]byte, error) {
	subject := attest.Subject{Name: "policy", Digest: map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256(packed))}}
	return attest.Sign(attest.Statement{Subjects: []attest.Subject{subject}, PredicateType: predicateType}, key)
}

// digestIn is the policy digest that was printed when the bundle was built, or "" if its manifest does not say.
func digestIn(packed []byte) string {
	var manifest struct {
		Metadata struct {
			PolicyDigest string `json:"policy_digest"`
		} `json:"metadata"`
	}
	if content, err := fileIn(packed, manifestFile); err != nil || json.Unmarshal(content, &manifest) != nil {
		return ""
	}
	return manifest.Metadata.PolicyDigest
}

// fileIn takes one file out of a bundle. Nothing is unpacked to disk.
func fileIn(packed []byte, name string) ([]byte, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("it is not a gzipped tar file (%w); make it with skillvisa policy build", err)
	}
	unpacked := &io.LimitedReader{R: zipped, N: config.MaxShipmentBytes}
	archive := tar.NewReader(unpacked)
	for {
		header, err := archive.Next()
		var content []byte
		wanted := err == nil && path.Join("/", header.Name) == "/"+name
		if wanted {
			content, err = io.ReadAll(io.LimitReader(archive, config.MaxShipmentBytes))
		}
		switch {
		case unpacked.N == 0 || len(content) == config.MaxShipmentBytes:
			return nil, errors.New("it unpacks to more than the limit of 64 MiB")
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("it has no %s; make it with skillvisa policy build", name)
		case err != nil:
			return nil, fmt.Errorf("it is damaged (%w); build it again", err)
		case wanted:
			return content, nil
		}
	}
}

// Write saves a bundle and, if keyFile is not empty, its signature beside it.
func Write(file string, packed []byte, keyFile string) error {
	if keyFile != "" {
		key, err := signkey.Load(keyFile)
		if err != nil {
			return err
		}
		signature, err := Sign(packed, key)
		if err != nil {
			return err
		}
		if err := atomicfile.Save(file+SignatureSuffix, signature, 0o644); err != nil {
			return err
		}
	}
	return atomicfile.Save(file, packed, 0o644)
}
