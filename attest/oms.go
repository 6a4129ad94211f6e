package attest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	intoto "github.com/in-toto/attestation/go/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/skillvisa/skillvisa/lock"
)

// SignatureFile is the name of the signature at the top of a skill.
const SignatureFile = "skill.oms.sig"

const (
	omsType       = "https://model_signing/signature/v1.0"
	legacyOMSType = "https://model_signing/Digests/v0.1"

	// maxStatementItems bounds the memory that parsing takes, with room for the 20,000 files of the largest skill.
	maxStatementItems = 200_000
	maxIgnoredPaths   = 1000
)

// alwaysIgnored are the top-level paths that OMS leaves out whether or not a signature says so.
var alwaysIgnored = []string{".git", ".gitattributes", ".github", ".gitignore"}

// manifest is the signed list of files.
type manifest struct {
	name    string
	hashes  map[string]string
	ignored []string
	// allowsLinks means that a link is listed with the hash of the file that it leads to.
	allowsLinks bool
}

// SkillStatement lists a skill's files as OMS asks. name is the name of its folder. The signature
// file is left out, and so are .git, .github, .gitattributes and .gitignore at the top, and Finder's
// .DS_Store files. A link to one of its files is listed with that file's hash. Other links and cached bytecode are refused.
func SkillStatement(name string, listing *lock.Listing) (Statement, error) {
	if len(listing.Gaps) > 0 {
		return Statement{}, fmt.Errorf("%q %s", gapPath(listing.Gaps[0]), listing.Gaps[0].Message)
	}
	linked, files := linkedHashes(listing), slices.Clone(listing.Files)
	for _, link := range listing.Links {
		if linked[link.Path] == "" {
			return Statement{}, fmt.Errorf("%q is a %s, and only regular files and links to the skill's own files can be signed: replace or remove it", link.Path, link.Kind)
		}
		files = append(files, lock.File{Path: link.Path, SHA256: linked[link.Path]})
	}
	ignored := append(slices.Clone(alwaysIgnored), SignatureFile)
	// Other verifiers count every file that is neither listed nor ignored as a change.
	for _, unpinned := range listing.Unpinned {
		switch {
		case under(ignored, unpinned):
		case strings.HasSuffix(unpinned, ".pyc"):
			// If it were ignored, anybody could swap the code that Python runs.
			return Statement{}, fmt.Errorf("%q is cached bytecode, with which other OMS verifiers would reject the signature: delete the skill's __pycache__ folders", unpinned)
		default:
			ignored = append(ignored, unpinned)
		}
	}
	files = slices.DeleteFunc(files, func(file lock.File) bool { return under(ignored, file.Path) })
	if len(files) == 0 {
		return Statement{}, errors.New("there are no files to sign")
	}
	// model-signing orders by path component, and the same order gives the same subject digest.
	slices.SortFunc(files, func(a, b lock.File) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	subject := sha256.New()
	resources := make([]map[string]string, len(files))
	for i, file := range files {
		sum, ok := decodeSHA256(file.SHA256)
		if !ok {
			return Statement{}, fmt.Errorf("%q has no SHA-256 in the listing", file.Path)
		}
		subject.Write(sum)
		resources[i] = map[string]string{"name": file.Path, "algorithm": "sha256", "digest": file.SHA256}
	}
	predicate, err := json.Marshal(map[string]any{
		"resources":     resources,
		"serialization": map[string]any{"method": "files", "hash_type": "sha256", "allow_symlinks": len(linked) > 0, "ignore_paths": ignored},
	})
	return Statement{
		Subjects:      []Subject{{Name: name, Digest: map[string]string{"sha256": hex.EncodeToString(subject.Sum(nil))}}},
		PredicateType: omsType,
		Predicate:     predicate,
	}, err
}

// parseManifest uses protojson because encoding/json takes repeated and miscased keys,
// with which one statement could list different files for different verifiers.
func parseManifest(payload []byte) (*manifest, *refusal) {
	if bytes.Count(payload, []byte(",")) > maxStatementItems {
		return nil, refuse(Invalid, "it lists more than a skill may hold")
	}
	var statement intoto.Statement
	if (protojson.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: 64}).Unmarshal(payload, &statement) != nil || statement.GetType() != statementType {
		return nil, refuse(Invalid, "what it signs is not an in-toto statement")
	}
	if statement.GetPredicateType() == legacyOMSType {
		return nil, errLegacy
	}
	if statement.GetPredicateType() != omsType {
		return nil, refuse(Unsupported, "it signs a statement of type %.80q, not an OMS list of files", statement.GetPredicateType())
	}
	if len(statement.GetSubject()) != 1 {
		return nil, refuse(Invalid, "it has %d subjects, and must have one", len(statement.GetSubject()))
	}
	subject, predicate := statement.GetSubject()[0], statement.GetPredicate().GetFields()
	m := &manifest{name: clip(subject.GetName())}
	if refused := m.readSerialization(predicate["serialization"]); refused != nil {
		return nil, refused
	}
	if refused := m.readResources(predicate["resources"].GetListValue().GetValues(), subject.GetDigest()["sha256"]); refused != nil {
		return nil, refused
	}
	return m, nil
}

