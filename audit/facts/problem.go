package facts

// Unsearched reports whether the document describes a folder that could not
// be searched for skills, rather than a skill.
func (s *Skill) Unsearched() bool {
	return len(s.Problems) > 0 && s.Problems[0].Code == "unsearched"
}
