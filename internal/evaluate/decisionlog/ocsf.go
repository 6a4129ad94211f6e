package decisionlog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/skillvisa/skillvisa/policy/decision"
)

const ocsfVersion = "1.5.0"

// OCSF classes. The thousands give the category.
const (
	processActivity      = 1007
	applicationLifecycle = 6002
	apiActivity          = 6003
)

type object = map[string]any

// OCSF is a line's entry as an event of the Open Cybersecurity Schema Framework, with the security_control profile.
// OCSF has no object for a skill, so all that identifies one is under unmapped. raw_data keeps the chain checkable.
func (l Line) OCSF() map[string]any {
	e := l.Entry
	action := e.Input.Request.Action
	subject, digest := e.Subject()
	event := object{
		"time":    e.Timestamp.UnixMilli(),
		"message": action + " " + subject + ": " + e.Result.Verdict(),
		"metadata": object{
			"version": ocsfVersion, "profiles": []string{"host", "security_control"},
			"uid": e.DecisionID, "sequence": e.Link.Seq, "log_name": e.Labels.Event,
			"product": object{"name": "skillvisa", "vendor_name": "skillvisa", "version": e.Labels.Version},
		},
		"device":   object{"type_id": 0, "name": e.Labels.Host},
		"actor":    e.actor(),
		"policy":   e.policy(),
		"unmapped": object{"input": e.Input, "findings": e.Result.Findings, "note": e.Result.Note},
		"raw_data": string(l.Text),
	}
	event["action_id"], event["disposition_id"], event["severity_id"] = e.outcome()

	class, activity, name := apiActivity, 99, action
	switch {
	case action == decision.ActionRun:
		class, activity, name = processActivity, 1, "Launch"
		// The entry is written before the process exists, so the decision identifies it.
		event["process"] = object{"uid": e.DecisionID, "name": subject}
	case action == decision.ActionInstall:
		class, activity, name = applicationLifecycle, 1, "Install"
	case action == "remove" || e.Labels.Event == "remove":
		class, activity, name = applicationLifecycle, 2, "Remove"
	case action == decision.ActionLoad:
		activity, name = 2, "Read"
	}
	switch class {
	case applicationLifecycle:
		event["app"] = object{"name": subject, "uid": digest}
	case apiActivity:
		event["api"], event["src_endpoint"] = object{"operation": action}, object{"name": e.Labels.Host}
		event["resources"] = []object{{"type": "skill", "name": subject, "uid": digest}}
	}
	event["category_uid"], event["class_uid"], event["type_uid"] = class/1000, class, class*100+activity
	event["activity_id"], event["activity_name"] = activity, name
	return event
}

// Subject names the skill or command that was judged.
func (e *Entry) Subject() (name, digest string) {
	if skill := e.Input.Skill; skill != nil {
		return skill.ID, skill.Digest
	} else if command := e.Input.Command; command != nil {
		return cmp.Or(command.Executable, command.Capability), ""
	}
	return "", ""
}

func (e *Entry) actor() object {
	actor := object{"user": object{"name": e.RequestedBy}}
	if harness := e.Input.Request.Harness; harness != "" {
		actor["app_name"] = harness
	}
	return actor
}

func (e *Entry) policy() object {
	policy := object{"name": "skillvisa", "uid": e.Result.PolicyDigest}
	if e.Labels.Bundle != 0 {
		policy["version"] = strconv.FormatInt(e.Labels.Bundle, 10)
	}
	return policy
}

// outcome gives OCSF's numbers for the verdict.
func (e *Entry) outcome() (action, disposition, severity int) {
	const allowed, denied, observed = 1, 2, 3
	const blocked, logged = 2, 17
	const informational, low, medium = 1, 2, 3
	switch verdict := e.Result.Verdict(); {
	case verdict == decision.Deny:
		return denied, blocked, medium
	case slices.ContainsFunc(e.Result.Findings, func(f decision.Finding) bool { return f.Deferred == "observe" }):
		return observed, logged, medium
	case verdict == decision.Warn:
		return allowed, allowed, low
	}
	return allowed, allowed, informational
}
