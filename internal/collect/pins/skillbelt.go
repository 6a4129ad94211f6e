package pins

import (
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/discover/pack"
	"github.com/skillvisa/skillvisa/lock"
)

func lockIn(dir string) finder {
	file := filepath.Join(dir, lock.LockFile)
	digests, err := lock.ReadLock(file)
	if safefs.IsAbsent(err) {
		return nil
	}
	prefix := ""
	if pack.Base(dir) != dir {
		prefix = "skills/"
	}
	return func(below string) record {
		id, covered := strings.CutPrefix(below, prefix)
		switch {
		case !covered:
			return nil
		case err != nil:
			return corrupt(SourceLock, file, err)
		}
		pin := facts.Pin{Source: SourceLock, File: file, ID: id, Digest: digests[id]}
		if pin.Digest != "" {
			return func(t *tree) facts.Pin { return t.compareDigest(pin, nil) }
		}
		pin.Status, pin.Detail = Unverifiable, "the lock does not list it"
		if outer := enclosing(digests, id); outer != "" {
			pin.Detail = "the lock pins it only as a part of " + outer
		}
		return fixed(pin)
	}
}

func receiptsIn(dir string) finder {
	file := filepath.Join(dir, lock.ReceiptFile)
	receipts, err := lock.ReadReceipts(file)
	if safefs.IsAbsent(err) || err == nil && len(receipts) == 0 {
		return nil
	}
	// An install that stopped between its swap and its receipt is recorded only in its journal.
	journal := sync.OnceValue(func() map[string]lock.Receipt {
		pending, _ := lock.ReadReceipts(filepath.Join(dir, pack.WorkDir, pack.JournalFile))
		return pending
	})
	return func(id string) record {
		if err != nil {
			return corrupt(SourceReceipt, file, err)
		}
		if receipt, ok := receipts[id]; ok {
			return func(t *tree) facts.Pin {
				current := receipt
				if current.Digest != t.digest && journal()[id].Digest == t.digest {
					current = journal()[id]
				}
				return t.fetched(t.compareDigest(receiptPin(file, id, current), current.Files), FetchOf(current, ""))
			}
		}
		if outer := enclosing(receipts, id); outer != "" && Describes(receipts[outer].Files, receipts[outer].Digest) {
			// Some harnesses load a skill nested in another, which the outer one's hashes cover.
			files := newFileTable(receipts[outer].Files).below(strings.TrimPrefix(id, outer+"/"))
			return func(t *tree) facts.Pin {
				pin := t.compareFiles(receiptPin(file, outer, receipts[outer]), files, t.listing.Hashes())
				return t.fetched(pin, FetchOf(receipts[outer], strings.TrimPrefix(id, outer+"/")))
			}
		}
		return nil
	}
}

func receiptPin(file, id string, receipt lock.Receipt) facts.Pin {
	return facts.Pin{
		Source: SourceReceipt, File: file, ID: id, Digest: receipt.Digest,
		At: receipt.Installed, Origin: origin(receipt.Source, receipt.Commit),
	}
}

func origin(source, revision string) string {
	if revision == "" {
		return source
	}
	return source + "#" + revision
}

// enclosing finds the entry whose folder holds id.
func enclosing[Entry any](entries map[string]Entry, id string) string {
	for outer := path.Dir(id); outer != "."; outer = path.Dir(outer) {
		if _, ok := entries[outer]; ok {
			return outer
		}
	}
	return ""
}

// FetchOf is what a receipt says of the origin of its skill, or of one at a path inside that.
func FetchOf(receipt lock.Receipt, inside string) Fetch {
	if p := receipt.Published; p != nil {
		return Fetch{URL: "https://" + p.Source, Commit: p.Commit, Path: path.Join(p.Path, inside), PublishedOn: p.On}
	}
	if receipt.Commit == "" {
		return Fetch{}
	}
	return Fetch{URL: receipt.Source, Ref: receipt.Ref, Commit: receipt.Commit, Path: path.Join(receipt.Path, inside), PublishedOn: receipt.PublishedOn}
}
