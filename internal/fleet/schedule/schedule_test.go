package schedule

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/base/textfile"
	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

const awkward = `a "b" <&> $c 5% \`

func plan(t *testing.T, system string, managed bool) *Plan {
	t.Helper()
	top := testkit.Machine(t, nil)
	p, err := Schedule{
		Where: workdir.Place{Home: filepath.Join(top, "home")}, OS: system, Managed: managed, Every: time.Hour,
		Binary: "/opt/my tools/skillvisa", Flags: []string{"--config", awkward}, Env: []string{"PATH=" + awkward},
	}.Plan()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSystemdUnits(t *testing.T) {
	const quoted = `a \"b\" <&> $c 5%% \\"`
	files := plan(t, "linux", true).Files
	for i, want := range map[int]string{
		0: `Environment="PATH=` + quoted + "\n" + `ExecStart=":/opt/my tools/skillvisa" "sync" "--config" "` + quoted + "\n",
		1: "OnUnitInactiveSec=3600\nRandomizedDelaySec=900\n",
		3: "1h\n" + `ExecStart=":/opt/my tools/skillvisa" "sync" "--org"` + "\n",
	} {
		if !strings.Contains(files[i].Content, want) {
			t.Errorf("%s lacks %s:\n%s", files[i].Path, want, files[i].Content)
		}
	}
}

func TestXMLJobsHoldTheirArguments(t *testing.T) {
	for system, want := range map[string][][]string{
		"darwin":  {{"/opt/my tools/skillvisa", awkward, "--jitter", "15m0s", "3600"}, {"--org"}},
		"windows": {{`"/opt/my tools/skillvisa"`, `"sync" "--config" "a \"b\" <&> $c 5% \\"`, "PT60M", "PT900S", "S-1-5-32-545"}, {`"sync" "--org"`, "S-1-5-18"}},
	} {
		for i, file := range plan(t, system, true).Files {
			text, _ := textfile.Decode(file.bytes())
			decoder := xml.NewDecoder(strings.NewReader(string(text)))
			decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
			var values []string
			token, err := decoder.Token()
			for ; err == nil; token, err = decoder.Token() {
				if value, ok := token.(xml.CharData); ok {
					values = append(values, string(value))
				}
			}
			if !errors.Is(err, io.EOF) || slices.ContainsFunc(want[i], func(value string) bool { return !slices.Contains(values, value) }) {
				t.Errorf("%s: %v; want %q in\n%s", file.Path, err, want[i], text)
			}
		}
	}
}

func TestFilesComeAndGo(t *testing.T) {
	for _, system := range []string{"darwin", "windows", runtime.GOOS} {
		p := plan(t, system, false)
		if p.Installed() || p.Write() != nil || p.Write() != nil || !p.Installed() || p.Remove() != nil || p.Installed() {
			t.Errorf("%s: %+v", system, p.Files)
		}
	}
}

func TestWhatNoSchedulerCanHoldIsRefused(t *testing.T) {
	for want, s := range map[string]Schedule{
		"between 5m and 24h": {OS: "linux", Every: time.Second},
		"control character":  {OS: "linux", Every: time.Hour, Managed: true, Flags: []string{"a\nExecStartPre=b"}},
		"have cron":          {OS: "plan9", Every: time.Hour, Managed: true},
	} {
		if _, err := s.Plan(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASystemJobNeedsAProtectedBinary(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it goes by file modes")
	}
	binary := filepath.Join(testkit.Tree(t, map[string]string{"bin/skillvisa": ""}), "bin", "skillvisa")
	if err := CheckBinary(binary); err != nil {
		t.Error(err)
	}
	if err := os.Chmod(filepath.Dir(binary), 0o777); err != nil || CheckBinary(binary) == nil {
		t.Errorf("a folder that all can write was accepted (%v)", err)
	}
}
