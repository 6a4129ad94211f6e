// Package chromium drives a browser for tests.
package chromium

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

// Browser drives one tab of headless Chromium through the DevTools protocol, over pipes.
type Browser struct {
	t       *testing.T
	send    *os.File
	receive *bufio.Reader
	calls   int
	session string
	loaded  bool
	// Requests and Complaints hold what the present page asked for, and its errors and policy violations.
	Requests, Complaints []string
}

// Start skips the test if there is no Chromium.
func Start(t *testing.T) *Browser {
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

	b := &Browser{t: t, send: send, receive: bufio.NewReader(receive)}
	target := b.Call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.Call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Page", "Network", "Runtime", "Log"} {
		b.Call(domain+".enable", object{})
	}
	return b
}

type devtoolsMessage struct {
	ID            int
	Method        string
	Params        json.RawMessage
	Result, Error object
}

func (b *Browser) next() devtoolsMessage {
	text, err := b.receive.ReadString(0)
	must(b.t, err)
	message := decode[devtoolsMessage](b.t, text[:len(text)-1])
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.Requests = append(b.Requests, decode[struct{ Request struct{ URL string } }](b.t, string(message.Params)).Request.URL)
	case "Runtime.exceptionThrown", "Log.entryAdded":
		b.Complaints = append(b.Complaints, string(message.Params))
	}
	return message
}

// Call sends one DevTools command, and returns its result.
func (b *Browser) Call(method string, params map[string]any) map[string]any {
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

// Open shows an address, and forgets what the page before it asked for.
func (b *Browser) Open(address string) {
	b.Requests, b.Complaints = nil, nil
	b.Navigating(func() { b.Call("Page.navigate", object{"url": address}) })
}

// Navigating waits for the page that an action leads to.
func (b *Browser) Navigating(action func()) {
	b.loaded = false
	for action(); !b.loaded; {
		b.next()
	}
}

// Expect evaluates an expression, in which all(selector) lists the elements that are displayed.
func (b *Browser) Expect(expression, wanted string) {
	b.t.Helper()
	const prelude = `const one = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility());`
	script := "(async () => { await new Promise((done) => setTimeout(done));" + prelude + " return String(" + expression + "); })()"
	value := b.Call("Runtime.evaluate", object{"expression": script, "awaitPromise": true})["result"].(object)["value"]
	if value != any(wanted) {
		b.t.Errorf("%s: got %q, want %q", expression, value, wanted)
	}
}

// Focus moves the focus to an element.
func (b *Browser) Focus(selector string) {
	b.t.Helper()
	b.Expect("(one(`"+selector+"`).focus(), document.activeElement === one(`"+selector+"`))", "true")
}

// Press presses Tab or Enter.
func (b *Browser) Press(key string) {
	event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13}[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	b.Call("Input.dispatchKeyEvent", event)
	b.Call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
}

// Search types into the first field of a section.
func (b *Browser) Search(section, text string) {
	b.Focus(section + " input")
	b.Call("Input.insertText", object{"text": text})
}

type object = map[string]any

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode[T any](t *testing.T, text string) (value T) {
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}
