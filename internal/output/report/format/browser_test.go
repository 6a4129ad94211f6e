package format

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

// browser drives one tab of headless Chromium through the DevTools protocol, over pipes.
type browser struct {
	t       *testing.T
	send    *os.File
	receive *bufio.Reader
	calls   int
	session string
	loaded  bool
	// requests and complaints hold what the present page asked for, and its errors and policy violations.
	requests, complaints []string
}

func startBrowser(t *testing.T) *browser {
	program := ""
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program = path
		}
	}
	if program == "" || runtime.GOOS == "windows" {
		t.Skip("needs Chromium on the PATH, and a system that can pass it pipes")
	}
	// Chromium's helpers may outlive it for a moment, so t.TempDir could fail to remove this.
	profile, err := os.MkdirTemp("", "chromium")
	must(t, err)
	command := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir="+profile, "--remote-debugging-pipe")
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	commands, send, err := os.Pipe()
	must(t, err)
	receive, replies, err := os.Pipe()
	must(t, err)
	command.ExtraFiles = []*os.File{commands, replies}
	command.Env = append(os.Environ(), "HOME="+profile, "XDG_CONFIG_HOME="+profile, "XDG_CACHE_HOME="+profile)
	must(t, command.Start())
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		send.Close() // Chromium quits when its pipe closes.
		stuck := time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() })
		_ = command.Wait()
		stuck.Stop()
		receive.Close()
		_ = os.RemoveAll(profile)
	})
	must(t, receive.SetReadDeadline(time.Now().Add(5*time.Minute)))

	b := &browser{t: t, send: send, receive: bufio.NewReader(receive)}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.call(domain+".enable", object{})
	}
	return b
}

type devtoolsMessage struct {
	ID            int
	Method        string
	Params        json.RawMessage
	Result, Error object
}

func (b *browser) next() devtoolsMessage {
	text, err := b.receive.ReadString(0)
	must(b.t, err)
	message := decode[devtoolsMessage](b.t, text[:len(text)-1])
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, decode[struct{ Request struct{ URL string } }](b.t, string(message.Params)).Request.URL)
	case "Runtime.exceptionThrown", "Log.entryAdded":
		b.complaints = append(b.complaints, string(message.Params))
	}
	return message
}

func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	encoded, _ := json.Marshal(request)
	_, err := b.send.Write(append(encoded, 0))
	must(b.t, err)
	for {
		if reply := b.next(); reply.ID == b.calls {
			if reply.Error != nil || reply.Result["exceptionDetails"] != nil {
				b.t.Fatalf("%s %v: %v %v", method, params, reply.Error, reply.Result)
			}
			return reply.Result
		}
	}
}

func (b *browser) open(inventory *report.Inventory) {
	dir := testkit.Tree(b.t, map[string]string{"report.html": render(b.t, "html", inventory)})
	b.loaded, b.requests, b.complaints = false, nil, nil
	b.call("Page.navigate", object{"url": "file://" + filepath.Join(dir, "report.html")})
	for !b.loaded {
		b.next()
	}
}

// expect evaluates an expression, in which all(selector) lists the elements that are displayed.
func (b *browser) expect(expression, wanted string) {
	b.t.Helper()
	const prelude = `const one = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility());`
	script := "(async () => { await new Promise((done) => setTimeout(done));" + prelude + " return String(" + expression + "); })()"
	value := b.call("Runtime.evaluate", object{"expression": script, "awaitPromise": true})["result"].(object)["value"]
	want(b.t, expression, value, any(wanted))
}

func (b *browser) focus(selector string) {
	b.t.Helper()
	b.expect("(one(`"+selector+"`).focus(), document.activeElement === one(`"+selector+"`))", "true")
}

func (b *browser) press(key string) {
	event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13}[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	b.call("Input.dispatchKeyEvent", event)
	b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
}

func (b *browser) search(section, text string) {
	b.focus(section + " input")
	b.call("Input.insertText", object{"text": text})
}
