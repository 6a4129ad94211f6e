package proxy

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

// Nothing in this file opens a connection.

func rulesOf(t testing.TB, entries ...string) Rules {
	t.Helper()
	rules, err := ParseRules(entries)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestMatching(t *testing.T) {
	rules := rulesOf(t, "API.Example.test.", "*.cdn.test", "db.test:5432", "localhost:8080", "192.0.2.7", "[2001:db8::1]:22")
	for destination, want := range map[string]bool{
		"api.example.test 443": true, "api.example.test 80": true, "V2.api.example.test. 443": true, "api.example.test 22": false,
		"example.test 443": false, "notapi.example.test 443": false, "api.example.test.evil.test 443": false, ".api.example.test 443": false,
		"a.cdn.test 443": true, "cdn.test 443": false, "db.test 5432": true, "db.test 443": false,
		"localhost 8080": true, "127.0.0.1 8080": true, "::1 8080": true, "::ffff:127.0.0.1 8080": true, "localhost 80": false,
		"127.1 8080": false, "0x7f000001 8080": false, "2130706433 8080": false, "::1%lo 8080": false,
		"192.0.2.7 443": true, "x.192.0.2.7 443": false, "2001:DB8:0::1 22": true,
		"evil.test/.api.example.test 443": false, "evil.test\x00.api.example.test 443": false, "a.cdn.teſt 443": false,
	} {
		text, portText, _ := strings.Cut(destination, " ")
		port, _ := parsePort(portText)
		if host, ok := canonical(text); (ok && rules.allows(host, port)) != want {
			t.Errorf("%q: allowed is not %v", destination, want)
		}
	}
}

func TestBadEntries(t *testing.T) {
	for _, entry := range []string{"", ".", "https://a.test", "a.test/path", "a.test:0", "a.test:65536", "a.test:", "a b", "a..test", "*.", "a.*.test", "10.0.0.0/8", "127.1", "*.10.0.0.1"} {
		if _, err := ParseRules([]string{entry}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", entry)) {
			t.Errorf("%q: error = %v", entry, err)
		}
	}
	var many []string
	for port := range maxPorts + 1 {
		many = append(many, fmt.Sprint("a.test:", port+1))
	}
	rulesOf(t, many[:maxPorts]...)
	if _, err := ParseRules(many); err == nil {
		t.Error("too many ports were accepted")
	}
}

func TestANameReachesOnlyPublicOrListedAddresses(t *testing.T) {
	rules := rulesOf(t, "a.test", "10.1.2.3", "10.4.4.4:22")
	for text, want := range map[string]bool{
		"203.0.113.9": true, "2001:db8::9": true, "64:ff9b::cb00:7109": true, "::ffff:203.0.113.9": true, "10.1.2.3": true,
		"10.4.4.4": false, "10.1.2.4": false, "172.16.0.1": false, "192.168.1.1": false, "127.0.0.1": false, "0.0.0.0": false, "0.1.2.3": false,
		"169.254.169.254": false, "100.100.100.200": false, "168.63.129.16": false, "192.0.0.192": false, "224.0.0.1": false, "255.255.255.255": false,
		"::": false, "::1": false, "fe80::1": false, "fd00:ec2::254": false, "fec0::1": false, "::ffff:169.254.169.254": false, "::7f00:1": false,
		"64:ff9b::a9fe:a9fe": false, "64:ff9b:1::1": false, "2002:7f00:1::": false,
	} {
		if got := len(rules.reachable([]netip.Addr{netip.MustParseAddr(text)}, 443)) == 1; got != want {
			t.Errorf("%s: reachable = %v", text, got)
		}
	}
}

func FuzzRules(f *testing.F) {
	for _, seed := range []string{"a.test", "A.test.:443", "[::1]:80", "*.a.test", "0x1", "xa.test", "::ffff:1.2.3.4"} {
		f.Add(seed)
	}
	fixed := rulesOf(f, "a.test")
	f.Fuzz(func(t *testing.T, text string) {
		if host, ok := canonical(text); ok {
			if again, _ := canonical(host); again != host {
				t.Errorf("%q has two spellings: %q and %q", text, host, again)
			}
			if want := strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(text, ".")), ".a.test"); fixed.allows(host, 443) != want {
				t.Errorf("%q: allowed is not %v", text, want)
			}
		}
		if rules, err := ParseRules([]string{text}); err == nil && (len(rules) == 0 || rules.Ports()[0] == 0) {
			t.Errorf("%q gave %v", text, rules)
		}
	})
}
