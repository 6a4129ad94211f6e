package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// maxPorts bounds the listeners that a host list can ask for.
const maxPorts = 64

// Rules is a list of the hosts and ports that may be reached.
type Rules []rule

type rule struct {
	// host is a name or an address, in the form that canonical gives.
	host           string
	port           uint16
	subdomainsOnly bool
}

// ParseRules reads entries of the form HOST or HOST:PORT. A name covers its
// subdomains, and an entry without a port means ports 80 and 443.
func ParseRules(entries []string) (Rules, error) {
	var rules Rules
	for _, entry := range entries {
		parsed, err := parseEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("network entry %q: %w; write a host such as api.example.com, or a host and port such as localhost:8080", entry, err)
		}
		rules = append(rules, parsed...)
	}
	if len(rules.Ports()) > maxPorts {
		return nil, fmt.Errorf("the network entries name more than %d ports", maxPorts)
	}
	return rules, nil
}

func parseEntry(entry string) (Rules, error) {
	text, ports := strings.TrimSuffix(strings.TrimPrefix(entry, "["), "]"), []uint16{80, 443}
	if host, portText, err := net.SplitHostPort(entry); err == nil {
		port, ok := parsePort(portText)
		if !ok {
			return nil, errors.New("no port from 1 to 65535 follows the colon")
		}
		text, ports = host, []uint16{port}
	}
	text, subdomainsOnly := strings.CutPrefix(text, "*.")
	host, ok := canonical(text)
	if !ok || subdomainsOnly && isAddress(host) {
		return nil, errors.New("not a host name or an IP address")
	}
	var rules Rules
	for _, port := range ports {
		rules = append(rules, rule{host, port, subdomainsOnly})
		if host == localhost && !subdomainsOnly {
			rules = append(rules, rule{host: "127.0.0.1", port: port}, rule{host: "::1", port: port})
		}
	}
	return rules, nil
}

func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port != 0
}

// canonical gives a host its one spelling. It refuses what a resolver might take
// for a number, such as 127.1 or 0x7f000001.
func canonical(host string) (string, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().String(), address.Zone() == ""
	}
	host = strings.TrimSuffix(host, ".")
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || len(label) > 63 || strings.ContainsFunc(label, func(r rune) bool { return !isLetter(r) && !isDigit(r) && r != '-' && r != '_' }) {
			return "", false
		}
	}
	return strings.ToLower(host), len(host) <= 253 && isLetter(rune(labels[len(labels)-1][0]))
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// Ports lists the ports that some rule allows.
func (r Rules) Ports() []uint16 {
	ports := make([]uint16, len(r))
	for i, rule := range r {
		ports[i] = rule.port
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func (r rule) covers(host string) bool {
	return host == r.host && !r.subdomainsOnly || !isAddress(host) && strings.HasSuffix(host, "."+r.host)
}

func (r Rules) names(host string) bool {
	return slices.ContainsFunc(r, func(rule rule) bool { return rule.covers(host) })
}

func (r Rules) allows(host string, port uint16) bool {
	return slices.ContainsFunc(r, func(rule rule) bool { return rule.port == port && rule.covers(host) })
}

// reachable keeps the addresses that an allowed name may lead to: public ones, and those listed in their own right.
func (r Rules) reachable(addresses []netip.Addr, port uint16) []netip.Addr {
	var kept []netip.Addr
	for _, address := range addresses {
		if address = address.Unmap(); isPublic(address) || r.allows(address.String(), port) {
			kept = append(kept, address)
		}
	}
	return kept
}

func isPublic(address netip.Addr) bool {
	if !address.IsGlobalUnicast() || address.IsPrivate() || address.Zone() != "" {
		return false
	}
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64 carries an IPv4 address
		return isPublic(netip.AddrFrom4([4]byte(address.AsSlice()[12:])))
	}
	if address.Is6() && !netip.MustParsePrefix("2000::/3").Contains(address) {
		return false
	}
	reserved := []string{
		"0.0.0.0/8", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"100.64.0.0/10",          // carrier NAT, overlay networks and one cloud's metadata service
		"168.63.129.16/32",       // Azure's platform address
		"2001::/32", "2002::/16", // tunnels to IPv4 addresses
	}
	return !slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}
