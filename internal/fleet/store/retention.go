package store

import (
	"context"
	"errors"
	"time"
)

// Prune deletes all that is older than a number of whole days. A host that is not retired stays listed, as silent.
func (s *Store) Prune(ctx context.Context, days int) error {
	start := s.Now().UTC().Truncate(day).AddDate(0, 0, -days)
	cutoff, id := start.UnixMilli(), ""
	const outlived = "contents <> '' AND NOT EXISTS (SELECT 1 FROM audits a WHERE a.host = hosts.id AND a.digest = hosts.audit AND a.received >= ?)"
	silent, err := collect(ctx, s.conn, "SELECT id FROM hosts WHERE "+outlived, []any{cutoff}, []any{&id}, func() string { return id })
	if err != nil {
		return err
	}
	for _, host := range silent {
		err := s.transact(ctx, func(tx conn) error {
			// An audit may have come since the list was made.
			if err := tx.change(ctx, "UPDATE hosts SET contents = '', skills = 0, denied = 0 WHERE id = ? AND "+outlived, host, cutoff); err != nil {
				return err
			}
			return tx.replaceHoldings(ctx, host, nil, tallies{})
		})
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	for _, old := range []struct {
		table, key, condition string
		before                any
	}{
		{"audits", "host, digest", "received < ?", cutoff},
		{"documents", "digest", "used < ?", cutoff},
		{"decisions", "host, id", "at < ?", cutoff},
		{"outbox", "host, id", "at < ?", cutoff},
		{"loads", "kind, name, host", "at < ?", cutoff},
		{"log_problems", "host, at", "at < ?", cutoff},
		{"requests", "id", "received < ?", cutoff},
		{"tokens", "id", "expires < ?", s.now()},
		{"tallies", "kind, name", "kind IN ('coverage', 'decisions') AND name < ?", start.Format(time.DateOnly)},
		{"tallies", "kind, name", "denied + warned + allowed = ? AND NOT " + wasLoaded, 0},
	} {
		// Small steps keep uploads from waiting.
		for deleted := int64(1); deleted > 0; {
			deleted, err = s.exec(ctx, "DELETE FROM "+old.table+" WHERE "+old.condition+" AND ("+old.key+") IN (SELECT "+old.key+" FROM "+old.table+
				" WHERE "+old.condition+" LIMIT 5000)", old.before, old.before)
			if err != nil {
				return err
			}
		}
	}
	// A retired host's digest stays, so that its credential is still refused.
	_, err = s.exec(ctx, "UPDATE hosts SET name = 'deleted', user_name = '', hooks = NULL WHERE retired > 0 AND retired < ? AND name <> 'deleted'", cutoff)
	return err
}
