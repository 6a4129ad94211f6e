package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/jsonutil"
	"github.com/skillvisa/skillvisa/internal/collect/pins"
	"github.com/skillvisa/skillvisa/lock"
	"github.com/skillvisa/skillvisa/policy"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// QueueSchema names this version of the JSON form of a Queue.
const QueueSchema = "skillvisa.review/v1"

// Queue is all that awaits review.
type Queue struct {
	Schema string  `json:"schema"`
	Items  []*Item `json:"items"`
	// Lines is the backlog, as far as the bytes are at hand.
	Lines int `json:"lines"`
}

// Item is one thing to read and decide on: a plugin, the skills of one source, or a skill that belongs to neither.
type Item struct {
	Name     string     `json:"name"`
	Lines    int        `json:"lines"`
	Hosts    []string   `json:"hosts"`
	Asked    []Asked    `json:"asked"`
	Unseen   bool       `json:"unseen"`
	Subjects []*Waiting `json:"subjects"`
}

// Waiting is a skill or plugin of which an approval would settle some finding.
type Waiting struct {
	*Candidate `json:"-"`
	ID         string             `json:"id"`
	Digest     string             `json:"digest"`
	Origin     facts.OriginRecord `json:"origin"`
	Verdict    string             `json:"verdict"`
	// Findings include those of a plugin's skills.
	Findings []decision.Finding `json:"findings"`
	// Diff is nil until the queue has been read.
	Diff *Diff `json:"diff"`
}

func isApproval(pin facts.Pin) bool { return pin.Source == pins.SourceApproval }

// NewQueue asks policy which candidates an approval would help. Those with the bytes of a settled approval are left out.
func NewQueue(ctx context.Context, gate *policy.Gate, candidates []*Candidate, settled []lock.Approval) (*Queue, error) {
	q, items, known := &Queue{Schema: QueueSchema}, map[[2]string]*Item{}, map[[2]string]*Item{}
	// A saved audit only adds its hosts to bytes that are at hand.
	unseenLast := slices.SortedStableFunc(slices.Values(candidates), func(a, b *Candidate) int { return count(a.Unseen) - count(b.Unseen) })
	for _, c := range unseenLast {
		if slices.ContainsFunc(settled, func(a lock.Approval) bool { return pins.Covers(&a, c.Skill) }) {
			continue
		}
		if item := known[[2]string{c.Skill.ID, c.Skill.Digest}]; item != nil {
			item.add(c)
			continue
		}
		all, err := waitingIn(ctx, gate, c)
		if err != nil {
			return nil, err
		}
		for _, w := range all {
			name, key := w.item()
			if items[key] == nil {
				items[key] = &Item{Name: name, Unseen: c.Unseen}
				q.Items = append(q.Items, items[key])
			}
			known[[2]string{w.ID, w.Digest}], items[key].Subjects = items[key], append(items[key].Subjects, w)
			items[key].add(c)
		}
	}
	return q, nil
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (item *Item) add(c *Candidate) {
	item.Hosts = slices.Compact(slices.Sorted(slices.Values(append(item.Hosts, c.Hosts...))))
	item.Asked = append(item.Asked, c.Asked...)
}

// item does not go by a claimed origin, with which a skill could be approved along with another's.
func (w *Waiting) item() (name string, key [2]string) {
	source := w.Origin.Source
	if w.Skill.IsPlugin() || w.Skill.IsSettings() || w.Unseen || source == "" || w.Origin.Assurance == facts.AssuranceClaimed {
		return w.ID, [2]string{w.ID, w.Digest}
	}
	return source, [2]string{source, w.From}
}

// waitingIn gives the candidate if it waits, and else those of its members that do.
func waitingIn(ctx context.Context, gate *policy.Gate, c *Candidate) (all []*Waiting, err error) {
	w, helps, err := judge(ctx, gate, c)
	if err != nil || slices.ContainsFunc(w.Findings, isRevocation) {
		return nil, err
	}
	approved := slices.ContainsFunc(c.Skill.Pins, func(pin facts.Pin) bool { return isApproval(pin) && pin.Status == pins.Match })
	// The sender's policy may be stricter than the reviewer's.
	helps = helps || c.Asked != nil && !approved
	for _, member := range c.Members {
		inner, helpsMember, err := judge(ctx, gate, &Candidate{Skill: member, From: c.From, repository: c.repository})
		if err != nil {
			return nil, err
		}
		if helpsMember && c.From == "" && !slices.ContainsFunc(inner.Findings, isRevocation) {
			all = append(all, inner)
		}
		for _, finding := range inner.Findings {
			if finding.Rule != "provenance.plugin" && !slices.ContainsFunc(w.Findings, func(own decision.Finding) bool { return own.Rule == finding.Rule && own.File == "" }) {
				finding.Message += " (in " + member.ID + ")"
				w.Findings = append(w.Findings, finding)
			}
		}
	}
	if helps || len(all) > 0 && !approved {
		return []*Waiting{w}, nil
	}
	return all, nil
}

// Nothing lifts a revocation, so there is no use in reading what has one.
func isRevocation(finding decision.Finding) bool { return finding.Rule == "provenance.revoked" }

// judge decides on a load, and on the same load after an approval.
func judge(ctx context.Context, gate *policy.Gate, c *Candidate) (w *Waiting, helps bool, err error) {
	open := func(skill *facts.Skill) ([]decision.Finding, string, error) {
		answer, err := gate.Decide(ctx, decision.Input{Skill: skill, Request: decision.Request{Action: decision.ActionLoad}})
		return slices.DeleteFunc(slices.Clone(answer.Findings), func(f decision.Finding) bool { return f.Waived }), answer.Verdict(), err
	}
	skill := c.Shown()
	w = &Waiting{Candidate: c, ID: skill.ID, Digest: skill.Digest, Origin: skill.Origin.OriginRecord}
	if w.Findings, w.Verdict, err = open(skill); err != nil || len(w.Findings) == 0 || Unread(skill) != nil {
		return w, false, err
	}
	skill.Pins = slices.Clone(skill.Pins)
	new(Reviewer).Assume(skill, skill.ID)
	after, _, err := open(skill)
	return w, slices.ContainsFunc(w.Findings, func(before decision.Finding) bool {
		return !slices.ContainsFunc(after, func(f decision.Finding) bool { return f.Rule == before.Rule && f.Level == before.Level })
	}), err
}

// Read compares each subject with its last approved version. It puts first what most hosts wait for, and then the smallest change.
func (q *Queue) Read(ctx context.Context, in *Intake, approvals []lock.Approval, store Store) (err error) {
	for _, item := range q.Items {
		for _, w := range item.Subjects {
			if w.Diff, err = in.Compare(ctx, w.Candidate, approvals, store); err != nil {
				return err
			}
			w.Findings, item.Lines = append([]decision.Finding{}, w.Findings...), item.Lines+w.Diff.Lines
		}
		jsonutil.Fill(item)
		q.Lines += item.Lines
	}
	slices.SortStableFunc(q.Items, func(a, b *Item) int {
		return cmp.Or(max(len(b.Hosts), 1)-max(len(a.Hosts), 1), count(a.Unseen)-count(b.Unseen), a.Lines-b.Lines, cmp.Compare(a.Name, b.Name))
	})
	return nil
}

// ToApprove lists the item's subjects as they were shown.
func (item *Item) ToApprove() (subjects []Subject) {
	for _, w := range item.Subjects {
		subjects = append(subjects, Subject{Skill: w.Skill, ID: w.ID, Unseen: w.Unseen})
	}
	return subjects
}
