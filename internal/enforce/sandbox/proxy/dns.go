package proxy

import (
	"encoding/binary"
	"io"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// Stand-in addresses are 127.77.0.1 and up: loopback, so that they lead nowhere but to the proxy.
const (
	standInNetwork = 77
	maxStandIns    = 4096
)

// serveDNS answers queries over TCP from the rules alone. No query is passed on.
func (p *Proxy) serveDNS(client io.Writer, reader io.Reader) {
	for {
		var size uint16
		if binary.Read(reader, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(reader, query); err != nil {
			return
		}
		reply, err := p.reply(query)
		if err != nil {
			return
		}
		if _, err := client.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...)); err != nil {
			return
		}
	}
}

func (p *Proxy) reply(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if question.Type != dnsmessage.TypeA && question.Type != dnsmessage.TypeAAAA {
		return reply.Pack()
	}
	address, found := p.addressOf(strings.TrimSuffix(question.Name.String(), "."))
	switch {
	case !found:
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: address},
		}}
	}
	return reply.Pack()
}

func (p *Proxy) addressOf(name string) ([4]byte, bool) {
	host, ok := canonical(name)
	if host == localhost {
		return [4]byte{127, 0, 0, 1}, true
	}
	if !ok || !p.rules.names(host) {
		p.refuse(Refusal{Target: name})
		return [4]byte{}, false
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	number := slices.Index(p.standIns, host) + 1
	if number == 0 && len(p.standIns) < maxStandIns {
		p.standIns = append(p.standIns, host)
		number = len(p.standIns)
	}
	return [4]byte{127, standInNetwork, byte(number >> 8), byte(number)}, number != 0
}

// hostAt returns the name that address stands in for, or else the address itself.
func (p *Proxy) hostAt(address netip.Addr) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if octets := address.AsSlice(); address.Is4() && octets[0] == 127 && octets[1] == standInNetwork {
		if number := int(binary.BigEndian.Uint16(octets[2:])); 1 <= number && number <= len(p.standIns) {
			return p.standIns[number-1]
		}
	}
	return address.String()
}
