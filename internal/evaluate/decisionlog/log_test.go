package decisionlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/policy/decision"
)

func entryFor(id string) Entry {
	input := decision.Input{Skill: &facts.Skill{ID: id, Tier: "user", Digest: hashOf([]byte(id))}, Request: decision.Request{Action: "load"}}
	return NewEntry("check", "1.0.0", input, decision.Decision{Allow: true}, "")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fill(t testing.TB, log Log, n int) Log {
	t.Helper()
	if log.Dir == "" {
		log.Dir = filepath.Join(t.TempDir(), "state")
	}
	for i := range n {
		must(t, log.Append(entryFor(fmt.Sprint("skill-", i+1))))
	}
	return log
}

func verify(t testing.TB, log Log, kept Head) (Verification, string) {
	t.Helper()
	verification, err := log.Verify(kept)
	must(t, err)
	var problems []string
	for _, problem := range verification.Problems {
		problems = append(problems, fmt.Sprintf("%d: %s", problem.Line, problem.Message))
	}
	return verification, strings.Join(problems, "\n")
}

func wantSound(t testing.TB, log Log, entries int) Verification {
	t.Helper()
	verification, problems := verify(t, log, Head{})
	if problems != "" || verification.Entries != entries {
		t.Fatalf("%d entries, want %d; problems: %s", verification.Entries, entries, problems)
	}
	return verification
}

func content(t testing.TB, log Log) []byte {
	t.Helper()
	text, err := os.ReadFile(log.active())
	must(t, err)
	return text
}

func replaceContent(t testing.TB, log Log, text []byte) {
	t.Helper()
	must(t, os.WriteFile(log.active(), text, 0o600))
}

func TestVerifyNamesEachKindOfTampering(t *testing.T) {
	edit := func(n int) func([]string) []string {
		return func(l []string) []string {
			l[n] = strings.Replace(l[n], `"allow":true`, `"allow":false`, 1)
			return l
		}
	}
	for name, c := range map[string]struct {
		tamper func([]string) []string
		want   string
	}{
		"untouched":     {func(l []string) []string { return l }, ""},
		"edited":        {edit(2), "3: entry 3 was edited: it does not match its hash"},
		"last edited":   {edit(4), "5: entry 5 was edited: it does not match its hash"},
		"removed":       {func(l []string) []string { return slices.Delete(l, 1, 3) }, "2: entries 2 to 3 were removed or moved from before this line"},
		"first removed": {func(l []string) []string { return l[1:] }, "0: entry 1 was removed from the start of the log, and not by rotation"},
		"repeated":      {func(l []string) []string { return slices.Insert(l, 2, l[1]) }, "3: entry 2 is out of order or repeated: it comes after entry 2"},
		"inserted":      {func(l []string) []string { return slices.Insert(l, 2, "{}\n") }, "3: this line is not a log entry"},
		"swapped": {
			func(l []string) []string { l[1], l[2] = l[2], l[1]; return l },
			"2: entry 2 was removed or moved from before this line\n3: entry 2 is out of order or repeated: it comes after entry 3",
		},
		"edited and hashed again": {func(l []string) []string {
			var entry Entry
			_ = json.Unmarshal([]byte(l[2]), &entry)
			entry.Result.Allow, entry.Link.Hash = false, ""
			line, _ := seal(&entry)
			l[2] = string(line)
			return l
		}, "4: entry 4 does not follow from entry 3: one of them was replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			log := fill(t, Log{}, 5)
			replaceContent(t, log, []byte(strings.Join(c.tamper(strings.SplitAfter(string(content(t, log)), "\n")), "")))
			if _, got := verify(t, log, Head{}); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAnyChangedByteIsFound(t *testing.T) {
	log := fill(t, Log{}, 3)
	head, original := wantSound(t, log, 3).Head, content(t, log)
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		changed, at := bytes.Clone(original), random.IntN(len(original)-1)
		changed[at] ^= 1 << random.IntN(8)
		replaceContent(t, log, changed)
		if _, problems := verify(t, log, head); problems == "" {
			t.Fatalf("byte %d changed from %q to %q unnoticed", at, original[at], changed[at])
		}
	}
}

func TestKeptHeadShowsACutOrRewrittenLog(t *testing.T) {
	log := fill(t, Log{}, 3)
	short := content(t, log)
	head, err := ParseHead(wantSound(t, fill(t, log, 2), 5).Head.String() + "\r\n")
	must(t, err)
	if _, problems := verify(t, fill(t, log, 1), head); problems != "" {
		t.Errorf("a log that only grew: %s", problems)
	}
	replaceContent(t, log, short)
	if _, problems := verify(t, log, head); !strings.Contains(problems, "was cut: it ends at entry 3") {
		t.Errorf("a cut log: %s", problems)
	}
	if _, problems := verify(t, fill(t, log, 4), head); !strings.Contains(problems, "was rewritten") {
		t.Errorf("a cut log that grew again: %s", problems)
	}
	for _, text := range []string{"", "5", head.Hash, "0:" + head.Hash, "5:sha256:abcd"} {
		if _, err := ParseHead(text); err == nil {
			t.Errorf("ParseHead(%q) succeeded", text)
		}
	}
}

func TestRotationKeepsTheChain(t *testing.T) {
	log := fill(t, Log{MaxBytes: 1, Keep: 3}, 1)
	early := wantSound(t, log, 1).Head
	if got := wantSound(t, fill(t, log, 9), 4); got.First != 7 || got.Head.Seq != 10 {
		t.Errorf("holds entries %d to %d, want 7 to 10", got.First, got.Head.Seq)
	}
	if _, problems := verify(t, log, early); !strings.Contains(problems, "cannot be confirmed") {
		t.Errorf("a head that rotation dropped: %s", problems)
	}

	// A writer killed between the rename and its write leaves no active file.
	must(t, os.Rename(log.active(), filepath.Join(log.Dir, "decisions-000000000010.jsonl")))
	wantSound(t, fill(t, log, 1), 5)

	must(t, os.Remove(filepath.Join(log.Dir, "decisions-000000000007.jsonl")))
	if _, problems := verify(t, log, Head{}); !strings.Contains(problems, "entry 7 was removed from the start") {
		t.Errorf("the oldest file deleted by hand: %s", problems)
	}
}

func TestWriteCutAtAnyByteIsRepaired(t *testing.T) {
	log := fill(t, Log{}, 2)
	whole := content(t, log)
	for cut := range whole {
		replaceContent(t, log, whole[:cut])
		finished := bytes.Count(whole[:cut+1], []byte("\n"))
		wantSound(t, log, finished)
		wantSound(t, fill(t, log, 1), finished+1)
	}
	replaceContent(t, log, append(whole, 0, 0, 0))
	wantSound(t, fill(t, log, 1), 3)
	if !bytes.Contains(content(t, log), []byte(`"discarded":3`)) {
		t.Error("the repair left no trace")
	}
}

func TestDamageStaysVisibleAndLoggingGoesOn(t *testing.T) {
	log := fill(t, Log{}, 2)
	replaceContent(t, log, append(content(t, log), strings.Repeat("noise ", 1000)...))
	verification, problems := verify(t, fill(t, log, 1), Head{})
	if problems != "3: this line is not a log entry" || verification.Head.Seq != 3 {
		t.Errorf("head %d, problems: %s", verification.Head.Seq, problems)
	}
}

func TestCopySavedOnWindowsVerifies(t *testing.T) {
	text := "\ufeff" + strings.ReplaceAll(string(content(t, fill(t, Log{}, 3))), "\n", "\r\n")
	wantSound(t, Log{Dir: testkit.Tree(t, map[string]string{activeName: text})}, 3)
}

func TestLinkInPlaceOfTheLogIsRefused(t *testing.T) {
	dir := testkit.Tree(t, map[string]string{"other": "kept"})
	testkit.Link(t, dir, activeName, "other")
	err := Log{Dir: dir}.Append(entryFor("a"))
	if other, _ := os.ReadFile(filepath.Join(dir, "other")); err == nil || !strings.Contains(err.Error(), "not a regular file") || string(other) != "kept" {
		t.Errorf("error %v; the link's target holds %q", err, other)
	}
}

func TestVersion1StillVerifies(t *testing.T) {
	wantSound(t, Log{Dir: "testdata/v1"}, 3)
}

func FuzzAppendAfterAnyContent(f *testing.F) {
	f.Add(content(f, fill(f, Log{}, 2)))
	f.Add([]byte(`{"decision_id":"`))
	f.Fuzz(func(t *testing.T, text []byte) {
		log := Log{Dir: t.TempDir()}
		replaceContent(t, log, text)
		verify(t, fill(t, log, 1), Head{})
		lines := bytes.Split(content(t, log), []byte("\n"))
		last := lines[len(lines)-2]
		if link, _ := linkAtEnd(last); !intact(last, link.Hash) {
			t.Errorf("the new entry is not a whole line: %s", last)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	log := fill(b, Log{}, 10_000)
	for b.Loop() {
		must(b, log.Append(entryFor("pdf")))
	}
}

func TestEntriesOfOneAppendAreChained(t *testing.T) {
	log := fill(t, Log{}, 1)
	must(t, log.Append(entryFor("a"), entryFor("b"), entryFor("c")))
	fill(t, log, 1)
	last, err := log.findEnd()
	must(t, err)
	if _, problems := verify(t, log, Head{}); problems != "" || last.link.Seq != 5 {
		t.Errorf("the chain ends at %d, with problems %q", last.link.Seq, problems)
	}
}
