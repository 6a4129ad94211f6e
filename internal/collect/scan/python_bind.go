package scan

import "strings"

// pythonBlock is a run of lines with the same indentation.
type pythonBlock struct {
	indent, end int
	scope       int32
	// class is the name of the class whose body this is.
	class string
}

type pythonBinder struct {
	*program
	block pythonBlock
	// inner is what the block that the current line opens will be.
	inner   pythonBlock
	globals map[scopedName]bool
	// nested are the comprehensions and lambdas that the current token is in.
	nested []nestedScope
	// noStatementUntil is the end of the current brackets or annotation, where a colon starts no statement.
	noStatementUntil int
}

// nestedScope ends at the token end, where outer applies again.
type nestedScope struct {
	end   int
	outer int32
}

// bindPython gives each token its scope, and each name its origins.
func (p *program) bindPython() {
	b := pythonBinder{program: p, block: pythonBlock{end: len(p.list)}, globals: map[scopedName]bool{}}
	var outer []pythonBlock
	for i := 1; i < len(p.list); i++ {
		for n := len(b.nested); n > 0 && i >= b.nested[n-1].end; n-- {
			b.inner.scope, b.nested = b.nested[n-1].outer, b.nested[:n-1]
		}
		token := &p.list[i]
		if token.first {
			for i >= b.block.end && len(outer) > 0 {
				b.block, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
			if indent := b.indent(i); indent > b.block.indent {
				outer = append(outer, b.block)
				b.block = pythonBlock{indent, b.endOfBlock(i, indent), b.inner.scope, b.inner.class}
			}
			b.inner = pythonBlock{scope: b.block.scope}
		}
		token.scope = b.inner.scope
		if token.opens() {
			b.noStatementUntil = max(b.noStatementUntil, int(token.pair))
		} else if token.kind == tokenName && !b.keyword(i) {
			b.assignment(i)
		}
	}
}

func (b *pythonBinder) indent(i int) int {
	start := int(b.list[i].start)
	line := b.source[strings.LastIndexByte(b.source[:start], '\n')+1 : start]
	b.spend(len(line) / bytesPerStep)
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

func (b *pythonBinder) endOfBlock(i, indent int) int {
	for ; i < len(b.list) && b.spend(1); i = b.next(i) {
		if b.list[i].first && b.indent(i) < indent {
			return i
		}
	}
	return len(b.list)
}

func (b *pythonBinder) startsStatement(i int) bool {
	return i > b.noStatementUntil && (b.list[i].first || b.list[i-1].symbol == ';' || b.list[i-1].symbol == ':')
}

// define binds the name at i for the rest of the block.
func (b *pythonBinder) define(i int, from origin) {
	scope := b.inner.scope
	if b.globals[scopedName{scope, b.word(i)}] {
		scope = fileScope
	} else if from.until == 0 {
		from.until = b.block.end
	}
	from.from = max(from.from, i)
	if b.block.class != "" && scope == b.block.scope {
		// What a class defines is an attribute, which its methods do not see by its bare name.
		b.list[i].kind = tokenDeclared
		b.bind(fileScope, "."+b.word(i), from)
		return
	}
	b.declare(scope, i, from)
}

// keyword handles the word at i, and reports whether it is one that binds names.
func (b *pythonBinder) keyword(i int) bool {
	if next := b.symbol(i + 1); next == '.' || next == '=' || next == ',' || next == ')' {
		return false
	}
	switch b.word(i) {
	case "import":
		b.imports(i)
	case "def":
		b.function(i + 1)
	case "class":
		if b.isName(i + 1) {
			b.define(i+1, origin{how: imported, name: instance})
			b.inner.class = b.word(i + 1)
		}
	case "for":
		b.loop(i)
	case "with":
		b.with(i)
	case "as":
		if b.kind(i+1) == tokenName {
			b.define(i+1, origin{})
		}
	case "lambda":
		b.lambda(i)
	case "global":
		for j := i; b.isName(j+1) && (j == i || b.symbol(j) == ','); j += 2 {
			b.globals[scopedName{b.inner.scope, b.word(j + 1)}] = true
		}
	case "return":
		b.returns(b.inner.scope, i+1)
	default:
		return false
	}
	return true
}

// dotted reads a.b.c, marking it as no use of a, and returns the token after it.
func (b *pythonBinder) dotted(i int) (name string, next int) {
	start := i
	for b.isName(i) {
		b.list[i].kind = tokenDeclared
		if i++; b.symbol(i) != '.' {
			break
		}
		i++
	}
	if i == start {
		return "", i
	}
	return b.source[b.list[start].start:b.list[i-1].end], i
}

func (b *pythonBinder) imports(keyword int) {
	parent := ""
	if !b.startsStatement(keyword) {
		start := keyword - 1
		for start > 0 && b.word(start) != "from" && !b.get(start).first && b.spend(1) {
			start--
		}
		parent, _ = b.dotted(start + 1)
		parent += "."
	}
	i := keyword + 1
	if b.symbol(i) == '*' {
		b.starred = append(b.starred[:min(len(b.starred), 8)], parent)
	} else if b.symbol(i) == '(' {
		i++
	}
	for b.isName(i) {
		name, next := b.dotted(i)
		if b.word(next) == "as" && b.isName(next+1) {
			i, next = next+1, next+2
		} else {
			name, _, _ = strings.Cut(name, ".")
		}
		b.define(i, origin{how: imported, name: parent + name})
		root, _, _ := strings.Cut(parent+name, ".")
		b.savesDocuments = b.savesDocuments || listed(documentPackages, root)
		if b.symbol(next) != ',' {
			break
		}
		i = next + 1
	}
}

func (b *pythonBinder) function(name int) {
	open := name + 1
	if b.symbol(open) == '[' {
		open = b.next(open)
	}
	if !b.isName(name) || b.symbol(open) != '(' {
		return
	}
	callee := b.word(name)
	if b.block.class == "" {
		b.define(name, origin{how: imported, name: ownFunction + callee})
	} else if b.list[name].kind, callee = tokenDeclared, "."+callee; callee == ".__init__" {
		callee = b.block.class
	}
	b.inner.scope = b.openScope(b.block.scope, callee, true)
	position := 0
	for at := range b.items(open) {
		from := origin{how: parameter, name: b.word(at), callee: callee, position: position}
		if b.isInstance(at) || b.symbol(at) == '/' {
			continue
		}
		b.takesArguments[b.inner.scope] = true
		for ; b.symbol(at) == '*'; at++ {
			from, position = origin{}, -len(b.list)
		}
		if value := b.valueAfter(at); from.how == parameter {
			from.at = value
		}
		b.declare(b.inner.scope, at, from)
		position++
	}
}

// valueAfter finds the value in "name: type = value". It is 0 if there is none.
func (p *program) valueAfter(name int) int {
	for i, end := name+1, p.endOfExpression(name); i < end; i = p.next(i) {
		if p.symbol(i) == '=' {
			return i + 1
		}
	}
	return 0
}

// nest opens a scope that lasts until the token end.
func (b *pythonBinder) nest(end int) int32 {
	b.nested = append(b.nested, nestedScope{end, b.inner.scope})
	b.inner.scope = b.openScope(b.inner.scope, "", false)
	return b.inner.scope
}

func (b *pythonBinder) lambda(keyword int) {
	last := keyword + 1
	for b.isName(last) && b.symbol(last+1) == ',' {
		last += 2
	}
	scope := b.nest(b.endOfExpression(last))
	for i := keyword + 1; i <= last; i += 2 {
		b.declare(scope, i, origin{})
	}
}

func (b *pythonBinder) loop(keyword int) {
	define := b.define
	if keyword < b.noStatementUntil {
		scope := b.comprehension(keyword)
		define = func(i int, from origin) { b.declare(scope, i, from) }
	}
	if b.isName(keyword+1) && b.word(keyword+2) == "in" {
		define(keyword+1, origin{how: iterated, at: keyword + 3})
		return
	}
	for i := keyword + 1; b.word(i) != "in" && b.kind(i) != tokenEnd && !b.get(i).first && b.spend(1); i++ {
		if b.isName(i) {
			define(i, origin{})
		}
	}
}

// comprehension gives a scope to the brackets around a "for", whose variable is used to the left of it too.
func (b *pythonBinder) comprehension(keyword int) int32 {
	open := keyword - 1
	for ; open > 0 && !b.get(open).opens() && b.spend(1); open-- {
		if b.kind(open) == tokenClose {
			open = b.pair(open)
		}
	}
	outer := b.inner.scope
	scope := b.nest(b.pair(open))
	for i := open + 1; i < keyword && b.spend(1); i++ {
		if b.list[i].scope == outer {
			b.list[i].scope = scope
		}
	}
	return scope
}

func (b *pythonBinder) with(keyword int) {
	start := keyword + 1
	if b.symbol(start) == '(' && b.symbol(b.next(start)) == ':' {
		start++
	}
	for i := start; b.kind(i) != tokenEnd && b.symbol(i) != ':' && !b.get(i).first && b.spend(1); i = b.next(i) {
		if b.symbol(i) == ',' {
			start = i + 1
		} else if b.word(i) == "as" && b.isName(i+1) {
			b.define(i+1, origin{how: assigned, at: start})
		}
	}
}

// assignment handles the name at i, if it is assigned to.
func (b *pythonBinder) assignment(i int) {
	if !b.startsStatement(i) {
		if b.kind(i+1) == tokenOperator && b.word(i+1) == ":=" {
			b.define(i, origin{how: assigned, at: i + 2, from: b.endOfExpression(i + 2), until: -1})
		}
		return
	}
	name := i
	if b.isInstance(i) && b.symbol(i+1) == '.' {
		name = i + 2
	}
	from := origin{how: assigned, at: name + 2}
	switch b.word(name + 1) {
	case "=":
	case "+=":
		from.how = appended
	case ":":
		if listed("else try finally except", b.word(name)) {
			return
		}
		if from.at = b.valueAfter(name); from.at == 0 {
			return
		}
		b.noStatementUntil = from.at
	case ",":
		b.unpack(i)
		return
	default:
		return
	}
	if from.from = b.endOfExpression(from.at); b.symbol(from.from) == ',' || name != i && from.how == appended {
		from.how = notKnown
	}
	if !b.list[i].first {
		from.until = -1 // As in "if x: y = 1".
	}
	if name == i {
		b.define(name, from)
	} else {
		b.bind(fileScope, "."+b.word(name), from)
	}
}

// unpack binds the names in "a, b = ...".
func (b *pythonBinder) unpack(first int) {
	last := first
	for b.symbol(last+1) == ',' && b.isName(last+2) {
		last += 2
	}
	for i := first; i <= last && b.symbol(last+1) == '='; i += 2 {
		b.define(i, origin{})
	}
}
