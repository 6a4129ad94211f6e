package decisionlog

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// Link ties an entry to the one before it.
type Link struct {
	Schema string `json:"schema"`
	// Seq counts entries from 1, across rotations.
	Seq uint64 `json:"seq"`
	// Oldest is the first entry that rotation has kept, so that removing the start of the log shows.
	Oldest uint64 `json:"oldest"`
	// Discarded is the length of an unfinished line that this entry replaced.
	Discarded int64  `json:"discarded,omitempty"`
	Previous  string `json:"previous"`
	Hash      string `json:"hash,omitempty"`
}

const (
	linkKey = `,"custom":`
	hashKey = `,"hash":`
)

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// seal encodes an entry whose link lacks only its hash.
func seal(entry *Entry) ([]byte, error) {
	encoded, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	covered := bytes.TrimSuffix(escape.JSON(encoded), []byte("}}"))
	return fmt.Appendf(covered, "%s%q}}\n", hashKey, hashOf(covered)), nil
}

// linkAtEnd reads the link that ends a line. Quotes in strings are escaped, so no text can imitate it.
func linkAtEnd(line []byte) (link Link, ok bool) {
	at := bytes.LastIndex(line, []byte(linkKey))
	if at < 0 {
		return link, false
	}
	object, closed := bytes.CutSuffix(bytes.TrimSpace(line[at+len(linkKey):]), []byte("}"))
	return link, closed && json.Unmarshal(object, &link) == nil && link.Seq > 0 && link.Hash != ""
}

// intact reports whether a line is, byte for byte, the one that was sealed with this hash.
func intact(line []byte, hash string) bool {
	covered, found := bytes.CutSuffix(line, fmt.Appendf(nil, "%s%q}}", hashKey, hash))
	return found && hashOf(covered) == hash
}

// Head names an entry, and through the chain every entry before it.
type Head struct {
	Seq  uint64
	Hash string
}

// String is the form that ParseHead reads. It is empty for an empty log.
func (h Head) String() string {
	if h.Seq == 0 {
		return ""
	}
	return fmt.Sprintf("%d:%s", h.Seq, h.Hash)
}

// MarshalText makes a head one string in JSON.
func (h Head) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// ParseHead reads a head as `log verify` prints it.
func ParseHead(text string) (Head, error) {
	number, digits, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "head: "), ":sha256:")
	seq, seqErr := strconv.ParseUint(number, 10, 64)
	sum, sumErr := hex.DecodeString(digits)
	if seqErr != nil || seq == 0 || sumErr != nil || len(sum) != sha256.Size {
		return Head{}, fmt.Errorf("%q is not a head: give NUMBER:sha256:HEX, as `skillvisa log verify` prints it", text)
	}
	return Head{Seq: seq, Hash: "sha256:" + digits}, nil
}
