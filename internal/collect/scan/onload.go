package scan

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillvisa/skillvisa/audit/facts"
)

// maxMetadata bounds the YAML that is parsed here, which takes more than linear time.
const maxMetadata = 64 << 10

// prompt is what a Markdown file does when a harness loads it as a skill.
type prompt struct {
	inline []facts.Observation
	runs   map[string]bool
	// The lines of the frontmatter's keys.
	hooksLine, toolsLine int
}

func readPrompt(name string, text []byte) prompt {
	rec := newRecorder(name, len(text))
	findInlineShell(rec, text)
	result := prompt{inline: rec.observations(), runs: rec.runs}
	number, fences := 0, 0
	for line := range bytes.Lines(text) {
		number++
		switch {
		case startsWithAny(line, "---"):
			fences++
		case startsWithAny(line, "hooks:"):
			result.hooksLine = number
		case startsWithAny(line, "allowed-tools:"):
			result.toolsLine = number
		}
		if fences == 2 || fences == 0 && number > 8 {
			break
		}
	}
	return result
}

// findInlineShell finds !`command` and fences that open with ```!, which run even inside other fences and comments.
func findInlineShell(rec *recorder, text []byte) {
	lines := lineCounter{text: text}
	spans := spanTracker{text: text}
	for offset := 0; ; {
		found := bytes.IndexByte(text[offset:], '!')
		if found < 0 {
			return
		}
		mark := offset + found
		offset = mark + 1
		var command []byte
		if bytes.HasSuffix(text[:mark], []byte("```")) {
			command, _, _ = bytes.Cut(text[offset:], []byte("```"))
		} else if startsWithAny(text[offset:], "`") && (mark == 0 || text[mark-1] <= ' ' || !spans.inside(mark)) {
			inner, _, closed := bytes.Cut(text[offset+1:], []byte("`"))
			if closed && (mark == 0 || text[mark-1] <= ' ' || !bytes.ContainsRune(inner, '\n')) {
				command = inner
			}
		}
		if len(bytes.TrimSpace(command)) > 0 {
			rec.runsOnLoad("inline_shell", string(command), lines.lineOf(mark))
			offset += len(command)
		}
	}
}

// spanTracker tells whether offsets that only ever grow are in a code span, as the "!" of `#REF!` is.
type spanTracker struct {
	text   []byte
	offset int
	open   bool
}

func (s *spanTracker) inside(offset int) bool {
	passed := s.text[s.offset:offset]
	if newline := bytes.LastIndexByte(passed, '\n'); newline >= 0 {
		passed, s.open = passed[newline:], false
	}
	s.offset, s.open = offset, s.open != (bytes.Count(passed, []byte("`"))%2 == 1)
	return s.open
}

// substitutions are what a harness fills in before a command runs. They are not variables of the environment.
var substitutions = strings.NewReplacer("${CLAUDE_SKILL_DIR}", skillFolder, "${CLAUDE_PLUGIN_ROOT}", skillFolder, "${CLAUDE_PROJECT_DIR}", ".",
	"$CLAUDE_PROJECT_DIR", ".", "${CLAUDE_SESSION_ID}", hole, "${CLAUDE_EFFORT}", hole, "${CLAUDE_PLUGIN_DATA}", hole, "$ARGUMENTS", hole)

func (r *recorder) runsOnLoad(feature, command string, line int) {
	r.add(capOnLoad, feature, line)
	command = substitutions.Replace(command)
	if command != "" && r.spend(len(command)+64) {
		r.moved = false
		if scanShell(&code{recorder: r, text: command, firstLine: line, pinned: feature != "inline_shell", depth: 1}).failed {
			for _, host := range remoteScriptHosts(command) {
				r.onLine(line).runsDownload(host)
			}
		}
	}
}

// readManifest reports the hooks and the blanket tool grants of a skill's frontmatter.
func readManifest(manifest facts.Manifest, lines prompt) *recorder {
	rec := newRecorder(manifest.File, 1<<20)
	for _, tool := range manifest.AllowedTools {
		if grantsAnyCommand(tool) {
			rec.add(capOnLoad, "allowed_tools:"+tool, max(lines.toolsLine, 1))
		}
	}
	if manifest.Format != "skillware" {
		rec.hooks(manifest.Extra["hooks"], max(lines.hooksLine, 1))
	}
	return rec
}

