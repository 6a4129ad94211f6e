// Package prompt asks questions of a person at a terminal.
package prompt

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/skillvisa/skillvisa/internal/base/escape"
)

// Person is whoever sits at a terminal.
type Person struct {
	in  *bufio.Reader
	out io.Writer
}

// New asks on out, and reads the answers from in.
func New(in io.Reader, out io.Writer) *Person { return &Person{bufio.NewReader(in), out} }

// Say prints one line.
func (p *Person) Say(format string, args ...any) {
	fmt.Fprintln(p.out, escape.Line(fmt.Sprintf(format, args...)))
}

// Ask returns one line. The error is io.EOF once the person has ended their input.
func (p *Person) Ask(question string) (string, error) {
	fmt.Fprint(p.out, escape.Line(question), " ")
	answer, err := p.in.ReadString('\n')
	if err != nil {
		fmt.Fprintln(p.out)
	}
	return strings.TrimSpace(answer), err
}

// Choose asks until the answer is one of the choices or its first letter. An empty answer is the first choice.
func (p *Person) Choose(question string, choices ...string) (string, error) {
	for {
		answer, err := p.Ask(fmt.Sprintf("%s [%s; default %s]", question, strings.Join(choices, ", "), choices[0]))
		if err != nil {
			return "", err
		}
		for _, choice := range choices {
			if answer := strings.ToLower(answer); answer == "" || answer == choice || answer == choice[:1] {
				return choice, nil
			}
		}
	}
}

// Agrees is true only for a yes.
func (p *Person) Agrees(question string) bool {
	answer, _ := p.Choose(question, "no", "yes")
	return answer == "yes"
}

// Page shows text that is already escaped through the user's pager, or all at once if that fails.
func (p *Person) Page(text string) {
	words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("PAGER")), "less -FX"))
	pager := exec.Command(words[0], words[1:]...) //nolint:noctx // It ends when the person ends it.
	pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(text), p.out, p.out
	if pager.Run() != nil {
		fmt.Fprint(p.out, text)
	}
}
