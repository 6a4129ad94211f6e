package store

import (
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// conn is the pool or one transaction. Its queries mark parameters with ?.
type conn struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	postgres bool
}

// label makes any text safe to show, and fit for a column and an index: PostgreSQL takes neither NUL nor long keys.
func label(text string) string {
	const longest = 500
	text = escape.Line(text[:min(len(text), 2*longest)])
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

// bind passes every string through label. What must stay exact is stored as bytes.
func (c conn) bind(query string, args []any) (string, []any) {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = label(text)
		}
	}
	if !c.postgres {
		return query, args
	}
	parts := strings.Split(query, "?")
	for i := 1; i < len(parts); i++ {
		parts[i] = "$" + strconv.Itoa(i) + parts[i]
	}
	return strings.Join(parts, ""), args
}

func (c conn) exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	query, args = c.bind(query, args)
	result, err := c.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// change is exec for a statement that must find its row.
func (c conn) change(ctx context.Context, query string, args ...any) error {
	changed, err := c.exec(ctx, query, args...)
	if err == nil && changed == 0 {
		return ErrNotFound
	}
	return err
}

// errEnough ends each early, without an error.
var errEnough = errors.New("enough rows")

// each scans every row into the same places. visit must not query: it would wait for a second connection.
func (c conn) each(ctx context.Context, query string, args, into []any, visit func() error) error {
	query, args = c.bind(query, args)
	rows, err := c.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

func (c conn) one(ctx context.Context, query string, args []any, into ...any) error {
	found := false
	err := c.each(ctx, query, args, into, func() error { found = true; return nil })
	if err == nil && !found {
		return ErrNotFound
	}
	return err
}

// collect lists what item makes of each row.
func collect[T any](ctx context.Context, c conn, query string, args, into []any, item func() T) ([]T, error) {
	items := []T{}
	err := c.each(ctx, query, args, into, func() error { items = append(items, item()); return nil })
	return items, err
}

const rowsAtOnce = 100

func marks(n int) string { return "(" + strings.Repeat(",?", n)[1:] + ")" }

// insert adds rows in their order, many at a time.
func (c conn) insert(ctx context.Context, table string, rows [][]any, onConflict string) error {
	for some := range slices.Chunk(rows, rowsAtOnce) {
		values := strings.Repeat(","+marks(len(some[0])), len(some))[1:]
		if _, err := c.exec(ctx, "INSERT INTO "+table+" VALUES "+values+" "+onConflict, slices.Concat(some...)...); err != nil {
			return err
		}
	}
	return nil
}

// eachIn is each for a query that ends in IN, over any number of keys.
func (c conn) eachIn(ctx context.Context, query string, args, keys, into []any, visit func() error) error {
	for some := range slices.Chunk(keys, rowsAtOnce) {
		if err := c.each(ctx, query+" "+marks(len(some)), slices.Concat(args, some), into, visit); err != nil {
			return err
		}
	}
	return nil
}

// where gathers conditions.
type where struct {
	text string
	args []any
}

func (w *where) and(condition string, args ...any) {
	w.text, w.args = w.text+" AND "+condition, append(w.args, args...)
}

func (w *where) equal(column, value string) {
	if value != "" {
		w.and(column+" = ?", value)
	}
}

func (w *where) contains(column, text string) {
	if text = strings.TrimSpace(text); text != "" {
		w.and("lower("+column+") LIKE lower(?) ESCAPE '!'", "%"+strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(label(text))+"%")
	}
}

// PageSize is the length of a whole page.
const PageSize = 50

var pageLimit = fmt.Sprint(" LIMIT ", PageSize+1)

// Page is a part of a list. Next is the cursor of the following part, or empty at the end.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"`
}

// position is where a list goes on. A list uses the fields that it is sorted by.
type position struct {
	Name, Key  string `json:",omitempty"`
	At, Number int64  `json:",omitempty"`
}

func readCursor(cursor string) (p position, err error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if cursor != "" && (err != nil || json.Unmarshal(text, &p) != nil) {
		return p, fmt.Errorf("%w: after must be the next of an earlier page", ErrMalformed)
	}
	return p, nil
}

// pageOf takes one item more than a page holds as the sign that the list goes on.
func pageOf[T any](items []T, at func(T) position) Page[T] {
	if len(items) <= PageSize {
		return Page[T]{Items: items}
	}
	cursor, _ := json.Marshal(at(items[PageSize-1]))
	return Page[T]{items[:PageSize], base64.RawURLEncoding.EncodeToString(cursor)}
}
