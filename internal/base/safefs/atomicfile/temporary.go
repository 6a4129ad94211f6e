package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// TempPrefix starts the name of each temporary file and folder that [Sweep] may delete.
const TempPrefix = ".skillvisa-tmp-"

// Hold keeps Sweep away from a temporary file or folder, until release is called or the process dies.
// Call it before anything is put there.
func Hold(path string) (release func()) {
	// On Windows a lock would keep out the writer itself.
	if runtime.GOOS == "windows" {
		return func() {}
	}
	held := flock.New(path, flock.SetFlag(os.O_RDONLY))
	// Where locks do not work, Sweep gets none either.
	_ = held.RLock()
	return func() { _ = held.Close() }
}

// Sweep deletes what killed writers left in dir. What it cannot delete does no harm, and stays.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), TempPrefix) && isAbandoned(path) {
			_ = os.RemoveAll(path)
		}
	}
}

func isAbandoned(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return false
	}
	old := time.Since(info.ModTime()) > 24*time.Hour
	if runtime.GOOS == "windows" {
		return old
	}
	// The writer of an empty one may be just about to hold it.
	if !old && isEmpty(path, info) {
		return false
	}
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, _ := probe.TryLock()
	return free
}

func isEmpty(path string, info fs.FileInfo) bool {
	if !info.IsDir() {
		return info.Size() == 0
	}
	entries, _ := os.ReadDir(path)
	return len(entries) == 0
}
