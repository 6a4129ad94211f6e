package proxy

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
)

const maxHeaderBytes = 1 << 20

// serveHTTP serves one CONNECT, or one request for an absolute http URL. Either way the connection reaches one host.
func (p *Proxy) serveHTTP(ctx context.Context, client net.Conn, reader *bufio.Reader, limited *io.LimitedReader) {
	request, err := http.ReadRequest(reader)
	if err != nil {
		answer(client, http.StatusBadRequest, "not an HTTP request")
		return
	}
	limited.N = math.MaxInt64
	tunnel := request.Method == http.MethodConnect
	port, ok := parsePort(cmp.Or(request.URL.Port(), "80"))
	if !ok || !tunnel && request.URL.Scheme != "http" {
		answer(client, http.StatusBadRequest, "this proxy takes CONNECT and absolute http URLs")
		return
	}
	upstream, err := p.dial(ctx, request.URL.Hostname(), port)
	switch {
	case errors.Is(err, errRefused):
		answer(client, http.StatusForbidden, "this run may not reach "+target(request.URL.Hostname(), port))
	case err != nil:
		answer(client, http.StatusBadGateway, err.Error())
	case tunnel:
		_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
		splice(client, upstream, copyFrom(reader))
	default:
		forward(client, upstream, request, reader)
	}
}

// forward asks the server to close after one answer, so that the client's next request, which may be for another host, comes anew.
func forward(client, upstream net.Conn, request *http.Request, rest io.Reader) {
	request.Header.Del("Proxy-Connection")
	request.Header.Del("Proxy-Authorization")
	if request.UserAgent() == "" {
		request.Header.Set("User-Agent", "") // keeps Go from adding its own
	}
	upgrade := request.Header.Get("Upgrade") != ""
	if !upgrade {
		request.Header.Del("Connection")
		request.Close = true
	}
	splice(client, upstream, func(upstream net.Conn) {
		switch err := request.Write(upstream); {
		case err != nil:
			closeWrite(upstream)
		case upgrade:
			copyFrom(rest)(upstream)
		}
	})
}

func answer(client net.Conn, status int, reason string) {
	body := "skillvisa: " + reason + "\n"
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s",
		status, http.StatusText(status), len(body), body)
}
