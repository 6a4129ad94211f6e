package format

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/uuid"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/giturl"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/output/report"
	"github.com/skillvisa/skillvisa/internal/output/terminal"
)

// writeCycloneDX writes the library's types one component at a time, where its encoder wants them all in memory.
func writeCycloneDX(out *bufio.Writer, inventory *report.Inventory) error {
	s := newJSONStream(out, true)
	s.object(func() {
		s.member("$schema", "http://cyclonedx.org/schema/bom-1.6.schema.json")
		s.member("bomFormat", cdx.BOMFormat)
		s.member("specVersion", cdx.SpecVersion1_6)
		s.member("serialNumber", uuid.New().URN())
		s.member("version", 1)
		s.member("metadata", bomMetadata(inventory))
		var dependencies []cdx.Dependency
		s.array("components", func() {
			libraries := map[string]cdx.Component{}
			for i, skill := range inventory.Skills {
				if skill.Facts.Unsearched() {
					continue
				}
				component := skillComponent(skill, fmt.Sprint("skill-", i+1))
				s.element(component)
				if needs := requirementComponents(skill); len(needs) > 0 {
					maps.Copy(libraries, needs)
					dependencies = append(dependencies, cdx.Dependency{Ref: component.BOMRef, Dependencies: new(slices.Sorted(maps.Keys(needs)))})
				}
			}
			for _, ref := range slices.Sorted(maps.Keys(libraries)) {
				s.element(libraries[ref])
			}
		})
		jsonutil.Fill(&dependencies)
		s.member("dependencies", dependencies)
	})
	return s.err
}

func bomMetadata(inventory *report.Inventory) cdx.Metadata {
	var p properties
	p.add("policy_digest", inventory.Policy.Digest)
	p.add("host", inventory.Hosts()...)
	p.add("outdated_host", inventory.Outdated()...)
	for _, failure := range inventory.Unreadable {
		p.add("unreadable", failure.File)
	}
	for _, skill := range inventory.Skills {
		for _, c := range skill.Copies {
			if c.Facts.Unsearched() {
				p.add("unsearched", strings.TrimSpace(c.Audit.Host+" "+c.Path))
			}
		}
	}
	return cdx.Metadata{
		Timestamp:  inventory.Time.UTC().Format(time.RFC3339),
		Tools:      &cdx.ToolsChoice{Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "skillvisa", Version: inventory.Version}}},
		Properties: optional(p),
	}
}

func skillComponent(skill *report.Skill, ref string) cdx.Component {
	const longestVersion = 1024 // the schema's limit
	f := skill.Facts
	component := cdx.Component{
		BOMRef: ref, Type: cdx.ComponentTypeApplication, Name: escape.Line(f.ID), Hashes: bomHashes(f.Digest),
		Version: fmt.Sprintf("%.*s", longestVersion, escape.Line(f.Manifest.Version)), Description: escape.Line(oneLine(f.Manifest.Description)),
		// Only a verified signer is named here: a manifest can claim any publisher.
		Publisher: escape.Line(strings.Join(skill.Signers(), ", ")),
	}
	if f.Manifest.License != "" {
		component.Licenses = &cdx.Licenses{{License: &cdx.License{Name: escape.Line(f.Manifest.License)}}}
	}
	var files []cdx.Component
	for _, file := range f.Files {
		files = append(files, cdx.Component{Type: cdx.ComponentTypeFile, Name: escape.Line(file.Path), Hashes: bomHashes(file.SHA256)})
	}
	var places []cdx.EvidenceOccurrence
	for _, c := range skill.Copies {
		places = append(places, cdx.EvidenceOccurrence{Location: escape.Line(cmp.Or(c.Path, "no folder")), AdditionalContext: escape.Line(c.Audit.Host)})
	}
	var p properties
	p.add("verdict", skill.Verdict())
	p.add("tier", f.Tier)
	p.add("kind", f.Kind)
	p.add("source", skill.Source())
	if origin := f.Origin; origin.Source != "" {
		p.add("origin", terminal.Origin(origin.OriginRecord))
		// Tools act on these two without reading a property, so they hold only what is more than a claim.
		address := "https://" + origin.Source
		if source, exact := giturl.Source(address); exact && source == origin.Source && origin.Assurance != facts.AssuranceClaimed {
			component.ExternalReferences = &[]cdx.ExternalReference{{Type: cdx.ERTypeVCS, URL: address, Comment: escape.Line(origin.Commit)}}
			component.PackageURL = packageURL(origin.OriginRecord, address)
		}
	}
	p.add("content_digest", f.ContentDigest)
	p.add("harness", skill.Harnesses()...)
	p.add("signer", skill.Signers()...)
	for _, signature := range f.Signatures {
		p.add("signature", strings.TrimSpace(signature.Status+" "+signature.Identity))
	}
	p.add("approved_by", skill.Approvers()...)
	p.add("denied_by", skill.Rules(report.Failed)...)
	p.add("warned_by", skill.Rules(report.Warned)...)
	p.add("waived", skill.Rules(report.Waived)...)
	component.Components, component.Evidence, component.Properties = optional(files), &cdx.Evidence{Occurrences: &places}, optional(p)
	return component
}

