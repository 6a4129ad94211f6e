package schedule

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillvisa/skillvisa/internal/evaluate/config"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
)

const taskDefinition = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>%s</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
      <Repetition><Interval>PT%.0fM</Interval></Repetition>
      <RandomDelay>PT%.0fS</RandomDelay>
    </TimeTrigger>
  </Triggers>
  <Principals><Principal id="Author">%s</Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author"><Exec><Command>%s</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
`

// addTask needs no variables: a task gets those that are stored for its user.
func (s Schedule) addTask(p *Plan, j job) {
	const localSystem, allUsers = "S-1-5-18", "S-1-5-32-545"
	dir, name, principal := config.OrganisationFolder(), j.name, "<GroupId>"+allUsers+"</GroupId>"
	if j.system {
		principal = "<UserId>" + localSystem + "</UserId>"
	} else if !s.Managed {
		// Tasks share one list of names.
		name += "-" + strings.ReplaceAll(decisionlog.UserName(), `\`, "-")
		dir, principal = filepath.Join(s.Where.Home, "AppData", "Local", "skillvisa"), "<LogonType>InteractiveToken</LogonType>"
	}
	var arguments []string
	for _, argument := range j.argv[1:] {
		arguments = append(arguments, windowsWord(argument))
	}
	path := filepath.Join(dir, j.name+".xml")
	p.Files = append(p.Files, File{Path: path, UTF16: true, Content: fmt.Sprintf(taskDefinition,
		html.EscapeString(j.description), s.Every.Minutes(), s.jitter().Seconds(), principal,
		html.EscapeString(windowsWord(j.argv[0])), html.EscapeString(strings.Join(arguments, " ")))})
	p.Start = append(p.Start, []string{"schtasks", "/Create", "/F", "/TN", name, "/XML", path})
	p.Stop = append(p.Stop, []string{"schtasks", "/Delete", "/F", "/TN", name})
}

// windowsWord quotes an argument. Backslashes are doubled only before a quote.
func windowsWord(word string) string {
	word = regexp.MustCompile(`(\\*)"`).ReplaceAllString(word, `$1$1\"`)
	return `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
}

func (f File) bytes() []byte {
	if !f.UTF16 {
		return []byte(f.Content)
	}
	// This encoder replaces what is not valid, and never fails.
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(f.Content))
	return encoded
}
