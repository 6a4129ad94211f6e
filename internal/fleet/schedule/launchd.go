package schedule

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
)

const propertyList = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
%s  </array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>RunAtLoad</key><true/>
  <key>StartInterval</key><integer>%.0f</integer>
  <key>ProcessType</key><string>Background</string>
</dict>
</plist>
`

func (s Schedule) addLaunchd(p *Plan, j job) {
	dir, domain := filepath.Join(s.Where.Home, "Library", "LaunchAgents"), fmt.Sprintf("gui/%d", os.Getuid())
	if j.system {
		dir, domain = filepath.Join(workdir.SystemPrefix, "/Library/LaunchDaemons"), "system"
	} else if s.Managed {
		// Each user gets it at their next login.
		dir, domain = filepath.Join(workdir.SystemPrefix, "/Library/LaunchAgents"), ""
	}
	var arguments, env string
	// launchd has no random delay of its own.
	for _, argument := range slices.Concat(j.argv, []string{"--jitter", s.jitter().String()}) {
		arguments += "    <string>" + html.EscapeString(argument) + "</string>\n"
	}
	for _, variable := range j.env {
		name, value, _ := strings.Cut(html.EscapeString(variable), "=")
		env += "    <key>" + name + "</key><string>" + value + "</string>\n"
	}
	label := "dev." + strings.ReplaceAll(j.name, "-", ".")
	path := filepath.Join(dir, label+".plist")
	p.Files = append(p.Files, File{Path: path, Content: fmt.Sprintf(propertyList, label, arguments, env, s.Every.Seconds())})
	if domain != "" {
		p.Start = append(p.Start, []string{"launchctl", "bootstrap", domain, path})
		p.Stop = append(p.Stop, []string{"launchctl", "bootout", domain + "/" + label})
	}
}
