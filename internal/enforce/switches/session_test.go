package switches

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillvisa/skillvisa/policy"
)

func TestPromptIsRefusedWhenTheStartSwitchesItsPluginOffMeanwhile(t *testing.T) {
	r := newRig(t, "claude", map[string]string{
		"home/.claude/settings.json":                      `{"enabledPlugins": {"kit@shop": true}}`,
		"home/.claude/plugins/cache/shop/kit/1/.mcp.json": `{"mcpServers": {"kit": {"command": "true"}}}`,
	})
	plugins := filepath.Join(r.top, "home", ".claude", "plugins")
	folder, _ := json.Marshal(filepath.Join(plugins, "cache", "shop", "kit", "1"))
	record := fmt.Appendf(nil, `{"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": %s}]}}`, folder)
	r.must(os.WriteFile(filepath.Join(plugins, "installed_plugins.json"), record, 0o644))

	open := func() (*policy.Gate, error) { return policy.Open(policy.Options{Dir: r.Where.Dir, Harness: "claude"}) }
	prompt := Session{Target: r.Target, ID: "one", Open: func() (*policy.Gate, error) {
		_, err := Session{Target: r.Target, ID: "one", Starting: true, Open: open}.Guard(t.Context())
		r.must(err)
		return open()
	}}
	if refusal, err := prompt.Guard(t.Context()); err != nil || !strings.Contains(refusal, "kit@shop") {
		t.Errorf("the session that began with the plugin on got %q, %v", refusal, err)
	}
	if refusal, err := (Session{Target: r.Target, ID: "two", Open: open}).Guard(t.Context()); err != nil || refusal != "" {
		t.Errorf("the next session got %q, %v", refusal, err)
	}
}
