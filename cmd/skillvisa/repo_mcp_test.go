package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestRepoToolsOverMCP(t *testing.T) {
	project := filepath.Join(servedMachine(t), "app")
	testkit.Write(t, project, map[string]string{
		"package.json": `{"scripts": {"test": "jest", "lint": "eslint \u202e", "build": "tsc"}}`,
		"Makefile":     "build:\n\tcc main.c\n",
	})
	if output, err := exec.Command("skillvisa", "-C", project, "repo", "init").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	transport := &mcp.CommandTransport{Command: exec.Command("skillvisa", "-C", project, "serve", "--mcp")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	ask := func(tool, capability, want, unwanted string) {
		t.Helper()
		arguments := json.RawMessage(`{"capability": "` + capability + `"}`)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) || strings.Contains(text, unwanted) {
			t.Errorf("%s %s: got %s", tool, capability, text)
		}
	}
	ask("repo_resolve", "test.all", `"arguments":["run","test"]`, "denied")
	ask("repo_resolve", "build", `"status":"ambiguous"`, "executable")
	ask("repo_resolve", "deploy", "not a capability", "status")
	ask("repo_explain", "build", "make build", "executable")
	ask("repo_explain", "lint", "package.json:1  scripts.lint  eslint", "\u202e")

	testkit.Write(t, project, map[string]string{"package.json": `{"scripts": {"test": "other"}}`})
	ask("repo_resolve", "test.all", "by command.drift", "executable")
	ask("repo_explain", "test.all", "scripts.test changed", "executable")
}
