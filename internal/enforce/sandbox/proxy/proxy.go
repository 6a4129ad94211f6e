// Package proxy carries a confined program's connections to the hosts on a list, and to no others.
//
// A client can use it as an HTTP proxy. One that does not is served too: the proxy answers
// its name lookups with a stand-in address for each allowed host, and so learns from the
// address that it connects to which host it wants.
package proxy

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

// Where the proxy appears to a confined program. Nothing listens there on the machine's own network.
const (
	Address = "127.0.0.2"
	Port    = 3128
	DNSPort = 53
)

const (
	localhost      = "localhost"
	maxConnections = 256
	maxRefusals    = 100
	dialTimeout    = 30 * time.Second
	// nextAddressDelay is how long one address of a host is tried before the next is too.
	nextAddressDelay = 250 * time.Millisecond
)

var errRefused = errors.New("refused by skillvisa")

// Refusal is a destination that a program asked for and did not get.
type Refusal struct {
	// Target is HOST:PORT, or HOST alone for a name lookup.
	Target string `json:"target"`
	// Private is true for a listed name that leads only to addresses that are not public.
	Private bool `json:"private"`
}

// Lookup resolves a host name.
type Lookup func(ctx context.Context, host string) ([]netip.Addr, error)

// Proxy serves one run.
type Proxy struct {
	rules   Rules
	lookup  Lookup
	refused func(Refusal)
	slots   chan struct{}

	mutex    sync.Mutex
	standIns []string
	told     map[Refusal]bool
}

// New makes a proxy that calls refused once for each destination that it turns down.
// A nil lookup means the machine's resolver.
func New(rules Rules, lookup Lookup, refused func(Refusal)) *Proxy {
	if lookup == nil {
		lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	return &Proxy{rules: rules, lookup: lookup, refused: refused, slots: make(chan struct{}, maxConnections), told: map[Refusal]bool{}}
}

// Own is the proxy's address as an HTTP proxy.
func Own() netip.AddrPort { return netip.AddrPortFrom(netip.MustParseAddr(Address), Port) }

// Accept takes over a connection that the program made to destination, and reports whether it
// will be served. It does not wait. The connection is closed when ctx ends, if not before.
func (p *Proxy) Accept(ctx context.Context, client net.Conn, destination netip.AddrPort) bool {
	serve := p.route(netip.AddrPortFrom(destination.Addr().Unmap(), destination.Port()))
	if serve == nil {
		_ = client.Close()
		return false
	}
	select {
	case p.slots <- struct{}{}:
	default:
		_ = client.Close()
		return false
	}
	go func() {
		ctx, finish := context.WithCancel(ctx)
		context.AfterFunc(ctx, func() { _ = client.Close() })
		serve(ctx, client)
		finish()
		<-p.slots
	}()
	return true
}

func (p *Proxy) route(destination netip.AddrPort) func(context.Context, net.Conn) {
	host, port := p.hostAt(destination.Addr()), destination.Port()
	switch {
	case destination == Own():
		return p.serveOwn
	case p.rules.allows(host, port):
		return func(ctx context.Context, client net.Conn) {
			if upstream, err := p.dial(ctx, host, port); err == nil {
				splice(client, upstream, copyFrom(client))
			}
		}
	case port == DNSPort && destination.Addr().IsLoopback():
		return p.serveOwn
	}
	p.refuse(Refusal{Target: target(host, port)})
	return nil
}

// serveOwn tells the two protocols apart: a DNS query starts with the high byte of a small length.
func (p *Proxy) serveOwn(ctx context.Context, client net.Conn) {
	limited := &io.LimitedReader{R: client, N: maxHeaderBytes}
	reader := bufio.NewReader(limited)
	switch first, err := reader.Peek(1); {
	case err != nil:
	case first[0] < ' ':
		p.serveDNS(client, reader)
	default:
		p.serveHTTP(ctx, client, reader, limited)
	}
}

// dial resolves a name only after it has matched a rule, and connects to the very address that it checked.
func (p *Proxy) dial(ctx context.Context, asked string, port uint16) (net.Conn, error) {
	host, ok := canonical(asked)
	if !ok || !p.rules.allows(host, port) {
		p.refuse(Refusal{Target: target(asked, port)})
		return nil, errRefused
	}
	addresses, err := p.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	if addresses = p.rules.reachable(addresses, port); len(addresses) == 0 {
		p.refuse(Refusal{Target: target(host, port), Private: true})
		return nil, errRefused
	}
	upstream, err := dialFirst(ctx, addresses, port)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = upstream.Close() })
	}
	return upstream, err
}

func (p *Proxy) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if host == localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return p.lookup(ctx, host)
}

// dialFirst staggers its attempts, so that an address that never answers does not hold up the rest.
func dialFirst(ctx context.Context, addresses []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	connected, failed := make(chan net.Conn), make(chan error, len(addresses))
	attempt := func(address netip.Addr) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(address, port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case connected <- conn:
		case <-ctx.Done():
			_ = conn.Close()
			failed <- ctx.Err()
		}
	}
	var err error
	for started, failures := 0, 0; failures < len(addresses); {
		var next <-chan time.Time
		if started < len(addresses) {
			go attempt(addresses[started])
			started++
			next = time.After(nextAddressDelay)
		}
		select {
		case conn := <-connected:
			return conn, nil
		case err = <-failed:
			failures++
		case <-next:
		}
	}
	return nil, err
}

func (p *Proxy) refuse(refusal Refusal) {
	p.mutex.Lock()
	isNew := !p.told[refusal] && len(p.told) < maxRefusals
	if isNew {
		p.told[refusal] = true
	}
	p.mutex.Unlock()
	if isNew {
		p.refused(refusal)
	}
}

func target(host string, port uint16) string {
	const longest = 260
	return net.JoinHostPort(host[:min(len(host), longest)], strconv.Itoa(int(port)))
}

// splice has send write to upstream, and passes the answer to the client until upstream has finished.
func splice(client, upstream net.Conn, send func(upstream net.Conn)) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		send(upstream)
	}()
	if _, err := io.Copy(client, upstream); err == nil {
		closeWrite(client)
		<-sent
	}
}

func copyFrom(client io.Reader) func(net.Conn) {
	return func(upstream net.Conn) {
		_, _ = io.Copy(upstream, client)
		closeWrite(upstream)
	}
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
