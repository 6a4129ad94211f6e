package store

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/fleet/wire"
)

// Kinds of token. A session is a viewer's stay in the console.
const (
	Enrol   = "enrol"
	Viewer  = "viewer"
	Session = "session"
)

// Token describes a secret, of which only the digest is kept.
type Token struct {
	ID, Kind, Label string
	// Parent is the ID of the token that opened a session, if one did.
	Parent             string
	Expires, Withdrawn time.Time
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// NewToken stores a token with the given Kind, Label, Parent and Expires.
func (s *Store) NewToken(ctx context.Context, t Token) (id, secret string, err error) {
	id, secret = newID(), "skillvisa_"+t.Kind+"_"+rand.Text()
	_, err = s.exec(ctx, "INSERT INTO tokens (id, digest, kind, label, parent, expires) VALUES (?, ?, ?, ?, ?, ?)",
		id, wire.Digest([]byte(secret)), t.Kind, t.Label, t.Parent, t.Expires.UnixMilli())
	return id, secret, err
}

// CheckToken gives ErrNotFound unless the secret is a token of this kind that still holds.
func (s *Store) CheckToken(ctx context.Context, kind, secret string) (Token, error) {
	t, expires := Token{Kind: kind}, int64(0)
	err := s.one(ctx, `SELECT id, label, expires FROM tokens t WHERE digest = ? AND kind = ? AND expires > ? AND withdrawn = 0
		AND (parent = '' OR EXISTS (SELECT 1 FROM tokens p WHERE p.id = t.parent AND p.withdrawn = 0 AND p.expires > ?))`,
		[]any{wire.Digest([]byte(secret)), kind, s.now(), s.now()}, &t.ID, &t.Label, &expires)
	t.Expires = timeOf(expires)
	return t, err
}

// Withdraw ends a token and the sessions that it opened. Hosts that it enrolled stay.
func (s *Store) Withdraw(ctx context.Context, id string) error {
	return s.change(ctx, "UPDATE tokens SET withdrawn = ? WHERE id = ?", s.now(), id)
}

// Tokens lists those that have not expired.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	var t Token
	var expires, withdrawn int64
	return collect(ctx, s.conn, "SELECT id, kind, label, parent, expires, withdrawn FROM tokens WHERE expires > ? ORDER BY kind, expires, id",
		[]any{s.now()}, []any{&t.ID, &t.Kind, &t.Label, &t.Parent, &expires, &withdrawn}, func() Token {
			t.Expires, t.Withdrawn = timeOf(expires), timeOf(withdrawn)
			return t
		})
}
