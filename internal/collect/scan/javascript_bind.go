package scan

// maxTypeTokens bounds the look ahead past a TypeScript return type or type arguments.
const maxTypeTokens = 64

// javascriptBlock is a scope that ends at the token end.
type javascriptBlock struct {
	end   int
	scope int32
	// class is the name of the class whose body this is, or "." if it has none.
	class string
}

type javascriptBinder struct {
	*program
	blocks []javascriptBlock
	// class names the class whose body the next brace opens.
	class string
}

// bindJavaScript gives each token its scope, and each name its origins.
func (p *program) bindJavaScript() {
	b := javascriptBinder{program: p, blocks: []javascriptBlock{{end: len(p.list)}}}
	for i := 1; i < len(p.list); i++ {
		for i >= b.block().end {
			b.blocks = b.blocks[:len(b.blocks)-1]
		}
		token := &p.list[i]
		switch {
		case token.symbol == '{':
			b.open(int(token.pair), "", false)
			b.blocks[len(b.blocks)-1].class, b.class = b.class, ""
		case token.symbol == '(':
			b.parentheses(i)
		case token.kind == tokenName && b.symbol(i-1) != '.':
			b.name(i)
		}
		token.scope = b.block().scope
	}
}

func (b *javascriptBinder) block() javascriptBlock { return b.blocks[len(b.blocks)-1] }

func (b *javascriptBinder) open(end int, function string, isFunction bool) {
	scope := b.openScope(b.block().scope, function, isFunction)
	b.blocks = append(b.blocks, javascriptBlock{end: min(end, b.block().end), scope: scope})
}

func (b *javascriptBinder) name(i int) {
	switch word := b.word(i); {
	case word == "const" || word == "let" || word == "var":
		b.declarations(i + 1)
	case word == "import" && b.symbol(i+1) != '(' && b.symbol(i+1) != '.':
		b.imports(i + 1)
	case word == "function" && b.isName(i+1):
		b.declare(b.block().scope, i+1, origin{how: imported, name: ownFunction + b.word(i+1)})
	case word == "class" && (b.isName(i+1) || b.symbol(i+1) == '{'):
		if b.class = "."; b.isName(i+1) && b.word(i+1) != "extends" {
			b.class = b.word(i + 1)
			b.declare(b.block().scope, i+1, origin{how: imported, name: instance})
		}
	case word == "return":
		b.returns(b.block().scope, i+1)
	case b.word(i+1) == "=>":
		b.open(b.endOfExpression(i), b.assignedName(i), true)
		b.parameter(i, 0)
	case word == "this" && b.symbol(i+1) == '.' && b.symbol(i+3) == '=':
		b.bind(fileScope, "."+b.word(i+2), origin{how: assigned, at: i + 4})
	case b.block().class != "" && (b.symbol(i+1) == '=' || b.symbol(i+1) == ':'):
		if value := b.valueAfter(i); value != 0 && b.symbol(i-1) != ':' {
			b.bind(fileScope, "."+word, origin{how: assigned, at: value})
		}
	case b.symbol(i+1) == '=' || b.word(i+1) == "+=":
		b.assignment(i)
	}
}

func (b *javascriptBinder) assignment(i int) {
	starts := b.get(i).first || b.symbol(i-1) == ';' || b.symbol(i-1) == '{'
	if !starts && b.symbol(i-1) != ')' && b.symbol(i-1) != '(' && b.word(i-1) != "else" {
		return // A type, or a JSX attribute.
	}
	from := origin{how: assigned, at: i + 2, from: b.endOfExpression(i + 2)}
	if b.symbol(i+1) != '=' {
		from.how = appended
	}
	_, home, local := b.find(b.block().scope, b.word(i))
	if starts && local && b.symbol(i-1) != ')' && b.word(i-1) != "else" {
		from.until = b.block().end
	}
	b.declare(home, i, from)
}

func (b *javascriptBinder) declarations(i int) {
	for b.isName(i) || b.symbol(i) == '{' || b.symbol(i) == '[' {
		from := origin{how: assigned, at: b.valueAfter(i), from: i, until: b.block().end}
		switch after := b.next(i); {
		case b.word(after) == "of":
			from.how, from.at = iterated, after+1
		case b.word(after) == "in":
			from.how = notKnown
		case from.at != 0 && b.isName(i) && b.isFunction(from.at):
			from.how, from.name = imported, ownFunction+b.word(i)
		}
		b.pattern(i, from)
		if i = b.endOfExpression(i); b.symbol(i) != ',' {
			return
		}
		i++
	}
}

func (b *javascriptBinder) isFunction(i int) bool {
	if b.word(i) == "async" {
		i++
	}
	return b.word(i) == "function" || b.word(b.next(i)) == "=>" || b.symbol(i) == '(' && b.symbol(b.next(i)) == ':'
}

