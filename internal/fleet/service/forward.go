package service

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"

	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

// Collector takes logs over OTLP/HTTP, as JSON.
type Collector struct {
	// URL is whole, as in https://collector.example.com/v1/logs.
	URL    string
	Header http.Header
}

// Forward sends all that is queued. A batch that fails stays queued, so each decision arrives at least once.
func (c Collector) Forward(ctx context.Context, db *store.Store) error {
	for {
		if sent, err := db.Forwarding(ctx, func(batch []store.Queued) error { return c.send(ctx, batch) }); err != nil || sent == 0 {
			return err
		}
	}
}

type object = map[string]any

func attributes(key, value string) []object {
	return []object{{"key": key, "value": object{"stringValue": value}}}
}

// send makes each line the body of a record, unchanged, so that its chain can be checked there too.
func (c Collector) send(ctx context.Context, batch []store.Queued) error {
	records := make([]object, len(batch))
	for i, q := range batch {
		records[i] = object{
			"timeUnixNano": strconv.FormatInt(q.Time.UnixNano(), 10), "body": object{"stringValue": string(q.Line)}, "attributes": attributes("host.id", q.HostID),
		}
	}
	body, err := json.Marshal(object{"resourceLogs": []object{{
		"resource":  object{"attributes": attributes("service.name", "skillvisa")},
		"scopeLogs": []object{{"scope": object{"name": "skillvisa-fleet"}, "logRecords": records}},
	}}})
	if err != nil {
		return err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	maps.Copy(post.Header, c.Header)
	post.Header.Set("Content-Type", "application/json")
	response, err := outbound().Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(io.LimitReader(response.Body, wire.MaxMessageBytes)); response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered %s: %.200q", response.Status, answer)
	}
	return nil
}
