package harness

import "slices"

// maxDuplicates keeps a root of many namesakes from costing the square of their number. Each is still compared with the first few.
const maxDuplicates = 16

// noteDuplicates pairs the skills that a harness would load under one id from one root.
func (s *Survey) noteDuplicates() {
	type key struct {
		root *Root
		id   string
	}
	namesakes := map[key][]*claim{}
	for _, c := range s.claims {
		if c.loads && c.harness != nil && c.entry.problem == nil {
			namesakes[key{c.root, c.id}] = append(namesakes[key{c.root, c.id}], c)
		}
	}
	for _, claims := range namesakes {
		for _, c := range claims {
			for _, other := range claims[:min(len(claims), maxDuplicates)] {
				if rival := (Rival{c.harness.Name, c.id, other.skill}); other.skill != c.skill && !slices.Contains(c.skill.Duplicates, rival) {
					c.skill.Duplicates = append(c.skill.Duplicates, rival)
				}
			}
		}
	}
}
