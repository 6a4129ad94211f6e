package mcpserver

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAToolThatFailsGivesAnInertErrorAndTheServerGoesOn(t *testing.T) {
	type reply struct{ Text string }
	s := &Server{mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)}
	AddTool(s, "panics", "", func(context.Context, struct{}) (reply, error) { panic("broken") })
	AddTool(s, "fails", "", func(context.Context, struct{}) (reply, error) { return reply{}, errors.New("red\x1b[31m") })
	AddTool(s, "works", "", func(context.Context, struct{}) (reply, error) { return reply{"fine"}, nil })
	serverSide, clientSide := mcp.NewInMemoryTransports()
	if _, err := s.sdk.Connect(t.Context(), serverSide, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientSide, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, c := range []struct{ tool, want string }{{"panics", "internal error: broken"}, {"fails", `red\x1b[31m`}, {"works", "fine"}} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, c.want) || result.IsError == (c.tool == "works") {
			t.Errorf("%s: got %q, error %v", c.tool, text, result.IsError)
		}
	}
}
