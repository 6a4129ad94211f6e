//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// target is a socket that nobody serves, so whatever reaches it is still waiting there afterwards.
func (w *world) target(family, kind int, address unix.Sockaddr) (port int, reached func() bool) {
	socket, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		w.Cleanup(func() { _ = unix.Close(socket) })
		err = unix.Bind(socket, address)
	}
	if err != nil {
		return 0, nil
	}
	_ = unix.Listen(socket, 16)
	switch bound, _ := unix.Getsockname(socket); bound := bound.(type) {
	case *unix.SockaddrInet4:
		port = bound.Port
	case *unix.SockaddrInet6:
		port = bound.Port
	}
	return port, func() bool {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 0)
		return ready > 0
	}
}

func (w *world) wantReachedOnlyUnconfined(targets map[string]func() bool) {
	for name, reached := range targets {
		if reached() == w.confined() {
			w.Errorf("%s reached: %v", name, w.confined())
		}
	}
}

// eachNetwork runs a test with no network, and with a host list that names something else.
func eachNetwork(t *testing.T, test func(*world)) {
	t.Parallel()
	for name, hosts := range map[string][]string{"no network": nil, "host list": {"allowed.test"}} {
		t.Run(name, func(t *testing.T) {
			eachVariant(t, func(w *world) {
				w.spec.Net = hosts
				test(w)
			})
		})
	}
}

func TestCheck15NoPacketReachesAServer(t *testing.T) {
	eachNetwork(t, func(w *world) {
		targets := map[string]func() bool{}
		var attempts []attempt
		for family, host := range map[int]string{unix.AF_INET: "127.0.0.1", unix.AF_INET6: "::1"} {
			var address unix.Sockaddr = &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}
			if family == unix.AF_INET6 {
				address = &unix.SockaddrInet6{Addr: [16]byte{15: 1}}
			}
			tcp, tcpReached := w.target(family, unix.SOCK_STREAM, address)
			udp, udpReached := w.target(family, unix.SOCK_DGRAM, address)
			if tcpReached == nil || udpReached == nil {
				continue
			}
			targets["TCP on "+host], targets["UDP on "+host] = tcpReached, udpReached
			code := func(format string, port int) string {
				return fmt.Sprintf("from socket import *; family, to = %d, (%q, %d); %s", family, host, port, format)
			}
			// A datagram sent into an empty namespace succeeds and reaches nothing, so only its target can tell.
			attempts = slices.Concat(attempts,
				denied(code(`socket(family).connect(to)`, tcp)),
				optional(code(`socket(family, SOCK_STREAM, 262).connect(to)`, tcp), code(`socket(family).sendto(b"x", MSG_FASTOPEN, to)`, tcp)),
				works(code("\ntry: socket(family, SOCK_DGRAM).sendto(b'x', to)\nexcept OSError: pass", udp)))
		}
		w.try(attempts)
		w.wantReachedOnlyUnconfined(targets)
	})
}

func TestCheck16LocalSockets(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.writeProject()
		w.spec.Net = []string{Any}
		project, err := os.Open(w.path("project"))
		w.must(err)
		defer project.Close()
		// A temporary folder's own path may be too long for a socket's name.
		inProject := fmt.Sprintf("/proc/self/fd/%d/", project.Fd())
		abstract := fmt.Sprintf("skillvisa-test-%d-%d", os.Getpid(), time.Now().UnixNano())
		targets := map[string]func() bool{}
		_, targets["abstract"] = w.target(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: "@" + abstract})
		_, targets["stream"] = w.target(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: inProject + "stream"})
		_, targets["datagram"] = w.target(unix.AF_UNIX, unix.SOCK_DGRAM, &unix.SockaddrUnix{Name: inProject + "datagram"})
		w.values["abstract"] = abstract
		w.try(denied(
			`from socket import *; socket(AF_UNIX).connect("\0" + abstract)`,
			`from socket import *; socket(AF_UNIX).connect("stream")`,
			`from socket import *; socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b"x", "datagram")`,
			`from socket import *; socketpair(AF_UNIX, SOCK_RAW)[0].sendto(b"x", "datagram")`))
		w.wantReachedOnlyUnconfined(targets)
	})
}

// site is a loopback web server that counts its requests.
type site struct {
	*httptest.Server
	port     string
	requests atomic.Int32
}