// pattern binds a name, or the names in a destructuring pattern.
func (b *javascriptBinder) pattern(i int, from origin) {
	if !b.get(i).opens() {
		b.declare(b.block().scope, i, from)
		return
	}
	for item := range b.items(i) {
		part := origin{from: from.from, until: from.until}
		if b.isSpread(item) {
			item++
		} else if b.symbol(i) == '{' {
			if from.how == assigned && from.at != 0 {
				part.how, part.at, part.name = extracted, from.at, b.key(item)
			}
			if b.symbol(b.next(item)) == ':' {
				item = b.next(item) + 1
			}
		}
		b.pattern(item, part)
	}
}

func (b *javascriptBinder) imports(first int) {
	end := first
	for !b.get(end).isString() {
		if end = b.next(end); b.kind(end) == tokenEnd || b.symbol(end) == ';' || !b.spend(1) {
			return
		}
		if b.symbol(end) == '=' { // TypeScript's import x = require("x")
			b.declare(fileScope, first, origin{how: assigned, at: end + 1})
			return
		}
	}
	module := javascriptModule(b.literal(end))
	for i := first; i < end-1; i = b.next(i) {
		if b.symbol(i) != '{' {
			if !listed("as type", b.word(i)) {
				b.declare(fileScope, i, origin{how: imported, name: module})
			}
			continue
		}
		for item := range b.items(i) {
			local := item
			if b.word(item+1) == "as" && b.isName(item) {
				b.list[item].kind, local = tokenDeclared, item+2
			}
			b.declare(fileScope, local, origin{how: imported, name: module + "." + b.word(item)})
		}
	}
}

// parentheses opens a scope for a loop's variables or a function's parameters.
func (b *javascriptBinder) parentheses(open int) {
	before := b.word(open - 1)
	if before == "for" || before == "await" && b.word(open-2) == "for" {
		b.open(b.endOfBody(b.next(open)), "", false)
		return
	}
	body := b.functionBody(open)
	if body == 0 || listed("if while switch with", before) {
		return
	}
	callee := b.assignedName(open)
	if b.isName(open-1) && before != "function" && before != "async" && !precedesOperand(before) {
		b.list[open-1].kind = tokenDeclared
		switch callee = "." + before; {
		case b.word(open-2) == "function":
			callee = before
		case before == "constructor":
			callee = b.block().class
		case before == "catch":
			callee = ""
		}
	}
	b.open(b.endOfBody(body), callee, before != "catch")
	position := 0
	for item := range b.items(open) {
		b.parameter(item, position)
		position++
	}
}

func (b *javascriptBinder) parameter(i, position int) {
	scope := b.block().scope
	b.takesArguments[scope] = true
	for b.isName(i) && b.isName(i+1) { // private readonly name
		i++
	}
	if b.isSpread(i) {
		b.pattern(i+1, origin{})
	} else {
		b.pattern(i, origin{how: parameter, at: b.valueAfter(i), callee: b.scopes[scope].function, position: position})
	}
}

// assignedName is the name in "name = async function" before the parameters at i.
func (b *javascriptBinder) assignedName(i int) string {
	for b.word(i-1) == "function" || b.word(i-1) == "async" {
		i--
	}
	if b.symbol(i-1) == '=' && b.symbol(i-3) != '.' {
		return b.word(i - 2)
	}
	return ""
}

// functionBody finds what follows the parentheses if they are a function's parameters, and is otherwise 0.
func (b *javascriptBinder) functionBody(open int) int {
	i := b.next(open)
	if b.symbol(i) == '{' || b.word(i) == "=>" {
		return i
	}
	// A colon starts a return type, unless it is that of "x ? f(y) : z" or "case f(y):".
	name, before := open-1, b.word(open-2)
	method := b.isName(name) && (b.get(name).first || b.symbol(open-2) == '{' || b.symbol(open-2) == ';' ||
		listed("function async static public private protected get", before))
	if b.symbol(i) != ':' || !method && !listed("= async ( , >", b.word(name)) && b.symbol(name) != '(' {
		return 0
	}
	for n := 0; n < maxTypeTokens; n++ {
		i = b.next(i)
		if b.word(i) == "=>" || b.symbol(i) == '{' && (b.endsOperand(i-1) || listed("> >> >>> void", b.word(i-1))) {
			return i
		}
		if b.symbol(i) == ';' || b.kind(i) == tokenClose || b.get(i).first {
			break
		}
	}
	if method {
		return i // A signature without a body.
	}
	return 0
}

func (b *javascriptBinder) endOfBody(i int) int {
	if b.symbol(i) == '{' {
		return b.pair(i)
	}
	if b.get(i).first && b.word(i) != "=>" && b.symbol(i-1) != ')' {
		return i
	}
	return b.endOfExpression(i)
}
