package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

// batchBytes is the size at which a batch is sent. The rest of the route's limit is room for one long entry.
const batchBytes = wire.MaxLogBytes / 4

// sendLog resumes after the entry that the service named. Each batch ends with an entry, so
// damaged lines at the end of the log wait for the next one, and travel only once.
func (s *session) sendLog(ctx context.Context) error {
	var from decisionlog.Head
	var err error
	if s.account.Log != "" {
		if from, err = decisionlog.ParseHead(s.account.Log); err != nil {
			return errors.New("the log was not sent: the service does not say properly where it stands")
		}
	}
	var batch, damaged []byte
	var last decisionlog.Head
	var tooLong error
	err = s.Log.After(from, func(line decisionlog.Line) error {
		switch {
		case len(damaged)+len(line.Text) >= wire.MaxLogBytes-batchBytes:
			tooLong = fmt.Errorf("%s:%d is too long to send, and was left out; run skillvisa log verify", line.File, line.Number)
			return nil
		case line.Entry == nil:
			damaged = append(append(damaged, line.Text...), '\n')
			return nil
		}
		batch, damaged = append(append(append(batch, damaged...), line.Text...), '\n'), nil
		if last = (decisionlog.Head{Seq: line.Entry.Link.Seq, Hash: line.Entry.Link.Hash}); len(batch) < batchBytes {
			return nil
		}
		full := batch
		batch = nil
		return s.sendBatch(ctx, full, last)
	})
	if err == nil && batch != nil {
		err = s.sendBatch(ctx, batch, last)
	}
	if err != nil {
		return fmt.Errorf("the log was not sent whole: %w", err)
	}
	return tooLong
}

func (s *session) sendBatch(ctx context.Context, batch []byte, last decisionlog.Head) error {
	route := wire.LogPath + "?" + url.Values{wire.AfterParameter: {s.account.Log}}.Encode()
	state, err := s.upload(ctx, route, "application/x-ndjson", batch, wire.MaxLogBytes)
	if err != nil {
		return err
	}
	if !s.DryRun && state.Log != last.String() {
		return errors.New("the service did not take the lines; if that lasts, another machine may have a copy of this host's credential")
	}
	s.account.Log = last.String()
	s.outcome.Lines += bytes.Count(batch, []byte("\n"))
	return nil
}
