// Package look holds the stylesheet and the charts that every page shares.
package look

import (
	_ "embed"
	"fmt"
	"html/template"
	"strconv"

	"github.com/skillvisa/skillvisa/internal/base/prose"
	"github.com/skillvisa/skillvisa/internal/base/textfile"
)

//go:embed page.css
var style []byte

// Style is the stylesheet. It loads nothing, and no chart needs a style attribute.
func Style() template.CSS { return template.CSS(textfile.UnixLines(style)) }

// Number groups digits in threes.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count is a Number with its noun.
func Count(n int, noun string) string { return Number(n) + " " + prose.Plural(n, noun) }
