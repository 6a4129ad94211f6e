// Package decisionlog keeps a hash-chained, rotated record of decisions.
//
// Each line is a JSON object in the shape of an OPA decision log event, and ends with its link:
//
//	{..., "custom":{"schema":"skillvisa.log/v1","seq":2,"oldest":1,"previous":"sha256:…","hash":"sha256:…"}}
//
// hash is the SHA-256 of the line's bytes before `,"hash":`, and previous is the hash of the entry
// before it. The chain has no key: it shows damage and careless edits by itself, and a rewritten or
// cut log only when compared with a head that was kept elsewhere.
package decisionlog

import (
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/base/redact"
	"github.com/skillvisa/skillvisa/policy/decision"
)

// Schema names this version of the entry.
const Schema = "skillvisa.log/v1"

// Entry is one decision. Its top-level keys are those of OPA's decision log.
type Entry struct {
	DecisionID string    `json:"decision_id"`
	Timestamp  time.Time `json:"timestamp"`
	Labels     Labels    `json:"labels"`
	Path       string    `json:"path"`
	// Type lets collectors that filter OPA's console output recognise the line.
	Type        string `json:"type"`
	RequestedBy string `json:"requested_by"`
	Input       Input  `json:"input"`
	Result      Result `json:"result"`
	// Erased holds JSON pointers to the parts of policy's input that could hold a secret.
	Erased []string `json:"erased,omitempty"`
	// Link stays last, so that an append finds it at the end of the file.
	Link Link `json:"custom"`
}

// Labels say where a decision was made.
type Labels struct {
	App     string `json:"app"`
	Host    string `json:"id"`
	Version string `json:"version"`
	// Event is the entrance, such as check, hook, install, approve or run.
	Event string `json:"event"`
	// Bundle is the revision of the pulled bundle in force. OPA's labels are strings.
	Bundle int64 `json:"bundle,omitempty,string"`
}

// Input is the part of policy's input that identifies the subject and the request.
type Input struct {
	Skill *Skill `json:"skill,omitempty"`
	// Candidates holds every folder that could have loaded, if there were several. Skill is the worst.
	Candidates []Skill  `json:"candidates,omitempty"`
	Command    *Command `json:"command,omitempty"`
	Request    Request  `json:"request"`
}

// Skill identifies the bytes that were judged.
type Skill struct {
	ID            string `json:"id"`
	Path          string `json:"path"`
	Tier          string `json:"tier"`
	Digest        string `json:"digest"`
	ContentDigest string `json:"content_digest"`
	// Origin is left out if nothing says where the skill came from, and Plugin if it is in none.
	Origin *facts.OriginRecord `json:"origin,omitempty"`
	Plugin string              `json:"plugin,omitempty"`
	// Waivers is set for candidates, whose findings are not logged.
	Waivers []decision.Waiver `json:"waivers,omitempty"`
}

// Command identifies a repository's command, without its arguments.
type Command struct {
	Capability string `json:"capability"`
	Component  string `json:"component"`
	Executable string `json:"executable"`
}

// Request is what was about to be done. Access and Sandbox are set for a launch.
type Request struct {
	Action  string            `json:"action"`
	Harness string            `json:"harness"`
	Access  *facts.Access     `json:"access,omitempty"`
	Sandbox *decision.Sandbox `json:"sandbox,omitempty"`
	// Project is left out for a decision outside any.
	Project decision.Project `json:"project,omitzero"`
	// Session is set by a hook, and Change if its agent was about to use or configure skillvisa. It has no arguments.
	Session string          `json:"session,omitempty"`
	Change  decision.Change `json:"change,omitzero"`
}

// Result is the decision.
type Result struct {
	decision.Decision
	// Omitted counts the findings left out to keep the line short.
	Omitted int `json:"omitted,omitempty"`
	// Note is the reason given for an approval, or why no decision could be made.
	Note string `json:"note,omitempty"`
}

