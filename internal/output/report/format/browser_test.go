package format

import (
	"path/filepath"
	"testing"

	"github.com/skillvisa/skillvisa/internal/dev/chromium"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
	"github.com/skillvisa/skillvisa/internal/output/report"
)

type browser struct {
	*chromium.Browser
	t *testing.T
}

func startBrowser(t *testing.T) *browser { return &browser{chromium.Start(t), t} }

func (b *browser) open(inventory *report.Inventory) {
	dir := testkit.Tree(b.t, map[string]string{"report.html": render(b.t, "html", inventory)})
	b.Open("file://" + filepath.Join(dir, "report.html"))
}
