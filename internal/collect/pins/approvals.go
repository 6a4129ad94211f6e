package pins

import (
	"slices"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/lock"
)

type approvalIndex struct {
	byDigest, byID map[string][]*lock.Approval
}

func indexApprovals(approvals []lock.Approval) *approvalIndex {
	index := &approvalIndex{map[string][]*lock.Approval{}, map[string][]*lock.Approval{}}
	for i := range approvals {
		approval := &approvals[i]
		index.byDigest[approval.Digest] = append(index.byDigest[approval.Digest], approval)
		index.byID[approval.ID] = append(index.byID[approval.ID], approval)
		if copied, ok := approval.OfCopy(); ok {
			index.byDigest[copied.Digest] = append(index.byDigest[copied.Digest], &copied)
		}
	}
	return index
}

// records gives every approval of these bytes, or else the latest one that was given under an id of the skill.
func (x *approvalIndex) records(skill *facts.Skill, digest string) []record {
	approvals := x.byDigest[digest]
	if entry := skill.Plugin.EntryDigest; entry != "" && len(approvals) > 0 {
		last := approvals[len(approvals)-1]
		if approvals = slices.DeleteFunc(slices.Clone(approvals), func(a *lock.Approval) bool { return a.EntryDigest != entry }); len(approvals) == 0 {
			return []record{func(*tree) facts.Pin {
				pin := ApprovalPin(last)
				pin.Status, pin.Detail = Mismatch, "its marketplace's entry sets up hooks or servers that were not approved"
				return pin
			}}
		}
	}
	if len(approvals) == 0 {
		approvals = x.latest(skill)
	}
	records := make([]record, len(approvals))
	for i, approval := range approvals {
		records[i] = func(t *tree) facts.Pin { return t.compareDigest(ApprovalPin(approval), approval.Files) }
	}
	return records
}

// ApprovalPin is an approval as a fact, before it is compared with anything.
func ApprovalPin(approval *lock.Approval) facts.Pin {
	return facts.Pin{
		Source: SourceApproval, File: approval.Source, ID: approval.ID, Digest: approval.Digest, Kind: approval.Kind,
		By: approval.By, At: approval.At.UTC().Format(time.RFC3339), Reason: approval.Reason,
		Changes: lock.Compare(nil, nil), Differences: []facts.Difference{},
	}
}

func (x *approvalIndex) latest(skill *facts.Skill) []*lock.Approval {
	var latest []*lock.Approval
	consider := func(id string) {
		for _, approval := range x.byID[id] {
			if latest == nil || !approval.At.Before(latest[0].At) {
				latest = []*lock.Approval{approval}
			}
		}
	}
	for _, harness := range skill.Harnesses {
		consider(harness.ID)
	}
	consider(skill.ID)
	if latest == nil && skill.IsPlugin() {
		// A checkout goes by its name alone, or with its own catalogue's.
		for id := range x.byID {
			if name, _, _ := strings.Cut(id, "@"); name == skill.Plugin.Name && (name == id || name == skill.ID) {
				consider(id)
			}
		}
	}
	return latest
}