// Limits keep a line within what log collectors accept.
const (
	maxFindings = 100
	maxText     = 1000
)

// NewEntry describes a decision made now by this user on this machine.
func NewEntry(event, version string, input decision.Input, answer decision.Decision, note string) Entry {
	host, _ := os.Hostname()
	entry := Entry{
		DecisionID:  uuid.NewString(),
		Timestamp:   time.Now().UTC(),
		Labels:      Labels{App: "skillvisa", Host: host, Version: version, Event: event},
		Path:        "skillvisa/decision",
		Type:        "openpolicyagent.org/decision_logs",
		RequestedBy: UserName(),
		Input:       Input{Request: Request{Action: input.Request.Action, Harness: input.Request.Harness}},
		Result:      Result{Decision: answer, Note: logged(note, nil)},
	}
	entry.Input.Request.Project = input.Request.Project
	if input.Request.Sandbox.Level != "" {
		entry.Input.Request.Access, entry.Input.Request.Sandbox = &input.Request.Access, &input.Request.Sandbox
	}
	entry.Input.Request.Session = logged(input.Request.Session, nil)
	entry.Input.Request.Change = decision.Change{Command: input.Request.Change.Command, Path: input.Request.Change.Path}
	var arguments []string
	if skill := input.Skill; skill != nil {
		entry.Input.Skill = new(identify(skill))
		entry.Erased = []string{"/input/skill/manifest", "/input/skill/observed"}
	}
	if command := input.Command; command != nil {
		entry.Input.Command = &Command{Capability: command.Capability, Component: command.Component, Executable: command.Executable}
		entry.Erased, arguments = []string{"/input/command/arguments"}, command.Arguments
	}
	entry.Result.Findings = loggedFindings(answer.Findings, arguments)
	entry.Result.Omitted = len(answer.Findings) - len(entry.Result.Findings)
	return entry
}

// AddCandidates names the folders of which any could have loaded, and the waivers that they relied on.
func (e *Entry) AddCandidates(candidates []decision.Result) {
	for _, candidate := range candidates {
		skill := identify(candidate.Skill)
		for _, finding := range candidate.Decision.Findings {
			if finding.Waiver != nil && !slices.Contains(skill.Waivers, *finding.Waiver) {
				skill.Waivers = append(skill.Waivers, *finding.Waiver)
			}
		}
		e.Input.Candidates = append(e.Input.Candidates, skill)
	}
}

func identify(skill *facts.Skill) Skill {
	named := Skill{ID: logged(skill.ID, nil), Path: skill.Path, Tier: skill.Tier, Digest: skill.Digest, ContentDigest: skill.ContentDigest, Plugin: skill.Plugin.ID}
	if skill.Origin.Source != "" {
		named.Origin = &skill.Origin.OriginRecord
	}
	return named
}

// loggedFindings keeps the first finding of every rule and waiver, however many there are.
func loggedFindings(findings []decision.Finding, arguments []string) []decision.Finding {
	kept := []decision.Finding{}
	for _, finding := range findings {
		alike := func(f decision.Finding) bool {
			return f.Rule == finding.Rule && f.Level == finding.Level && f.Waived == finding.Waived
		}
		if len(kept) < maxFindings || !slices.ContainsFunc(kept, alike) {
			finding.Message, finding.Remedy = logged(finding.Message, arguments), logged(finding.Remedy, arguments)
			kept = append(kept, finding)
		}
	}
	return kept
}

// logged blanks more than the facts do, as the log is shipped elsewhere: every URL's user and query, and
// a command's arguments. Short arguments are words such as "test", which a message needs.
func logged(text string, arguments []string) string {
	const shortestSecret = 8
	for _, argument := range arguments {
		if len(argument) >= shortestSecret {
			text = strings.ReplaceAll(text, argument, redact.Mask)
		}
	}
	text = redact.URLs(redact.Text(text))
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + "…"
	}
	return text
}

// UserName is the login name of this process's user.
func UserName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}
