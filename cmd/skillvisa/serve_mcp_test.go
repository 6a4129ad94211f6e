package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestServeMCPOverStandardStreams(t *testing.T) {
	top := servedMachine(t)
	transport := &mcp.CommandTransport{Command: exec.Command("skillvisa", "-C", filepath.Join(top, "app"), "serve", "--mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Fatalf("got %+v, %v", tool, err)
		}
		if !strings.HasPrefix(tool.Name, "repo_") {
			names = append(names, tool.Name)
		}
	}
	if !slices.Equal(names, []string{"check_skill", "explain", "list_skills", "resolve_skill", "status"}) {
		t.Errorf("got the tools %v", names)
	}

	expect := func(tool, arguments string, fails bool, wants ...string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		missing := slices.ContainsFunc(wants, func(want string) bool { return !strings.Contains(text, want) })
		if result.IsError != fails || missing || strings.Contains(text, "UNSEEN") || !fails && result.StructuredContent == nil {
			t.Errorf("%s %s: got %s", tool, arguments, text)
		}
	}
	expect("status", `{}`, false, `"healthy":true`, `"profile":"baseline"`)
	expect("list_skills", `{}`, false, `"id":"kit/tool"`, `"skills":3`, `"denied":1`)
	expect("list_skills", `{"harness":"claude","limit":1}`, false, `"id":"one"`, `"more":1`)
	expect("list_skills", `{"verdict":"deny"}`, false, `"id":"two"`, `"more":0`)
	expect("list_skills", `{"offset":9}`, false, `"skills":[]`)
	expect("list_skills", `{"harness":"vim"}`, true, "not a harness")
	expect("resolve_skill", `{"skill":"two","harness":"claude"}`, false, `"tier":"project"`)
	expect("resolve_skill", `{"skill":"two","harness":"codex"}`, true, "no skill found")
	expect("check_skill", `{"skill":"one"}`, false, `"allow":true`)
	expect("check_skill", `{"skill":"two"}`, false, `"allow":false`, "not this one")
	expect("check_skill", `{"skill":"./drafts/idea"}`, false, `"allow":false`, "provenance.unreviewed")
	expect("check_skill", `{}`, true, "skill")
	expect("explain", `{"subject":"provenance.shadowing"}`, false, `"remedy"`, `"controls"`)
	expect("explain", `{"subject":"two"}`, false, `"id":"serve.not_this"`, "1 file, in the project tier")
	expect("explain", `{"subject":"nothing"}`, true, "no skill found")

	testkit.Write(t, top, map[string]string{"app/.claude/skills/a\u202eb/SKILL.md": "", "app/.skillvisa/policies/not.rego": ruleDenying("one")})
	expect("check_skill", `{"skill":"one"}`, false, `"allow":false`)
	expect("list_skills", `{}`, false, `"id":"a\\u202eb"`)

	testkit.Write(t, top, map[string]string{"app/.skillvisa/policies/not.rego": "package {"})
	expect("check_skill", `{"skill":"two"}`, true, "not.rego")
	expect("status", `{}`, false, `"healthy":false`, "not.rego")
	if err := session.Close(); err != nil {
		t.Errorf("the server did not end cleanly: %v", err)
	}
}
