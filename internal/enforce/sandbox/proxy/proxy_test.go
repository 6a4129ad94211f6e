package proxy

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/textproto"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

type rig struct {
	*Proxy
	port     uint16
	refusals chan Refusal
}

// newRig allows a.test, which leads to a loopback server that echoes the request's line and header names.
func newRig(t *testing.T, listAddress bool) *rig {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		fmt.Fprint(out, request.Host, " ", request.RequestURI, " ", request.Header, " ", len(body))
	}))
	t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr).AddrPort()
	entries := []string{target("a.test", address.Port())}
	if listAddress {
		entries = append(entries, address.String())
	}
	r := &rig{port: address.Port(), refusals: make(chan Refusal, 2*maxRefusals)}
	lookup := func(context.Context, string) ([]netip.Addr, error) { return []netip.Addr{address.Addr()}, nil }
	r.Proxy = New(rulesOf(t, entries...), lookup, func(refusal Refusal) { r.refusals <- refusal })
	return r
}

// exchange sends text, in which PORT is the server's, and returns the last of some responses.
func (r *rig) exchange(t *testing.T, destination netip.AddrPort, text string, responses int) (status int, body string) {
	t.Helper()
	client, theirs := net.Pipe()
	defer client.Close()
	if !r.Accept(t.Context(), theirs, destination) {
		return 0, ""
	}
	go func() { _, _ = io.WriteString(client, strings.ReplaceAll(text, "PORT", fmt.Sprint(r.port))) }()
	reader := bufio.NewReader(client)
	// A tunnel's answer comes first, and has no body.
	for range responses - 1 {
		header := textproto.NewReader(reader)
		if _, err := header.ReadLine(); err != nil {
			t.Fatal(err)
		}
		if _, err := header.ReadMIMEHeader(); err != nil {
			t.Fatal(err)
		}
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, strings.ReplaceAll(string(content), fmt.Sprint(r.port), "PORT")
}

func TestRequests(t *testing.T) {
	r := newRig(t, true)
	large := strings.Repeat("x", 2*maxHeaderBytes)
	for _, c := range []struct {
		request   string
		responses int
		status    int
		body      string
	}{
		{"GET http://a.test:PORT/x?y HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: x\r\n\r\n", 1, 200, "a.test:PORT /x?y map[Connection:[close]] 0"},
		{fmt.Sprintf("PUT http://a.test:PORT/ HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s", len(large), large), 1, 200, fmt.Sprint("] ", len(large))},
		{"CONNECT b.a.test:PORT HTTP/1.1\r\n\r\nGET /early HTTP/1.1\r\nHost: h\r\n\r\n", 2, 200, "h /early"},
		{"CONNECT b.test:PORT HTTP/1.1\r\nHost: a.test:PORT\r\n\r\n", 1, 403, "may not reach b.test:PORT"},
		{"GET http://a.test:PORT@b.test:PORT/ HTTP/1.1\r\n\r\n", 1, 403, "may not reach b.test:PORT"},
		{"GET / HTTP/1.1\r\nHost: a.test:PORT\r\n\r\n", 1, 400, "absolute"},
		{"GET ftp://a.test:PORT/ HTTP/1.1\r\n\r\n", 1, 400, "absolute"},
		{"GET http://a.test:PORT/ HTTP/1.1\r\nX: " + large, 1, 400, "not an HTTP request"},
	} {
		if status, body := r.exchange(t, Own(), c.request, c.responses); status != c.status || !strings.Contains(body, c.body) {
			t.Errorf("%.60q: %d %q", c.request, status, body)
		}
	}
	if len(r.refusals) != 1 {
		t.Errorf("one host was refused twice, and named %d times", len(r.refusals))
	}
}

func TestAListedNameThatLeadsToLoopback(t *testing.T) {
	r := newRig(t, false)
	if status, _ := r.exchange(t, Own(), "CONNECT a.test:PORT HTTP/1.1\r\n\r\n", 1); status != http.StatusForbidden || !(<-r.refusals).Private {
		t.Errorf("status %d", status)
	}
}

func query(name string, kind dnsmessage.Type) []byte {
	message := dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: kind, Class: dnsmessage.ClassINET}}}
	packed, _ := message.Pack()
	return append([]byte{0, byte(len(packed))}, packed...)
}

func TestStandInAddresses(t *testing.T) {
	r := newRig(t, true)
	ask := func(name string, kind dnsmessage.Type) (reply dnsmessage.Message) {
		var out bytes.Buffer
		r.serveDNS(&out, bytes.NewReader(query(name, kind)))
		if err := reply.Unpack(out.Bytes()[2:]); err != nil {
			t.Fatal(err)
		}
		return reply
	}
	if reply := ask("b.test.", dnsmessage.TypeA); reply.RCode != dnsmessage.RCodeNameError || (<-r.refusals).Target != "b.test" {
		t.Errorf("an unlisted name: %v", reply)
	}
	if reply := ask("a.test.", dnsmessage.TypeAAAA); reply.RCode != dnsmessage.RCodeSuccess || len(reply.Answers) != 0 {
		t.Errorf("IPv6: %v", reply)
	}
	standIn := netip.AddrFrom4(ask("Sub.A.test.", dnsmessage.TypeA).Answers[0].Body.(*dnsmessage.AResource).A)
	const request = "GET /direct HTTP/1.1\r\nHost: h\r\n\r\n"
	if status, _ := r.exchange(t, netip.AddrPortFrom(standIn, r.port), request, 1); status != http.StatusOK {
		t.Errorf("the allowed port: %d", status)
	}
	if r.route(netip.AddrPortFrom(standIn, 1)) != nil || (<-r.refusals).Target != "sub.a.test:1" {
		t.Error("another port was not refused by name")
	}
	if r.route(netip.AddrPortFrom(standIn.Next(), r.port)) != nil {
		t.Error("an address that was never handed out has a route")
	}
}

func TestRefusalsAreBounded(t *testing.T) {
	r := newRig(t, true)
	for i := range 2 * maxRefusals {
		r.addressOf(fmt.Sprintf("h%d.test", i))
	}
	if len(r.refusals) != maxRefusals {
		t.Errorf("%d refusals were passed on", len(r.refusals))
	}
}

func FuzzDNS(f *testing.F) {
	f.Add(query("a.test.", dnsmessage.TypeA))
	f.Add(query("b.test.", dnsmessage.TypeTXT))
	f.Fuzz(func(t *testing.T, stream []byte) {
		p := New(rulesOf(t, "a.test"), nil, func(Refusal) {})
		p.serveDNS(io.Discard, bytes.NewReader(stream))
		for _, host := range p.standIns {
			if !strings.HasSuffix("."+host, ".a.test") {
				t.Errorf("%q got an address", host)
			}
		}
	})
}