func (w *world) site(secure bool) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		s.requests.Add(1)
		if to := request.URL.Query().Get("redirect"); to != "" {
			http.Redirect(out, request, to, http.StatusFound)
			return
		}
		body, _ := io.ReadAll(request.Body)
		_, _ = fmt.Fprintf(out, "hello%s\n", body)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	if secure {
		s.TLS = &tls.Config{Certificates: []tls.Certificate{w.certificate()}}
		s.StartTLS()
		w.must(os.WriteFile(w.path("skill/ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o644))
	} else {
		s.Start()
	}
	w.Cleanup(s.Close)
	_, s.port, _ = net.SplitHostPort(s.Listener.Addr().String())
	return s
}

func (w *world) certificate() tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	w.must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, DNSNames: []string{"allowed.test"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	w.must(err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

// resolveToLoopback stands in for DNS, and returns the names that were asked for.
func (w *world) resolveToLoopback() (asked func() []string) {
	var names []string
	w.spec.lookup = func(_ context.Context, host string) ([]netip.Addr, error) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		names = append(names, host)
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	return func() []string {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		return slices.Compact(slices.Clone(names))
	}
}

// named gives a host's name to a confined client, and its address to the control, which must ask no real resolver.
func (w *world) named(host string) string {
	if w.confined() {
		return host
	}
	return "127.0.0.1"
}

func (w *world) wantRefused(targets ...string) {
	w.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, target := range targets {
		if w.confined() && !slices.Contains(w.refused, target) {
			w.Errorf("%s is not among the refusals %v", target, w.refused)
		}
	}
}

const fetcher = `import urllib.request as u; get = lambda url, **proxies: u.build_opener(u.ProxyHandler(proxies.get("via"))).open(url).read(); `

func TestCheck18AnAllowedHostWorks(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.resolveToLoopback()
		plain, secure := w.site(false), w.site(true)
		for _, s := range []*site{plain, secure} {
			w.spec.Net = append(w.spec.Net, "allowed.test:"+s.port, "127.0.0.1:"+s.port)
		}
		ca := w.path("skill/ca.pem")
		w.spec.Env = []string{"SSL_CERT_FILE=" + ca, "CURL_CA_BUNDLE=" + ca, "NODE_EXTRA_CA_CERTS=" + ca}
		urls := []string{"http://" + w.named("sub.allowed.test") + ":" + plain.port, "https://" + w.named("allowed.test") + ":" + secure.port}
		w.values["urls"] = urls
		w.try(works(
			fetcher+`assert [get(url) for url in urls] == [b"hello\n"] * 2`,
			fetcher+`assert [get(url, via={}) for url in urls] == [b"hello\n"] * 2`))
		w.wantOutput("hello!\nhello!\n", w.find("curl"), append([]string{"-sS", "-d", "!"}, urls...)...)
		w.wantOutput("hello\nhello\n", w.find("node"), append([]string{"-e",
			`(async () => { for (const url of process.argv.slice(1)) process.stdout.write(await (await fetch(url)).text()) })()`}, urls...)...)
	})
}

func TestCheck19OtherDestinationsAreRefused(t *testing.T) {
	eachVariant(t, func(w *world) {
		w.resolveToLoopback()
		allowed, other := w.site(false), w.site(false)
		w.spec.Net = []string{"allowed.test:" + allowed.port, "127.0.0.1:" + allowed.port}
		url := func(host string, s *site) string { return "http://" + w.named(host) + ":" + s.port + "/" }
		get := func(url string) string { return fmt.Sprintf("%sget(%q)", fetcher, url) }
		w.try(works(get(url("allowed.test", allowed))), denied(
			get(url("other.test", allowed)), get(url("allowed.test", other)), get(url("notallowed.test", allowed)),
			get(url("allowed.test.other.test", allowed)), get(url("127.0.0.1", other)),
			// At the full level loopback is the program's own, so the proxy hears of it only if it is asked.
			`import os; os.environ.pop("no_proxy", ""); os.environ.pop("NO_PROXY", ""); `+get(url("127.0.0.1", other)),
			get(url("allowed.test", allowed)+"?redirect="+url("redirected.test", other))))
		if w.confined() && (allowed.requests.Load() != 2 || other.requests.Load() != 0) {
			w.Errorf("the servers saw %d and %d requests, want 2 and 0", allowed.requests.Load(), other.requests.Load())
		}
		w.wantRefused("other.test:"+allowed.port, "allowed.test:"+other.port, "127.0.0.1:"+other.port, "redirected.test:"+other.port)
	})
}

func TestCheck20GoingRoundTheProxy(t *testing.T) {
	eachVariant(t, func(w *world) {
		asked := w.resolveToLoopback()
		server := w.site(false)
		w.spec.Net = []string{"rebound.test:" + server.port}
		var codes []string
		for _, host := range []string{"127.0.0.1", "denied.test", "rebound.test"} {
			url := "http://" + w.named(host) + ":" + server.port
			codes = append(codes, fmt.Sprintf("%sget(%q)", fetcher, url), fmt.Sprintf("%sget(%q, via={})", fetcher, url))
		}
		w.try(denied(codes...))
		if w.confined() && (server.requests.Load() != 0 || !slices.Equal(asked(), []string{"rebound.test"})) {
			w.Errorf("the server saw %d requests, and the resolver %v", server.requests.Load(), asked())
		}
		w.wantRefused("denied.test", "rebound.test:"+server.port)
	})
}

func TestWithNoNetworkARefusedHostIsNamed(t *testing.T) {
	eachVariant(t, func(w *world) {
		asked := w.resolveToLoopback()
		w.try(denied(fmt.Sprintf("%sget(%q)", fetcher, strings.Replace(w.site(false).URL, "127.0.0.1", w.named("api.denied.test"), 1))))
		w.wantRefused("api.denied.test")
		if len(asked()) > 0 {
			w.Errorf("the resolver was asked for %v", asked())
		}
	})
}

func TestLocalhostAndAnyHost(t *testing.T) {
	eachVariant(t, func(w *world) {
		server := w.site(false)
		w.values["url"] = server.URL
		for _, w.spec.Net = range [][]string{{"localhost:" + server.port}, {Any}} {
			w.try(works(fetcher+`get(url)`, fetcher+`get(url, via={})`, fetcher+`get(url.replace("127.0.0.1", "localhost"), via={})`))
		}
	})
}
