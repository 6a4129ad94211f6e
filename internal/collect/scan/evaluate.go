package scan

import "strings"

// maxNesting bounds how far one value is followed through brackets and names.
const maxNesting = 200

func (p *program) enter() bool {
	if p.nesting == maxNesting || !p.spend(1) {
		return false
	}
	p.nesting++
	return true
}

func (p *program) leave() { p.nesting-- }

// evaluate returns what the expression at i may be, and nothing for None or for no expression. It records no effects.
func (p *program) evaluate(i int) []value {
	if i == 0 {
		return nil
	}
	values, next := p.expression(i)
	if p.symbol(i-1) == '(' && p.python && p.word(next) == "for" { // A generator that is a call's only argument.
		return p.bracketed(i - 1)
	}
	return values
}

func (p *program) expression(i int) (values []value, next int) {
	if !p.enter() {
		return unknown(), p.next(i)
	}
	defer p.leave()
	values, i = p.sum(i)
	for !p.endsExpression(i) && p.spend(1) {
		var right []value
		switch operator := p.word(i); operator {
		case "or", "||", "??":
			right, i = p.sum(i + 1)
			values = p.either(values, right)
		case "and", "&&":
			values, i = p.sum(i + 1)
		case "if":
			if _, i = p.expression(i + 1); p.word(i) == "else" {
				right, i = p.expression(i + 1)
			}
			return p.either(values, right), i
		case "?":
			if values, i = p.expression(i + 1); p.symbol(i) == ':' {
				right, i = p.expression(i + 1)
			}
			return p.either(values, right), i
		case "=>":
			return unknown(), i
		default:
			values = unknown()
			_, i = p.sum(p.next(i))
		}
	}
	return values, i
}

func (p *program) endsExpression(i int) bool {
	token := p.get(i)
	if token.kind == tokenName {
		word := p.word(i)
		return token.first || word == "as" || word == "for" || word == "else" || word == "satisfies"
	}
	return token.first || token.kind == tokenEnd || token.kind == tokenClose || token.symbol == ',' || token.symbol == ';' || token.symbol == ':'
}

// sum evaluates the operators that build strings and paths.
func (p *program) sum(i int) (values []value, next int) {
	values, i = p.chain(i, false)
	for p.spend(1) {
		var operator func(left, right value) value
		switch p.symbol(i) {
		case '+':
			operator = add
		case '/':
			operator = join
		case '%':
			operator = interpolate
		default:
			return values, i
		}
		var right []value
		right, i = p.chain(i+1, false)
		values = p.combine(values, right, operator)
	}
	return unknown(), i
}

// chain evaluates an operand with the members, calls and subscripts after it. If live, it records their effects.
func (p *program) chain(start int, live bool) (values []value, next int) {
	for p.kind(start) == tokenName && (p.word(start) == "await" || p.word(start) == "new" && !p.python) {
		start++
	}
	values, i := p.operand(start)
	for p.spendOn(values) && !p.get(i).first {
		use := call{program: p, start: start, live: live}
		switch symbol := p.symbol(i); {
		case p.isDot(i) && p.isName(i+1) && p.symbol(i+2) == '(':
			use.name, use.open = i+1, i+2
			values, i = p.each(values, use.method), p.next(i+2)
		case p.isDot(i) && p.isName(i+1):
			use.name = i + 1
			values, i = p.each(values, use.attribute), i+2
		case symbol == '(':
			use.name, use.open = i-1, i
			values, i = p.each(values, use.invoke), p.next(i)
		case symbol == '[':
			use.name, use.open = i-1, i
			values, i = p.each(values, use.subscript), p.next(i)
		case p.python:
			return p.ended(values, start, i, live)
		case p.isDot(i) || symbol == '!':
			i++
		case symbol == '<' && p.afterTypeArguments(i) != 0:
			i = p.afterTypeArguments(i)
		default:
			return p.ended(values, start, i, live)
		}
		values = orUnknown(values)
	}
	return p.ended(values, start, i, live)
}

// spendOn charges for the text of values, which whoever gets them may search.
func (p *program) spendOn(values []value) bool {
	steps := 1
	for _, v := range values {
		steps += len(v.text) / bytesPerStep
	}
	return p.spend(steps)
}

// ended returns the result of a chain, and records it if it is the whole environment.
func (p *program) ended(values []value, start, end int, live bool) ([]value, int) {
	for _, v := range values {
		// A parameter that was given the environment counts where it was given.
		if live && v.ref == p.library.environment && !p.isParameter(start, end) {
			p.observeEnvironment(start, end)
		}
	}
	return values, end
}

func (p *program) isParameter(start, end int) bool {
	origins, _, _ := p.find(p.get(start).scope, p.word(start))
	return end == start+1 && origins != nil && origins[0].how == parameter
}

// afterTypeArguments finds the bracket in f<T>(x). It is 0 if the "<" at i compares.
func (p *program) afterTypeArguments(i int) int {
	for n := 0; n < maxTypeTokens && !listed("&& || ;", p.word(i)) && p.kind(i) != tokenClose; n++ {
		closes := strings.HasPrefix(p.word(i), ">")
		if i = p.next(i); closes && p.symbol(i) == '(' {
			return i
		}
	}
	return 0
}

func (p *program) operand(i int) (values []value, next int) {
	token := p.get(i)
	switch {
	case p.isName(i):
		return p.lookup(i), i + 1
	case token.isString() || token.kind == tokenTemplate:
		return p.strings(i)
	case token.symbol == '(':
		if values, end := p.expression(i + 1); p.symbol(end) != ',' && p.word(end) != "for" {
			return values, p.next(i)
		}
		fallthrough
	case token.opens():
		return p.bracketed(i), p.next(i)
	case p.endsExpression(i):
		return unknown(), i
	case token.kind == tokenOperator && p.enter(): // Such as -x, !x or *x.
		defer p.leave()
		_, next = p.chain(i+1, false)
		return unknown(), next
	}
	return unknown(), i + 1
}

// strings evaluates a string or template, and those next to it, which Python joins.
func (p *program) strings(i int) (values []value, next int) {
	for start := i; i == start || !p.get(i).first; i = p.next(i) {
		var part []value
		switch token := p.get(i); {
		case token.isString():
			part = textValue(p.literal(i))
		case token.kind == tokenTemplate && p.next(i+1) <= p.pair(i):
			part, _ = p.strings(i + 1)
		case token.kind == tokenField:
			part = p.eachText(p.evaluate(i+1), unchanged)
		case i == start:
			return unknown(), p.next(i)
		default:
			return values, i
		}
		// A template has an empty string before a field that starts it.
		if values == nil || i == start+1 && p.raw(start) == "" {
			values = part
		} else {
			values = p.combine(values, part, add)
		}
	}
	return values, i
}

func unchanged(text string) string { return text }
