package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/retry"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

const requestTimeout = 5 * time.Minute

// call is one request to the service. It is a GET if it has no body.
type call struct {
	route, token, contentType string
	body                      []byte
	packed                    bool
}

// do repeats a call through a brief failure, which the routes make safe.
func (c *Client) do(ctx context.Context, call call) (wire.State, error) {
	// No redirect is followed, so nothing can reach another address than the configured one.
	client := &http.Client{Transport: c.Transport, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return retry.Do(ctx, func() (wire.State, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+call.route, bytes.NewReader(call.body))
		if err != nil {
			return wire.State{}, retry.Stop(err)
		}
		request.Header.Set("Authorization", "Bearer "+call.token)
		if call.body != nil {
			request.Method = http.MethodPost
			request.Header.Set("Content-Type", call.contentType)
		}
		if call.packed {
			request.Header.Set("Content-Encoding", "gzip")
		}
		response, err := client.Do(request)
		if err != nil {
			return wire.State{}, errors.Unwrap(err) // The outer error repeats the address.
		}
		defer response.Body.Close()
		return readState(response)
	})
}

func readState(response *http.Response) (state wire.State, err error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, wire.MaxMessageBytes))
	if err != nil {
		return state, err
	}
	status := &retry.StatusError{Code: response.StatusCode, Header: response.Header}
	var problem wire.Problem
	switch {
	case response.StatusCode/100 == 3:
		return state, fmt.Errorf("%w, and a redirect is never followed; give fleet.url the service's final address", status)
	case response.StatusCode != http.StatusOK && json.Unmarshal(body, &problem) == nil && problem.Error != "":
		return state, fmt.Errorf("%w: %.300s", status, problem.Error)
	case response.StatusCode != http.StatusOK:
		return state, status
	// A captive portal answers 200 too, and must not pass for a receipt.
	case json.Unmarshal(body, &state) != nil || state.ID == "":
		return state, retry.Stop(errors.New("the answer is not that of a fleet service; check fleet.url and the network"))
	}
	return state, nil
}

func isStatus(err error, code int) bool {
	status, ok := errors.AsType[*retry.StatusError](err)
	return ok && status.Code == code
}
