package scan

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skillvisa/skillvisa/audit/facts"
)

type snippet struct {
	name, source string
	want         []string
}

func readSnippets(t testing.TB, pattern string) []snippet {
	t.Helper()
	archives, err := filepath.Glob(filepath.Join("testdata", "snippets", pattern+".txtar"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("no snippets match %s: %v", pattern, err)
	}
	var snippets []snippet
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			name, labels, _ := strings.Cut(file.Name, ":")
			snippets = append(snippets, snippet{name, string(file.Data), splitLabels(labels)})
		}
	}
	return snippets
}

func splitLabels(labels string) []string {
	var list []string
	for label := range strings.SplitSeq(labels, ",") {
		if label = strings.TrimSpace(label); label != "" {
			list = append(list, label)
		}
	}
	slices.Sort(list)
	return list
}

func labelsOf(observed []facts.Observation) []string {
	var labels []string
	for _, seen := range observed {
		labels = append(labels, seen.Capability+" "+seen.Value)
	}
	slices.Sort(labels)
	return labels
}

// TestSnippets prints precision and recall with -v.
func TestSnippets(t *testing.T) {
	for _, language := range []string{"python", "javascript", "shell"} {
		t.Run(language, func(t *testing.T) {
			var right, reported, labelled int
			for _, snippet := range readSnippets(t, language) {
				got := labelsOf(scanFile(snippet.name, []byte(snippet.source), false).observed)
				reported, labelled = reported+len(got), labelled+len(snippet.want)
				for _, label := range got {
					if slices.Contains(snippet.want, label) {
						right++
					}
				}
				if !slices.Equal(got, snippet.want) {
					t.Errorf("%s: got %q, want %q", snippet.name, got, snippet.want)
				}
			}
			t.Logf("precision %d of %d, recall %d of %d", right, reported, right, labelled)
		})
	}
}
