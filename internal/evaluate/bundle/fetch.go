package bundle

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/retry"
	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

// TokenVariable names the environment variable that holds a bearer token for the bundle's server.
const TokenVariable = "SKILLVISA_POLICY_TOKEN"

const (
	fetchTimeout = time.Minute
	maxRedirects = 5
	maxTokenSize = 64 << 10
	gzipMagic    = "\x1f\x8b"
)

// ReadToken takes a bearer token from file or, if that is empty, from TokenVariable, which may be unset.
// No error repeats file, which may be a token typed in its place.
func ReadToken(file string) (string, error) {
	token, from := os.Getenv(TokenVariable), TokenVariable
	if file != "" {
		content, err := textfile.Read(file, maxTokenSize)
		if err != nil {
			return "", fmt.Errorf("cannot read the token file: %w", safefs.Cause(err))
		}
		token, from = string(content), "the token file"
	}
	token = strings.TrimSpace(token)
	if file != "" && token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold the token alone, as one word without \"Bearer\"", from)
	}
	return token, nil
}

func isAddress(source string) bool { return strings.Contains(source, "://") }

func parseAddress(source string) (*url.URL, error) {
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("only files and https:// addresses can be pulled")
	}
	// With a space or an accent left unescaped, net/url would escape the path afresh and turn %2F into a slash.
	if address.RawPath != "" && address.RawPath != address.EscapedPath() {
		parts := strings.Split(address.RawPath, "/")
		for i, part := range parts {
			plain, _ := url.PathUnescape(part) // Parse has checked the escapes.
			parts[i] = url.PathEscape(plain)
		}
		address.RawPath = strings.Join(parts, "/")
	}
	return address, nil
}

// display leaves out what in a URL may be a credential.
func display(source string) string {
	if !isAddress(source) {
		return source
	}
	address, err := url.Parse(source)
	if err != nil {
		return "a malformed address"
	}
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	return address.String()
}

// signatureBeside names the signature that policy build writes beside the bundle at source.
func signatureBeside(source string) string {
	address, err := parseAddress(source)
	if err != nil {
		return source + SignatureSuffix
	}
	address.Path, address.RawPath = address.Path+SignatureSuffix, address.EscapedPath()+SignatureSuffix
	return address.String()
}

// download is a file's content, and the ETag if a server gave one.
type download struct {
	ETag    string `json:"etag"`
	Content []byte `json:"content"`
}

// fetch reads a file or an HTTPS address. It returns known, which may be nil, if the server says that it is current.
func (p *Pull) fetch(ctx context.Context, source string, known *download) (*download, error) {
	if !isAddress(source) {
		content, err := safefs.ReadFile(source, config.MaxShipmentBytes)
		return &download{Content: content}, safefs.Cause(err)
	}
	address, err := parseAddress(source)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	// Asking by hand keeps net/http from unpacking the answer, and a storage service from doing it for us.
	request.Header.Set("Accept-Encoding", "gzip")
	if known != nil {
		request.Header.Set("If-None-Match", known.ETag)
	}
	if home, err := parseAddress(p.Source); err == nil && p.Token != "" && sameServer(home, address) {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	client := &http.Client{Transport: p.Transport, Timeout: fetchTimeout, CheckRedirect: checkRedirect}
	return retry.Do(ctx, func() (*download, error) {
		response, err := client.Do(request)
		if err != nil {
			return nil, errors.Unwrap(err) // The outer error repeats the address, with its query.
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusNotModified && known != nil {
			return known, nil
		}
		content, err := readBody(response, source == p.Source)
		return &download{response.Header.Get("ETag"), content}, err
	})
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if next.URL.Scheme != "https" || len(via) > maxRedirects {
		return retry.Stop(errors.New("it redirects away from HTTPS, or too often"))
	}
	// net/http would hand the token to a subdomain or another port, and the last address's query to anybody.
	next.Header.Del("Referer")
	for _, earlier := range via {
		if !sameServer(earlier.URL, next.URL) {
			next.Header.Del("Authorization")
		}
	}
	return nil
}

func sameServer(a, b *url.URL) bool {
	return strings.EqualFold(a.Hostname(), b.Hostname()) && cmp.Or(a.Port(), "443") == cmp.Or(b.Port(), "443")
}

// readBody returns the file as it was published. A bundle is gzipped itself, and servers
// say Content-Encoding: gzip both of that and of a second layer that they add.
func readBody(response *http.Response, isBundle bool) ([]byte, error) {
	if response.StatusCode != http.StatusOK {
		return nil, &retry.StatusError{Code: response.StatusCode, Header: response.Header}
	}
	content, err := readLimited(response.Body)
	if err != nil || !strings.Contains(strings.ToLower(response.Header.Get("Content-Encoding")), "gzip") || !bytes.HasPrefix(content, []byte(gzipMagic)) {
		return content, err
	}
	zipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	inner := bufio.NewReader(zipped)
	if start, _ := inner.Peek(len(gzipMagic)); isBundle && string(start) != gzipMagic {
		return content, nil
	}
	return readLimited(inner)
}

func readLimited(source io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(source, config.MaxShipmentBytes+1))
	if len(content) > config.MaxShipmentBytes {
		return nil, retry.Stop(errors.New("it is past the limit of 64 MiB"))
	}
	return content, err
}