var errLegacy = &refusal{Unsupported, "it is in the format of model-signing 0.2, which came before OMS"}

func (m *manifest) readSerialization(serialization *structpb.Value) *refusal {
	method, hashType := field(serialization, "method").GetStringValue(), field(serialization, "hash_type").GetStringValue()
	ignored := field(serialization, "ignore_paths").GetListValue().GetValues()
	switch {
	case method == "" || hashType == "":
		return refuse(Invalid, "it does not say how the files were hashed")
	case method != "files" || hashType != "sha256":
		return refuse(Unsupported, "it hashes %.20q with %.20q, and only whole files with SHA-256 are checked", method, hashType)
	case len(ignored) > maxIgnoredPaths:
		return refuse(Invalid, "it ignores more than %d paths", maxIgnoredPaths)
	}
	m.ignored, m.allowsLinks = slices.Clone(alwaysIgnored), field(serialization, "allow_symlinks").GetBoolValue()
	for _, value := range ignored {
		path := strings.TrimSuffix(value.GetStringValue(), "/")
		if !isPlainPath(path) {
			return refuse(Invalid, "it ignores %.200q, which is not a plain path inside the skill", value.GetStringValue())
		}
		m.ignored = append(m.ignored, path)
	}
	return nil
}

func (m *manifest) readResources(resources []*structpb.Value, subjectDigest string) *refusal {
	if len(resources) == 0 {
		return refuse(Invalid, "it lists no files")
	}
	m.hashes = make(map[string]string, len(resources))
	subject := sha256.New()
	for _, resource := range resources {
		name, digest := field(resource, "name").GetStringValue(), field(resource, "digest").GetStringValue()
		if name == "." && len(resources) == 1 {
			name = m.name // This is how model-signing lists a lone file.
		}
		sum, ok := decodeSHA256(digest)
		switch {
		case !isPlainPath(name):
			return refuse(Invalid, "it lists %.200q, which is not a plain path inside the skill", name)
		case m.hashes[name] != "":
			return refuse(Invalid, "it lists %.200q twice", name)
		case !ok || field(resource, "algorithm").GetStringValue() != "sha256":
			return refuse(Invalid, "it gives no SHA-256 for %.200q", name)
		}
		m.hashes[name] = digest
		subject.Write(sum)
	}
	if hex.EncodeToString(subject.Sum(nil)) != subjectDigest {
		return refuse(Invalid, "its subject digest is not that of the files it lists")
	}
	return nil
}

func field(object *structpb.Value, name string) *structpb.Value {
	return object.GetStructValue().GetFields()[name]
}

func decodeSHA256(digest string) ([]byte, bool) {
	sum, err := hex.DecodeString(digest)
	return sum, err == nil && len(sum) == sha256.Size && digest == strings.ToLower(digest)
}

func isPlainPath(path string) bool { return path != "." && fs.ValidPath(path) }

// under reports whether path is one of tops or lies below one.
func under(tops []string, path string) bool {
	return slices.ContainsFunc(tops, func(top string) bool {
		rest, ok := strings.CutPrefix(path, top)
		return ok && (rest == "" || rest[0] == '/')
	})
}
