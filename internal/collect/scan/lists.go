package scan

// A command is a list whose first item is the program. These are the lists whose order the source does not show.

// comprehensionFor finds the "for" of a comprehension or generator. It is 0 for other brackets.
func (p *program) comprehensionFor(open int) int {
	for i, end := open+1, p.pair(open); p.python && i < end && p.symbol(i) != ',' && p.spend(1); i = p.next(i) {
		if p.word(i) == "for" {
			return i
		}
	}
	return 0
}

// bracketed evaluates a list or dictionary. A comprehension that only copies, as [str(w) for w in words] does, is what it copies.
func (p *program) bracketed(open int) []value {
	keyword := p.comprehensionFor(open)
	if keyword != 0 && p.symbol(open) != '{' && p.word(keyword+2) == "in" {
		name := p.word(keyword + 1)
		copies := keyword == open+2 && p.word(open+1) == name ||
			keyword == open+5 && p.word(open+1) == "str" && p.word(open+3) == name
		if copies {
			if values, end := p.expression(keyword + 3); end == p.pair(open) && !p.filters(keyword) {
				return values
			}
		}
	}
	return []value{{text: hole, open: open}}
}

func (p *program) filters(keyword int) bool {
	for i := keyword; p.kind(i) != tokenClose && p.kind(i) != tokenEnd && p.spend(1); i = p.next(i) {
		if p.word(i) == "if" {
			return true
		}
	}
	return false
}

// hidesFirstItem is true of a comprehension, and of a list whose start is changed after it is made.
func (p *program) hidesFirstItem(list value) bool {
	if p.reordered == nil {
		p.reordered = map[int]bool{}
		for i := 1; i < len(p.list); i++ {
			if p.kind(i) == tokenName && !p.isDot(i-1) && p.changesFirstItem(i+1) {
				for _, v := range p.lookup(i) {
					p.reordered[v.open] = true
				}
			}
		}
	}
	return p.reordered[list.open] || p.comprehensionFor(list.open) != 0
}

// changesFirstItem looks at what follows a list's name.
func (p *program) changesFirstItem(i int) bool {
	isZero := func(i int) bool { return p.kind(i) == tokenConstant && p.raw(i) == "0" }
	switch {
	case p.symbol(i) == '[':
		return p.symbol(p.next(i)) == '=' && (isZero(i+1) || p.symbol(i+1) == ':')
	case !p.isDot(i) || p.symbol(i+2) != '(':
		return false
	}
	return listed("shift unshift reverse", p.word(i+1)) || listed("insert pop splice", p.word(i+1)) && isZero(i+3)
}
