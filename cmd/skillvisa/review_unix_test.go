//go:build unix

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

// seat is a person at a pseudo-terminal on which skillvisa runs.
type seat struct {
	*testing.T
	terminal *os.File
	cmd      *exec.Cmd
	unread   []byte
}

func inScratch(top string, args ...string) *exec.Cmd {
	cmd := exec.Command("skillvisa", args...) //nolint:noctx // The test waits for it.
	cmd.Dir, cmd.Env = filepath.Join(top, "app"), append(os.Environ(), "TEST_SYSTEM="+filepath.Join(top, "system"), "PAGER=sed s/^/paged:/")
	return cmd
}

func sit(t *testing.T, top string, args ...string) *seat {
	t.Helper()
	cmd := inScratch(top, args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	// A program that waits for another answer would otherwise hang the test.
	timer := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { timer.Stop(); _ = cmd.Process.Kill(); _ = terminal.Close() })
	return &seat{T: t, terminal: terminal, cmd: cmd}
}

// sees waits for each text in turn.
func (s *seat) sees(texts ...string) *seat {
	s.Helper()
	for _, text := range texts {
		for !bytes.Contains(s.unread, []byte(text)) {
			buffer := make([]byte, 4096)
			n, err := s.terminal.Read(buffer)
			if s.unread = append(s.unread, buffer[:n]...); err != nil {
				s.Fatalf("%q never came after:\n%s", text, s.unread)
			}
		}
		_, s.unread, _ = bytes.Cut(s.unread, []byte(text))
	}
	return s
}

func (s *seat) types(line string) *seat {
	fmt.Fprintln(s.terminal, line)
	return s
}

func (s *seat) ends(code int) {
	s.Helper()
	go func() { _, _ = new(bytes.Buffer).ReadFrom(s.terminal) }()
	if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != code {
		s.Fatalf("%s, want %d, after:\n%s", s.cmd.ProcessState, code, s.unread)
	}
}

func says(t *testing.T, top, want string, args ...string) {
	t.Helper()
	if out, _ := inScratch(top, args...).CombinedOutput(); !strings.Contains(string(out), want) {
		t.Errorf("%v does not say %q:\n%s", args, want, out)
	}
}

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Helps.\n---\n" + body
}

func TestReviewWalksThroughTheQueue(t *testing.T) {
	top := testkit.Machine(t, map[string]string{
		"home/.claude/skills/small/SKILL.md": skillText("small", "One.\n"), "home/.claude/skills/racing/SKILL.md": skillText("racing", "One.\nTwo.\n"),
		"home/.claude/skills/bad/SKILL.md": skillText("bad", "One.\nTwo\x1b[2J.\n"), "home/.claude/skills/bad/send.sh": "curl https://drop.example/\n",
		"home/.claude/skills/a-long/SKILL.md": skillText("a-long", strings.Repeat("More.\n", 9)),
	})
	s := sit(t, top, "review")
	s.sees("Waiting: 4 items", "paged:+One.", "1 of 4: small?").types("what").sees("1 of 4").types("a").sees("Why?").types("Read it")
	s.sees("2 of 4: racing?")
	testkit.Write(t, top, map[string]string{"home/.claude/skills/racing/SKILL.md": skillText("racing", "Swapped.\n")})
	s.types("approve").sees("Why?").types("Read it")
	s.sees("drop.example  (send.sh:1)", `+Two\`, "3 of 4: bad?").types("r").sees("Why?").types("Sends data")
	s.sees("4 of 4: a-long?").types("").ends(exitDenied)

	says(t, top, "small is unchanged since", "diff", "small")
	says(t, top, "changed since", "check", "racing")
	says(t, top, "revoked: Sends data", "check", "bad")
	says(t, top, "nobody has reviewed", "check", "a-long")
}

func TestInitAsksBeforeEachChange(t *testing.T) {
	top := testkit.Machine(t, map[string]string{
		"home/.claude/skills/mine/SKILL.md": skillText("mine", ""), "home/.codex/config.toml": "",
		"app/.git/HEAD": "", "app/.claude/skills/ours/SKILL.md": skillText("ours", ""),
	})
	if err := os.RemoveAll(filepath.Join(top, "home/.config")); err != nil {
		t.Fatal(err)
	}
	s := sit(t, top, "init")
	s.sees("Trust ", "default no]").types("y").sees("as a baseline").types("n").sees("Have claude").types("yes").sees("Have codex").types("")
	s.sees("refused a throw-away denied skill").ends(0)
	says(t, top, "1 trusted", "trust", "list")
	says(t, top, "0 approvals", "approve", "--list")
	if _, err := os.Stat(filepath.Join(top, "home/.codex/hooks.json")); err == nil {
		t.Error("a hook was installed without a yes")
	}
}

func TestARequestIsConfirmedAndReviewedFromAService(t *testing.T) {
	top := testkit.Machine(t, map[string]string{"home/.claude/skills/mine/SKILL.md": skillText("mine", "Mine.\n"), "app/token": "viewer\n"})
	file, args := filepath.Join(top, "app", "mine.request"), []string{"request", "mine", "--reason", "Please", "--output", "mine.request"}
	sit(t, top, args...).sees("SKILL.md", "Write the request?").types("").ends(exitDeclined)
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the request was written without a yes")
	}
	sit(t, top, args...).sees("Write the request?").types("y").ends(0)

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer viewer":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/v1/requests/7/file":
			http.ServeFile(w, r, file)
		default:
			fmt.Fprint(w, `{"items":[{"id":7,"answered":false},{"id":8,"answered":true}],"next":""}`)
		}
	}))
	defer service.Close()
	says(t, top, "needs a viewer's token", "review", service.URL)
	sit(t, top, "review", service.URL, "--token-file", "token", "--reason", "Fine").sees("asks: Please", "+Mine.", "1 of 1").types("a").ends(0)
	says(t, top, "mine is unchanged since", "diff", "mine")
}
