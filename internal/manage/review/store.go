package review

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/lock"
)

// maxText bounds a file that is kept or shown as a diff.
const maxText = 8 << 20

// Store is the folder that keeps the text files of approved skills, as v1/<digest>/<file's hash>.
// No harness takes such a folder for a skill. Nothing in it is trusted: each read is checked against its name.
type Store string

// UserStore is the store of the user with this home folder. It is empty, and keeps nothing, if there is none.
func UserStore(home string) Store {
	switch state := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(state):
		return Store(filepath.Join(state, "skillvisa", "approved"))
	case home != "":
		return Store(filepath.Join(home, ".local", "state", "skillvisa", "approved"))
	}
	return ""
}

func (s Store) folder(digest string) string {
	return filepath.Join(string(s), "v1", strings.TrimPrefix(digest, "sha256:"))
}

// Keep copies the skill's text files. Files that have changed since they were judged are left out.
func (s Store) Keep(skill *facts.Skill) error {
	if s == "" {
		return nil
	}
	dir, judged := s.folder(skill.Digest), listingOf(skill).Hashes()
	err := os.MkdirAll(dir, 0o700)
	lock.ReadWithin(skill.Path, func() lock.Reach { return lock.ReachOf(skill.Symlinks) }, func(file lock.File, content []byte) {
		if err != nil || judged[file.Path] != file.SHA256 {
			return
		}
		if _, ok := asText(content); ok {
			err = os.WriteFile(filepath.Join(dir, file.SHA256), content, 0o600)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot keep the approved files in %s: %w", s, safefs.Cause(err))
	}
	return nil
}

// learn keeps the text of an approved version from a folder that holds it, anywhere, and reports whether it held all of it.
// Files are told by their hashes, so the folder needs no trust. Nothing is kept of a folder that lacks any.
func (s Store) learn(approval *lock.Approval, folder string) bool {
	missing, texts := map[string]bool{}, map[string][]byte{}
	for _, hash := range approval.Files {
		if !strings.Contains(hash, ":") {
			missing[hash] = true
		}
	}
	lock.Read(folder, func(file lock.File, content []byte) {
		if _, ok := asText(content); ok && missing[file.SHA256] {
			texts[file.SHA256] = bytes.Clone(content)
		}
		delete(missing, file.SHA256)
	})
	if s == "" || len(missing) > 0 || os.MkdirAll(s.folder(approval.Digest), 0o700) != nil {
		return false
	}
	for hash, text := range texts {
		// A file that is not kept is shown whole.
		_ = os.WriteFile(filepath.Join(s.folder(approval.Digest), hash), text, 0o600)
	}
	return true
}

// Forget deletes the files that were kept for a digest.
func (s Store) Forget(digest string) error {
	if !s.has(digest) {
		return nil
	}
	return os.RemoveAll(s.folder(digest))
}

func (s Store) has(digest string) bool {
	_, err := os.Stat(s.folder(digest))
	return s != "" && err == nil
}

func (s Store) text(digest, hash string) (string, bool) {
	if _, err := hex.DecodeString(hash); err != nil {
		return "", false
	}
	content, err := safefs.ReadFile(filepath.Join(s.folder(digest), hash), maxText)
	if sum := sha256.Sum256(content); err != nil || hex.EncodeToString(sum[:]) != hash {
		return "", false
	}
	return asText(content)
}

func asText(content []byte) (string, bool) {
	if len(content) > maxText {
		return "", false
	}
	// Without a zero byte, what follows a mark is no UTF-16, and a shell reads it as it is.
	if text, encoding := textfile.Decode(content); encoding != "utf-8" && bytes.IndexByte(content, 0) >= 0 {
		content = text
	}
	return string(content), bytes.IndexByte(content, 0) < 0
}
