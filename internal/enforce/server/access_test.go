package server

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestHostOriginAndToken(t *testing.T) {
	open, _ := newServer(t, Options{Hosts: []string{"gate.test"}})
	locked, _ := newServer(t, Options{Token: token})
	clients := map[*Server]client{open: start(t, open, "0"), locked: start(t, locked, "localhost:0")}
	for _, test := range []struct {
		server        *Server
		path          string
		header, value string
		want          int
	}{
		{open, "/metrics", "Host", "127.0.0.1:8471", 200},
		{open, "/metrics", "Host", "[::1]:8471", 200},
		{open, "/metrics", "Host", "Gate.Test", 200},
		{open, "/metrics", "Host", "rebound.test:8471", 403},
		{open, "/healthz", "Host", "localhost.rebound.test", 403},
		{open, "/metrics", "Origin", "http://localhost:1", 200},
		{open, "/metrics", "Origin", "http://localhost:3000", 403},
		{open, "/metrics", "Origin", "https://page.test", 403},
		{open, "/metrics", "Origin", "null", 403},
		{locked, "/metrics", "Authorization", "Bearer " + token, 200},
		{locked, "/metrics", "Authorization", "Bearer " + token + "0", 401},
		{locked, "/metrics", "Authorization", "Basic " + token, 401},
		{locked, "/v1/check", "Accept", "*/*", 401},
		{locked, "/healthz", "Accept", "*/*", 200},
	} {
		if status, answer := clients[test.server].call(http.MethodGet, test.path, "", test.header, test.value); status != test.want {
			t.Errorf("%s with %s: %s: got %d %.80s", test.path, test.header, test.value, status, answer)
		}
	}
}

// Nothing here is opened: the addresses are only judged.
func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, local := range map[string]bool{
		"127.0.0.1:1": true, "[::1]:1": true, "localhost:1": true, "1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "gate.test:1": false,
	} {
		if _, err := tcpAddress(address, false); (err == nil) != local {
			t.Errorf("%s without a token: %v", address, err)
		}
		if _, err := tcpAddress(address, true); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
	for address, token := range map[string]string{"127.0.0.1:0": "short", "nonsense": "", "unix:": ""} {
		if listener, err := Listen(address, token); err == nil {
			listener.Close()
			t.Errorf("%s with token %q was opened", address, token)
		}
	}
}

func TestUnixSocket(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("sockets have no permissions here")
	}
	t.Chdir(testkit.Tree(t, map[string]string{"notes": "mine"}))
	stale, err := net.Listen("unix", "socket")
	if err != nil {
		t.Fatal(err)
	}
	stale.(*net.UnixListener).SetUnlinkOnClose(false)
	stale.Close()

	s, _ := newServer(t, Options{})
	c := start(t, s, "unix:socket")
	info, _ := os.Stat("socket")
	if status, _ := c.call(http.MethodGet, "/healthz", "", "Host", "any"); status != 200 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %d, mode %v", status, info.Mode())
	}
	for _, taken := range []string{"socket", "notes"} {
		if listener, err := Listen("unix:"+taken, ""); err == nil {
			listener.Close()
			t.Errorf("%s was replaced", taken)
		}
	}
	if err := c.stop(); err != nil {
		t.Error(err)
	}
	if _, err := os.Lstat("socket"); err == nil {
		t.Error("the socket was left behind")
	}
}

func TestTLS(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	s, _ := newServer(t, Options{TLS: &tls.Config{Certificates: certified.TLS.Certificates}})
	c := start(t, s, "127.0.0.1:0")
	c.http.Transport.(*http.Transport).TLSClientConfig = certified.Client().Transport.(*http.Transport).TLSClientConfig
	response, err := c.http.Get("https://127.0.0.1:1/healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if inClear, _ := c.call(http.MethodGet, "/healthz", ""); response.StatusCode != http.StatusOK || inClear != http.StatusBadRequest {
		t.Errorf("got %d over TLS and %d without", response.StatusCode, inClear)
	}
}
