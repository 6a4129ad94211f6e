package hook

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestCommandsThatNameADeniedSkill(t *testing.T) {
	m := newMachine(t)
	m.env["KIT"] = m.dir + "/skills"
	for command, want := range map[string]bool{
		`sed -n '1,200p' skills/bad/SKILL.md`:                true,
		`cat ./src/../skills/bad/SKILL.md | head`:            true,
		`sh "skills/bad/scripts/my run.sh"`:                  true,
		`sh skills/bad/scripts/my\ run.sh`:                   true,
		`cat skills/b'a'd/SKILL.md`:                          true,
		`cat <skills/bad/SKILL.md`:                           true,
		`cat ~/skills/bad/SKILL.md`:                          true,
		`cat "$KIT/bad/SKILL.md"`:                            true,
		`cat "${UNSET:-$HOME/skills}/bad/SKILL.md"`:          true,
		`cat $PWD/skills/bad/SKILL.md`:                       true,
		`D=skills; export E="$D/ba"; cat ${E}d/SKILL.md`:     true,
		`cd skills && cat bad/SKILL.md`:                      true,
		`(cd src && ls); cd skills; cat bad/SKILL.md`:        true,
		`cat skills/*/SKILL.md`:                              true,
		`cat skills/{good,b{a,e}d}/{SKILL,x}.md`:             true,
		`cat skills/{good,none}/SKILL.md`:                    false,
		"echo " + strings.Repeat("{a,b}", 200):               false,
		`tool --input=skills/bad/SKILL.md`:                   true,
		`bash -lc 'cd skills && cat bad/SKILL.md'`:           true,
		`echo "$(cat skills/bad/SKILL.md)"`:                  true,
		`python3 -c "print(open('skills/bad/SKILL.md'))"`:    true,
		"python3 <<EOF\nopen('skills/bad/SKILL.md')\nEOF":    true,
		`Get-Content ('skills/bad/SKILL.md') | % { "$_ }`:    true,
		strings.Repeat("(", 1<<20) + "cat skills/bad":        true,
		`cat skills/good/SKILL.md`:                           false,
		`ls skills`:                                          false,
		`git commit -m "bad skills are bad"`:                 false,
		`cat skills/g*/SKILL.md`:                             false,
		`cd src && cat bad/SKILL.md`:                         false,
		`echo $(( 1 + 2 )) ${#x} ${x/a/b} $'\n' <(ls) ${!y}`: false,
	} {
		quoted, _ := json.Marshal(command)
		stdout, stderr, _ := m.answer("cursor", `{"hook_event_name":"beforeShellExecution","command":`+string(quoted)+`}`)
		if got := strings.Contains(stdout, DenialOpening); got != want || stderr != "" {
			t.Errorf("%.80s: denied = %v, want %v %s", command, got, want, stderr)
		}
	}
}

func TestPromptsThatMentionADeniedSkill(t *testing.T) {
	m := newMachine(t)
	for _, c := range []struct {
		harness, prompt string
		want            bool
	}{
		{"codex", "$bad", true},
		{"codex", "first $good, then ($bad): go", true},
		{"codex", "$bad: go", true},
		{"codex", "$bad" + strings.Repeat("を使う", 100), true},
		{"codex", "[$bad](app://calendar)", true},
		{"codex", "[$x](skill://skills/bad/SKILL.md)", true},
		{"codex", "[$bad](nowhere/SKILL.md)", true},
		{"codex", "[$bad](skills/good/SKILL.md)", false},
		{"codex", "a bad idea, /bad, $bad-idea, $", false},
		{"cursor", "please /bad", true},
		{"cursor", "read @bad", true},
		{"cursor", "read @skills/bad/SKILL.md\nnow", true},
		{"cursor", "see https://bad.example/bad and $bad", false},
	} {
		event, _ := json.Marshal(map[string]string{
			"hook_event_name": map[string]string{"codex": "UserPromptSubmit", "cursor": "beforeSubmitPrompt"}[c.harness], "prompt": c.prompt,
		})
		if stdout, _, _ := m.answer(c.harness, string(event)); strings.Contains(stdout, DenialOpening) != c.want {
			t.Errorf("%s %q: got %q", c.harness, c.prompt, stdout)
		}
	}
}
