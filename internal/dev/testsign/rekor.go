package testsign

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/cyberphone/json-canonicalization/go/src/webpki.org/jsoncanonicalizer"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	tiles "github.com/sigstore/rekor-tiles/v2/pkg/generated/protobuf"
	tilesnote "github.com/sigstore/rekor-tiles/v2/pkg/note"
	"github.com/sigstore/rekor-tiles/v2/pkg/types/hashedrekord"
	"github.com/sigstore/rekor/pkg/generated/models"
	"github.com/sigstore/rekor/pkg/types"
	_ "github.com/sigstore/rekor/pkg/types/dsse/v0.0.1" // registers the entry type
	"github.com/sigstore/rekor/pkg/util"
	"github.com/sigstore/sigstore/pkg/signature"
	"golang.org/x/mod/sumdb/note"
	"google.golang.org/protobuf/encoding/protojson"
)

// Both logs check an entry with Rekor's own code, and then answer as if it were their only one.

func (s *Sigstore) logV1(w http.ResponseWriter, r *http.Request) {
	var proposed models.DSSE
	check(json.NewDecoder(r.Body).Decode(&proposed))
	body := Must(types.CanonicalizeEntry(r.Context(), Must(types.CreateVersionedEntry(&proposed))))
	id, top := logID(s.rekorKey), leafHash(body)
	promised := map[string]any{"body": body, "integratedTime": time.Now().Unix(), "logID": hex.EncodeToString(id[:]), "logIndex": 0}
	entry := maps.Clone(promised)
	entry["verification"] = map[string]any{
		"signedEntryTimestamp": Must(s.rekorSigner().SignMessage(bytes.NewReader(Must(json.Marshal(promised))))),
		"inclusionProof": map[string]any{
			"logIndex": 0, "treeSize": 1, "hashes": []string{}, "rootHash": hex.EncodeToString(top),
			"checkpoint": string(Must(util.CreateAndSignCheckpoint(r.Context(), "rekor.example.com", 1, 1, top, s.rekorSigner()))),
		},
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", hex.EncodeToString(top))
	w.WriteHeader(http.StatusCreated)
	check(json.NewEncoder(w).Encode(map[string]any{hex.EncodeToString(top): entry}))
}

func (s *Sigstore) logV2(w http.ResponseWriter, r *http.Request) {
	var request tiles.CreateEntryRequest
	check(protojson.Unmarshal(Must(io.ReadAll(r.Body)), &request))
	algorithms := Must(signature.NewAlgorithmRegistryConfig([]protocommon.PublicKeyDetails{protocommon.PublicKeyDetails_PKIX_ECDSA_P256_SHA_256}))
	entry := Must(hashedrekord.ToLogEntry(request.GetHashedRekordRequestV002(), algorithms))
	body := Must(jsoncanonicalizer.Transform(Must(protojson.Marshal(entry))))
	id, top, origin := logID(s.rekorKey), leafHash(body), Must(url.Parse(s.URL)).Hostname()
	checkpoint := &note.Note{Text: fmt.Sprintf("%s\n1\n%s\n", origin, base64.StdEncoding.EncodeToString(top))}
	sealed := Must(note.Sign(checkpoint, Must(tilesnote.NewNoteSigner(r.Context(), origin, s.rekorSigner()))))
	w.WriteHeader(http.StatusCreated)
	Must(w.Write(Must(protojson.Marshal(&protorekor.TransparencyLogEntry{
		LogId:             &protocommon.LogId{KeyId: id[:]},
		KindVersion:       &protorekor.KindVersion{Kind: entry.GetKind(), Version: entry.GetApiVersion()},
		InclusionProof:    &protorekor.InclusionProof{TreeSize: 1, RootHash: top, Checkpoint: &protorekor.Checkpoint{Envelope: string(sealed)}},
		CanonicalizedBody: body,
	}))))
}

func (s *Sigstore) rekorSigner() signature.Signer {
	return Must(signature.LoadSigner(s.rekorKey, crypto.SHA256))
}

func leafHash(body []byte) []byte {
	sum := sha256.Sum256(append([]byte{0}, body...))
	return sum[:]
}
