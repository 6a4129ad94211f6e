package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
	"github.com/skillvisa/skillvisa/internal/evaluate/config"
)

const (
	fetchTimeout = time.Minute
	maxRedirects = 5
)

// display leaves out what in a URL may be a credential.
func display(source string) string {
	address, err := url.Parse(source)
	if err != nil || !strings.Contains(source, "://") {
		return source
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

// fetch reads the file or HTTPS address source, with suffix added to its path.
func fetch(ctx context.Context, transport http.RoundTripper, source, suffix string) ([]byte, error) {
	if !strings.Contains(source, "://") {
		content, err := safefs.ReadFile(source+suffix, config.MaxShipmentBytes)
		return content, safefs.Cause(err)
	}
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "https" {
		return nil, errors.New("only files and https:// addresses can be pulled")
	}
	address.Path += suffix
	client := &http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != "https" || len(via) > maxRedirects {
			return errors.New("it redirects away from HTTPS, or too often")
		}
		return nil
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, config.MaxShipmentBytes+1))
	if len(content) > config.MaxShipmentBytes {
		return nil, errors.New("it is past the limit of 64 MiB")
	}
	return content, err
}
