package schedule

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const serviceUnit = `[Unit]
Description=%s

[Service]
Type=oneshot
WorkingDirectory=/
Nice=10
TimeoutStartSec=1h
%sExecStart=%s
`

const timerUnit = `[Unit]
Description=%s

[Timer]
OnActiveSec=60
OnUnitInactiveSec=%.0f
RandomizedDelaySec=%.0f

[Install]
WantedBy=timers.target
`

func (s Schedule) addSystemd(p *Plan, j job) {
	dir, systemctl := filepath.Join(s.Where.Home, ".config", "systemd", "user"), []string{"systemctl", "--user"}
	switch base := os.Getenv("XDG_CONFIG_HOME"); {
	case j.system:
		dir, systemctl = filepath.Join(workdir.SystemPrefix, "/etc/systemd/system"), []string{"systemctl"}
	case s.Managed:
		// Each user's manager takes it up when it next starts.
		dir, systemctl = filepath.Join(workdir.SystemPrefix, "/etc/systemd/user"), nil
	case filepath.IsAbs(base):
		dir = filepath.Join(base, "systemd", "user")
	}
	var env string
	for _, variable := range j.env {
		env += "Environment=" + unitWord(variable) + "\n"
	}
	// The colon keeps systemd from expanding a $.
	words := []string{unitWord(":" + j.argv[0])}
	for _, argument := range j.argv[1:] {
		words = append(words, unitWord(argument))
	}
	timer := j.name + ".timer"
	p.Files = append(p.Files,
		File{Path: filepath.Join(dir, j.name+".service"), Content: fmt.Sprintf(serviceUnit, j.description, env, strings.Join(words, " "))},
		File{Path: filepath.Join(dir, timer), Content: fmt.Sprintf(timerUnit, j.description, s.Every.Seconds(), s.jitter().Seconds())},
		File{Path: filepath.Join(dir, "timers.target.wants", timer), Link: "../" + timer},
	)
	if systemctl != nil {
		p.Start = append(p.Start, append(systemctl, "daemon-reload"), append(systemctl, "restart", timer))
		p.Stop = append(p.Stop, append(systemctl, "stop", timer))
	}
}

func unitWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
}