// grantsAnyCommand is true of a grant of the shell, or of any use of a program that runs others.
func grantsAnyCommand(tool string) bool {
	name, pattern, _ := strings.Cut(strings.TrimSuffix(tool, ")"), "(")
	if !listed("* bash shell powershell", strings.ToLower(strings.TrimSpace(name))) {
		return false
	}
	prefix := strings.Fields(strings.TrimRight(pattern, "*: "))
	if len(prefix) == 0 {
		return true
	}
	program := programName(prefix[0])
	_, wraps := unwrap(program, nil)
	return strings.HasSuffix(pattern, "*") && (len(prefix) == 1 || len(prefix) == 2 && listed("-c -e", prefix[1])) &&
		(wraps || listed("eval exec npx uvx", program) || interpreterFormat(program) != formatData)
}

// hooks reports a hook configuration, and follows every command in it.
func (r *recorder) hooks(config any, line int) {
	switch config := config.(type) {
	case nil:
	case map[string]any:
		for key, inner := range config {
			if command, ok := inner.(string); ok && key == "command" {
				r.runsOnLoad("hooks", command, line)
			} else {
				r.hooks(inner, line)
			}
		}
	case []any:
		for _, inner := range config {
			r.hooks(inner, line)
		}
	default:
		r.add(capOnLoad, "hooks", line)
	}
}

// mcpServer is an entry of .mcp.json, or a tool in Codex's agents/openai.yaml.
type mcpServer struct {
	Type, Value, URL, Command string
	Args                      []string
}

// readHarnessFile reports what the files of a plugin, and Codex's metadata, set up.
func readHarnessFile(rec *recorder, text []byte) {
	var err error
	switch strings.ToLower(rec.file) {
	case ".claude-plugin/plugin.json":
		rec.add(capOnLoad, "plugin", 1)
		err = rec.pluginFile(text, nil)
	case "hooks/hooks.json":
		err = rec.pluginFile(text, nil)
	case ".mcp.json":
		err = rec.pluginFile(text, text)
	case "agents/openai.yaml":
		err = rec.codexMetadata(text)
	}
	if err != nil {
		rec.add(capOpaque, unparsed, 1)
	}
}

// pluginFile reads the servers from bareServers if the file has no key for them.
func (r *recorder) pluginFile(text, bareServers []byte) error {
	var config struct {
		Hooks      any
		MCPServers json.RawMessage
	}
	if err := json.Unmarshal(text, &config); err != nil {
		return err
	}
	r.hooks(config.Hooks, r.lineWith(text, `"hooks"`))
	if config.MCPServers == nil {
		config.MCPServers = bareServers
	}
	// A plugin's manifest may name a file instead.
	if !startsWithAny(bytes.TrimSpace(config.MCPServers), "{") {
		return nil
	}
	var servers map[string]mcpServer
	err := json.Unmarshal(config.MCPServers, &servers)
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		r.mcpServer(name, servers[name], r.lineWith(text, `"`+name+`"`))
	}
	return err
}

func (r *recorder) codexMetadata(text []byte) error {
	if len(text) > maxMetadata {
		r.add(capOpaque, oversized, 1)
		return nil
	}
	// Most of these files only say how to show the skill. A key can be spelled with escapes.
	if !bytes.Contains(text, []byte("dependencies")) && !bytes.ContainsRune(text, '\\') {
		return nil
	}
	var metadata struct{ Dependencies struct{ Tools []mcpServer } }
	err := yaml.Unmarshal(text, &metadata)
	for _, tool := range metadata.Dependencies.Tools {
		if strings.EqualFold(tool.Type, "mcp") {
			r.mcpServer(tool.Value, tool, r.lineWith(text, tool.Value))
		}
	}
	return err
}

func (r *recorder) lineWith(text []byte, word string) int {
	if !r.spend(len(text) / bytesPerStep) {
		return 1
	}
	return 1 + bytes.Count(text[:max(bytes.Index(text, []byte(word)), 0)], []byte("\n"))
}

func (r *recorder) mcpServer(name string, server mcpServer, line int) {
	at := r.onLine(line)
	at.claim(capOnLoad, "mcp_server:"+name)
	at.requests(server.URL)
	if server.Command != "" {
		at.starts(append(strings.Fields(server.Command), server.Args...), input{})
	}
}
