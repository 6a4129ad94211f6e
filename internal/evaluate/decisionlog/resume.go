package decisionlog

import (
	"fmt"

	"github.com/skillvisa/skillvisa/internal/base/safefs"
)

// After is Read for the lines that follow an entry. If the log does not hold that entry, it visits every line.
func (l Log) After(head Head, visit func(Line) error) error {
	files, err := l.openAll()
	for _, file := range files {
		defer file.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot read the decision log in %s: %w", l.Dir, safefs.Cause(err))
	}
	found := head.Seq == 0
	for _, file := range files {
		if !found && file.last != 0 && file.last < head.Seq {
			continue
		}
		if err := file.eachText(func(line Line) error {
			if found {
				return visit(line.decoded())
			}
			link, _ := linkAtEnd(line.Text)
			found = head == Head{link.Seq, link.Hash}
			return nil
		}); err != nil {
			return err
		}
	}
	if !found {
		return l.Read(visit)
	}
	return nil
}