// packageURL names a folder of a repository. It has no version where the bytes are not that commit's.
func packageURL(origin facts.OriginRecord, address string) string {
	escaped := func(text string) string {
		return strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(text))
	}
	var version, subpath string
	if origin.Commit != "" && origin.Published != facts.No {
		version = "@" + escaped(origin.Commit)
	}
	if origin.Path != "" {
		subpath = "#" + escaped(origin.Path)
	}
	host, repository, _ := strings.Cut(origin.Source, "/")
	if kind := map[string]string{"github.com": "github", "bitbucket.org": "bitbucket"}[host]; kind != "" {
		return "pkg:" + kind + "/" + escaped(repository) + version + subpath
	}
	return "pkg:generic/" + escaped(path.Base(repository)) + version + "?vcs_url=" + url.QueryEscape("git+"+address+version) + subpath
}

// requirementComponents maps references to Python packages. Only an exact pin gives a version.
func requirementComponents(skill *report.Skill) map[string]cdx.Component {
	components := map[string]cdx.Component{}
	for _, requirement := range skill.Facts.Manifest.Requirements {
		var p properties
		p.add("requirement", requirement.Spec)
		component := cdx.Component{
			BOMRef: "requirement:" + url.QueryEscape(requirement.Spec), Type: cdx.ComponentTypeLibrary,
			Name: escape.Line(requirement.Name), Properties: optional(p),
		}
		constraint, _, _ := strings.Cut(requirement.Spec, ";")
		// A requirement with a URL does not come from the package index.
		if requirement.Name != "" && !strings.ContainsAny(constraint, "@/") {
			component.PackageURL = "pkg:pypi/" + url.QueryEscape(strings.ToLower(strings.ReplaceAll(requirement.Name, "_", "-")))
			if _, version, exact := strings.Cut(constraint, "=="); exact && !strings.ContainsAny(constraint, "*,") && len(version) <= 64 {
				component.Version = escape.Line(strings.Trim(version, "= )"))
				component.PackageURL += "@" + url.QueryEscape(component.Version)
			}
		}
		components[component.BOMRef] = component
	}
	return components
}

func bomHashes(digest string) *[]cdx.Hash {
	digits := strings.TrimPrefix(digest, "sha256:")
	if sum, err := hex.DecodeString(digits); err != nil || len(sum) != 32 {
		return nil
	}
	return &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: digits}}
}

type properties []cdx.Property

func (p *properties) add(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			*p = append(*p, cdx.Property{Name: "skillvisa:" + name, Value: escape.Line(value)})
		}
	}
}

// optional is a list as the library wants it: nil if empty.
func optional[T any](items []T) *[]T {
	if len(items) == 0 {
		return nil
	}
	return &items
}
