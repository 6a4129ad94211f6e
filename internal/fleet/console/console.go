// Package console renders the fleet's pages. They change nothing and run no script, and each view has an address.
package console

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/output/look"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

//go:embed pages/*.html
var files embed.FS

//go:embed console.css
var ownStyle string

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"line":   escape.Line,
	"short":  prose.ShortDigest,
	"number": look.Number,
	"count":  look.Count,
	"time":   func(t time.Time) string { return t.UTC().Format(report.TimeLayout) },
	"list":   func(items ...any) []any { return items },
	"bar":    func(t store.Tally) look.Bar { return look.VerdictBar(t.Name, t.Denied, t.Warned, 0, t.Allowed) },
}).ParseFS(files, "pages/*.html"))

// Console reads a store. Whoever serves its Routes checks the viewer first.
type Console struct {
	Store *store.Store
	// SingleSignOn offers OIDC on the sign-in page.
	SingleSignOn bool
}

// view is what every template gets.
type view struct {
	// Section is the path of the navigation's present entry. Without one, there is no navigation.
	Title, Section string
	Query          url.Values
	Data           any
}

// With is the present address with one parameter changed, or dropped if value is empty.
func (v view) With(key, value string) template.URL {
	query := url.Values{}
	for name := range v.Query {
		query.Set(name, v.Query.Get(name))
	}
	if query.Set(key, value); value == "" {
		query.Del(key)
	}
	return template.URL("?" + query.Encode())
}

// Routes maps patterns to pages.
func (c Console) Routes() map[string]func(http.ResponseWriter, *http.Request) error {
	return map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":           page("overview", "Overview", "/", c.overview),
		"GET /hosts":         page("hosts", "Hosts", "/hosts", c.hosts),
		"GET /hosts/{id}":    page("host", "Host", "/hosts", c.host),
		"GET /skills":        page("subjects", "Inventory", "/skills", c.Subjects),
		"GET /subject":       page("subject", "Inventory", "/skills", c.subject),
		"GET /decisions":     page("decisions", "Decisions", "/decisions", c.decisions),
		"GET /waivers":       page("waivers", "Waivers", "/waivers", c.waivers),
		"GET /waiver":        page("subject", "Waiver", "/waivers", c.subject),
		"GET /requests":      page("requests", "Requests", "/requests", c.Requests),
		"GET /requests/{id}": page("request", "Request", "/requests", c.request),
	}
}

func page[T any](name, title, section string, find func(*http.Request) (T, error)) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := find(r)
		if err != nil {
			return err
		}
		return render(w, http.StatusOK, name, view{title, section, r.URL.Query(), data})
	}
}

func render(w http.ResponseWriter, status int, name string, v view) error {
	var whole bytes.Buffer
	for _, part := range []string{"top", name, "bottom"} {
		if err := pages.ExecuteTemplate(&whole, part, v); err != nil {
			return err
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, err := whole.WriteTo(w)
	return err
}

// SignIn asks who the viewer is. next is the address that they wanted, and problem why the last try failed.
func (c Console) SignIn(w http.ResponseWriter, status int, next, problem string) error {
	return render(w, status, "signin", view{Title: "Sign in", Data: map[string]any{"Next": next, "Problem": problem, "SingleSignOn": c.SingleSignOn}})
}

// Problem says why there is no page.
func (c Console) Problem(w http.ResponseWriter, status int, message string) {
	if status == http.StatusNotFound {
		message = "nothing is at this address, or it was deleted for its age"
	}
	_ = render(w, status, "problem", view{Title: http.StatusText(status), Data: strings.ToUpper(message[:1]) + message[1:] + "."})
}

// Style serves the look of the reports, and the little that the console adds.
func Style(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	w.Header().Set("Cache-Control", "max-age=300")
	_, err := io.WriteString(w, string(look.Style())+ownStyle)
	return err
}
