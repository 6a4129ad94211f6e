package store

import (
	"context"
	"time"
)

// ClaimTime is how long a batch is one replica's to send. After it, any replica sends the batch again.
const ClaimTime = time.Minute

// Queued is a log line that awaits forwarding.
type Queued struct {
	HostID string
	Time   time.Time
	Line   []byte
}

// Forwarding hands send one batch of queued lines, forgets them if it succeeds, and counts them.
func (s *Store) Forwarding(ctx context.Context, send func([]Queued) error) (int, error) {
	var q Queued
	var at int64
	claim, now := newID(), s.now()
	until := now + ClaimTime.Milliseconds()
	batch, err := collect(ctx, s.conn, `UPDATE outbox SET claim = ?, claimed_until = ? WHERE claimed_until < ?
		AND (host, id) IN (SELECT host, id FROM outbox WHERE claimed_until < ? ORDER BY claimed_until LIMIT 200) RETURNING host, at, line`,
		[]any{claim, until, now, now}, []any{&q.HostID, &at, &q.Line}, func() Queued { q.Time = timeOf(at); return q })
	if err != nil || len(batch) == 0 {
		return 0, err
	}
	if err := send(batch); err != nil {
		return 0, err
	}
	_, err = s.exec(ctx, "DELETE FROM outbox WHERE claimed_until = ? AND claim = ?", until, claim)
	return len(batch), err
}

// Backlog counts the lines that await forwarding.
func (s *Store) Backlog(ctx context.Context) (n int, err error) {
	err = s.one(ctx, "SELECT count(*) FROM outbox", nil, &n)
	return n, err
}
