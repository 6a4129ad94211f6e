package scan

import "slices"

// derivation says how a name gets its value from the expression at origin.at.
type derivation uint8

const (
	notKnown derivation = iota
	assigned
	appended  // +=
	iterated  // an item of the expression
	extracted // its member origin.name
	imported  // the library name origin.name; there is no expression
	parameter // what calls pass for it, or the expression, which is its default
)

// origin is one place where a name gets a value.
type origin struct {
	how derivation
	at  int
	// from is the first token at which the origin may apply. Up to the token until, it replaces all earlier origins.
	from, until int
	name        string
	// callee and position say which argument of which calls a parameter is.
	callee   string
	position int

	started bool
	values  []value
}

type scope struct {
	parent int32
	// function is the name under which calls find the function whose body this is.
	function   string
	isFunction bool
}

type scopedName struct {
	scope int32
	name  string
}

// Beside variables, the file's scope holds ".name" for an attribute of any class
// and "name()" for what a function without parameters returns.
const fileScope = 0

func (p *program) openScope(parent int32, function string, isFunction bool) int32 {
	p.scopes = append(p.scopes, scope{parent, function, isFunction})
	return int32(len(p.scopes) - 1)
}

func (p *program) bind(scope int32, name string, from origin) {
	key := scopedName{scope, name}
	p.origins[key] = append(p.origins[key], from)
}

// declare binds the name at token i.
func (p *program) declare(scope int32, i int, from origin) {
	if p.isName(i) {
		p.list[i].kind = tokenDeclared
		p.bind(scope, p.word(i), from)
		p.noteEnvironment(p.word(i), from)
	}
}

// find returns a name's origins and their scope, and whether they are in the function that uses it.
func (p *program) find(scope int32, name string) (origins []origin, home int32, local bool) {
	for local = true; p.spend(1); scope = p.scopes[scope].parent {
		if origins = p.origins[scopedName{scope, name}]; origins != nil || scope == fileScope {
			return origins, scope, local
		}
		local = local && !p.scopes[scope].isFunction
	}
	return nil, fileScope, false
}

// lookup evaluates the name at token i.
func (p *program) lookup(i int) []value {
	name := p.word(i)
	switch name {
	case "None", "null", "undefined":
		return nil
	case "self", "cls", "this":
		return []value{reference(instance)}
	}
	origins, _, local := p.find(p.get(i).scope, name)
	if origins == nil {
		return p.global(name)
	}
	if !local {
		return p.anyOf(origins)
	}
	end, _ := slices.BinarySearchFunc(origins, i+1, func(o origin, target int) int { return o.from - target })
	start := max(end-1, 0)
	for start > 0 && end-start <= maxChoices && i >= origins[start].until {
		start--
	}
	if end == 0 {
		// A name may be used above its definition, or be the built-in one that is about to be replaced.
		if origins[0].how == assigned && origins[0].at <= i {
			return p.global(name)
		}
		end = 1
	}
	return p.anyOf(origins[start:end])
}

func (p *program) anyOf(origins []origin) []value {
	var values []value
	if len(origins) > maxChoices {
		values, origins = unknown(), origins[:maxChoices]
	}
	for i := range origins {
		values = p.either(values, p.resolve(&origins[i]))
	}
	return values
}

func (p *program) resolve(from *origin) []value {
	if from.started {
		return from.values
	}
	// A definition that depends on itself sees this.
	from.started, from.values = true, unknown()
	switch from.how {
	case assigned:
		from.values = p.evaluate(from.at)
	case appended:
		from.values = p.combine(p.evaluateTarget(from.at-2), p.evaluate(from.at), add)
	case iterated:
		from.values = p.each(p.evaluate(from.at), p.elements)
	case extracted:
		from.values = p.each(p.evaluate(from.at), func(v value) []value { return p.member(v, from.name) })
	case imported:
		from.values = p.module(from.name)
	case parameter:
		from.values = p.passed(from)
	}
	return from.values
}

func (p *program) evaluateTarget(i int) []value {
	if !p.enter() {
		return unknown()
	}
	defer p.leave()
	return p.lookup(i)
}

// passed gathers what the file's own calls pass for a parameter. Without such a call it is not known.
func (p *program) passed(from *origin) []value {
	calls := p.callsOf(from.callee)
	if len(calls) == 0 {
		if from.at == 0 {
			return unknown()
		}
		return p.either(p.evaluate(from.at), unknown())
	}
	var values []value
	for _, open := range calls {
		at := p.argument(open, from.position, from.name)
		if at == 0 {
			at = from.at
		}
		values = p.either(values, p.evaluate(at))
	}
	return values
}

// callsOf returns the opening brackets of the calls of a function, or of ".name" on the instance itself.
func (p *program) callsOf(callee string) []int {
	if p.calls == nil {
		p.calls = map[string][]int{}
		for _, scope := range p.scopes {
			if scope.function != "" {
				p.calls[scope.function] = nil
			}
		}
		for open, token := range p.list {
			if token.symbol != '(' || p.kind(open-1) != tokenName {
				continue
			}
			name := p.word(open - 1)
			if p.symbol(open-2) == '.' {
				if !p.isInstance(open - 3) {
					continue
				}
				name = "." + name
			}
			if calls, ok := p.calls[name]; ok {
				p.calls[name] = append(calls, open)
			}
		}
	}
	return p.calls[callee]
}

func (p *program) isInstance(i int) bool {
	word := p.word(i)
	return word == "self" || word == "this" || word == "cls"
}

// argument finds the argument with that position or one of those keywords. It is 0 if there is none.
func (p *program) argument(open, position int, keywords string) int {
	n := 0
	for at := range p.items(open) {
		switch {
		case p.python && p.symbol(at+1) == '=':
			if listed(keywords, p.word(at)) {
				return at + 2
			}
		case n == position || p.isSpread(at) && n < position && p.symbol(at+1) != '*':
			return at
		default:
			n++
		}
	}
	return 0
}

func (p *program) isSpread(i int) bool { return p.symbol(i) == '*' || p.word(i) == "..." }

// returns notes what a function returns, if that cannot depend on its arguments.
func (p *program) returns(scope int32, at int) {
	for scope != fileScope && !p.scopes[scope].isFunction && p.spend(1) {
		scope = p.scopes[scope].parent
	}
	if name := p.scopes[scope].function; name != "" && !p.takesArguments[scope] && !p.get(at).first {
		p.bind(fileScope, name+"()", origin{how: assigned, at: at})
	}
}

// endOfExpression is the token after the expression that starts at i.
func (p *program) endOfExpression(i int) int {
	for start := i; p.spend(1); i = p.next(i) {
		if token := p.get(i); token.kind == tokenEnd || token.kind == tokenClose || token.symbol == ',' || token.symbol == ';' || token.first && i > start {
			break
		}
	}
	return i
}
