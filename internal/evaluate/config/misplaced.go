package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

// A missing file says nothing, so policy that was saved under the wrong name or behind a dead link would lapse unseen.

// deadLinkAt returns the link at or above a path that leads nowhere, or "".
func deadLinkAt(path string) string {
	for !workdir.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	if _, err := os.Stat(path); err != nil && workdir.Exists(path) {
		return path
	}
	return ""
}

// plainName undoes what editors and file managers do to a name.
func plainName(name string) string {
	name = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(strings.ToLower(name)), "."), ".txt")
	name = strings.ReplaceAll(name, ".yml", ".yaml")
	if extension := filepath.Ext(name); strings.HasSuffix(name, extension+extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// meantFile is the file of a layer that a name was probably meant to be, or "".
func meantFile(name string) string {
	switch plainName(name) {
	case SettingsFile, ".config.yaml", "configs.yaml", "conf.yaml", "configuration.yaml", "skillvisa.yaml":
		return SettingsFile
	case ApprovalsFile, "approval.json", "approved.json", "approvals.yaml":
		return ApprovalsFile
	case TrustFile, "trusted.json", "trust.yaml":
		return TrustFile
	case RevocationsFile, "revocation.json", "revocations.yaml":
		return RevocationsFile
	case PulledFile:
		return PulledFile
	}
	return ""
}

// checkNames looks for files that were meant for the layer and are not read. It is an error if restrictions lapse for it.
func (c *Config) checkNames(l *Layer) error {
	if info, err := os.Stat(l.Dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, but a layer is a folder; move it to %s", l.Dir, l.file)
	}
	if l.Kind != Flag && !workdir.Exists(l.file) {
		for _, beside := range []string{l.Dir + ".yaml", l.Dir + ".yml"} {
			if workdir.Exists(beside) {
				return fmt.Errorf("%s is not read; move it to %s", beside, l.file)
			}
		}
	}
	entries, _ := safefs.List(l.Dir, maxPolicyFiles)
	for _, entry := range entries {
		path, meant := filepath.Join(l.Dir, entry.Name), meantFile(entry.Name)
		switch right := filepath.Join(l.Dir, meant); {
		case meant == "" || meant == entry.Name || workdir.Same(path, right):
		case meant == ApprovalsFile || meant == TrustFile || workdir.Exists(right):
			c.Notices = append(c.Notices, fmt.Sprintf("%s is ignored: only %s is read", path, meant))
		default:
			return fmt.Errorf("%s is not read; rename it to %s", path, meant)
		}
	}
	policies := filepath.Join(l.Dir, PoliciesFolder)
	for _, entry := range entries {
		path := filepath.Join(l.Dir, entry.Name)
		nearMiss := slices.Contains([]string{PoliciesFolder, "policy", "polices", "policys", "rules", "rego"}, plainName(entry.Name))
		if !nearMiss && !isRego(plainName(entry.Name)) || workdir.Same(path, policies) {
			continue
		}
		if stray := l.strayRule(path); stray != "" {
			return fmt.Errorf("%s is not read; a layer's rules lie in %s, so move it there", stray, policies)
		}
	}
	return nil
}

func isRego(name string) bool { return strings.EqualFold(filepath.Ext(name), ".rego") }

// strayRule returns a file at or below path that defines a rule, or "". Rego for other tools, such as conftest, is no such file.
func (l *Layer) strayRule(path string) string {
	queue := []string{path}
	for i := 0; i < min(len(queue), maxPolicyFiles); i++ {
		path := queue[i]
		if l.checkConfined(path) != nil {
			continue
		}
		if isRego(plainName(filepath.Base(path))) {
			if text, _ := textfile.Read(path, maxModuleBytes); strings.Contains("\n"+string(text), "\npackage rules.") {
				return path
			}
		} else if len(queue) < maxPolicyFiles {
			entries, _ := safefs.List(path, maxPolicyFiles)
			for _, entry := range entries {
				queue = append(queue, filepath.Join(path, entry.Name))
			}
		}
	}
	return ""
}
