package decisionlog

import "fmt"

// Verification is the state of the chain.
type Verification struct {
	Dir     string `json:"dir"`
	Intact  bool   `json:"intact"`
	Entries int    `json:"entries"`
	// First is the number of the oldest entry present.
	First    uint64    `json:"first"`
	Head     Head      `json:"head"`
	Problems []Problem `json:"problems"`
}

// Problem is a break in the chain. File is empty if it concerns the log as a whole.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Verify checks every link, and that the log still holds kept, an earlier head, unless that is zero.
func (l Log) Verify(kept Head) (Verification, error) { return l.VerifyEach(kept, func(*Entry) {}) }

// VerifyEach is Verify that also visits each entry, whole or not.
func (l Log) VerifyEach(kept Head, visit func(*Entry)) (Verification, error) {
	v := verifier{kept: kept, visit: visit, Verification: Verification{Dir: l.Dir, Problems: []Problem{}}}
	if err := l.Read(v.check); err != nil {
		return Verification{}, err
	}
	if v.First > v.last.Oldest {
		v.complain(Line{}, "%s removed from the start of the log, and not by rotation", entriesWere(v.last.Oldest, v.First-1))
	}
	switch {
	case kept.Seq == 0 || v.keptSeen:
	case kept.Seq > v.last.Seq:
		v.complain(Line{}, "the log was cut: it ends at entry %d, and the kept head is entry %d", v.last.Seq, kept.Seq)
	case kept.Seq < v.First:
		v.complain(Line{}, "the kept head, entry %d, cannot be confirmed: the log now starts at entry %d; keep heads more often, or raise log.keep", kept.Seq, v.First)
	default:
		v.complain(Line{}, "the log was rewritten: it holds no entry %d with the hash of the kept head", kept.Seq)
	}
	v.Head, v.Intact = Head{v.last.Seq, v.last.Hash}, len(v.Problems) == 0
	return v.Verification, nil
}

type verifier struct {
	Verification
	// last is the link with the highest number so far, so that one misplaced line does not make every later line a problem.
	last     Link
	kept     Head
	keptSeen bool
	visit    func(*Entry)
}

func (v *verifier) check(line Line) error {
	if line.Entry == nil {
		v.complain(line, "this line is not a log entry")
		return nil
	}
	link := line.Entry.Link
	v.Entries++
	v.visit(line.Entry)
	switch {
	case link.Schema != Schema:
		v.complain(line, "entry %d has the schema %q; this version of skillvisa verifies %s", link.Seq, link.Schema, Schema)
	case !intact(line.Text, link.Hash):
		v.complain(line, "entry %d was edited: it does not match its hash", link.Seq)
	}
	switch {
	case v.First == 0:
		v.First = link.Seq
		v.keptSeen = v.kept == Head{link.Seq - 1, link.Previous}
	case link.Seq <= v.last.Seq:
		v.complain(line, "entry %d is out of order or repeated: it comes after entry %d", link.Seq, v.last.Seq)
		return nil
	case link.Seq > v.last.Seq+1:
		v.complain(line, "%s removed or moved from before this line", entriesWere(v.last.Seq+1, link.Seq-1))
	case link.Previous != v.last.Hash:
		v.complain(line, "entry %d does not follow from entry %d: one of them was replaced", link.Seq, v.last.Seq)
	}
	v.keptSeen = v.keptSeen || v.kept == Head{link.Seq, link.Hash}
	v.last = link
	return nil
}

func (v *verifier) complain(line Line, format string, args ...any) {
	v.Problems = append(v.Problems, Problem{File: line.File, Line: line.Number, Message: fmt.Sprintf(format, args...)})
}

func entriesWere(first, last uint64) string {
	if first == last {
		return fmt.Sprintf("entry %d was", first)
	}
	return fmt.Sprintf("entries %d to %d were", first, last)
}
