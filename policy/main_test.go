package policy_test

import (
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// TestMain keeps the example, which has no testing.T, away from the real machine too.
func TestMain(m *testing.M) {
	top, err := os.MkdirTemp("", "skillvisa-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(top)
	testkit.Isolate(filepath.Clean(top), func(name, value string) {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	})
	m.Run()
}
