package format

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/escape"
	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/output/look"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

//go:embed html
var assets embed.FS

// writeHTML renders everything on this side, so that the page reads without its script, which only
// searches, sorts and folds. The page's own policy lets nothing load and nothing else run.
func writeHTML(out *bufio.Writer, inventory *report.Inventory) error {
	page := newPage(inventory)
	page.Style, page.Script = look.Style(), template.JS(asset("page.js"))
	page.SecurityPolicy = fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'",
		sourceHash(string(page.Style)), sourceHash(string(page.Script)))
	source := asset("page.html") + asset("overview.html") + asset("inventory.html") + asset("fleet.html") + asset("period.html") + asset("governance.html")
	parsed, err := template.New("").Funcs(pageFunctions()).Parse(unindent(source))
	if err != nil {
		return err
	}
	return parsed.ExecuteTemplate(visibleWriter{out}, "page", page)
}

func asset(name string) string {
	content, _ := assets.ReadFile("html/" + name)
	return string(textfile.UnixLines(content))
}

// unindent drops the templates' layout, which would otherwise be repeated for every skill.
func unindent(source string) string {
	var joined strings.Builder
	for line := range strings.Lines(source) {
		joined.WriteString(strings.TrimSpace(line))
	}
	return joined.String()
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// visibleWriter spells out control and hidden characters, wherever on the page they are.
// A template writes each value whole, so no character is split between calls.
type visibleWriter struct{ io.Writer }

func (w visibleWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.Writer, escape.Text(string(text)))
	return len(text), err
}

func pageFunctions() template.FuncMap {
	return template.FuncMap{
		"count":       look.Count,
		"number":      look.Number,
		"finding":     findingText,
		"short":       prose.ShortDigest,
		"few":         prose.Few,
		"level":       levelWord,
		"waiver":      waiverText,
		"change":      changeDetail,
		"subject":     changeSubject,
		"policy":      policyText,
		"line":        escape.Line,
		"findingKeys": findingKeys,
		"controlKeys": controlKeys,
		"groups":      ruleGroups,
		"rank":        report.Rank,
		"join":        func(items []string) string { return strings.Join(items, ", ") },
		"time":        func(t time.Time) string { return t.UTC().Format(report.TimeLayout) },
		"class":       func(outcome report.Outcome) string { return strings.ReplaceAll(outcome.String(), " ", "-") },
	}
}
