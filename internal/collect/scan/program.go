package scan

import (
	"slices"
	"strings"
	"sync"
)

// program is a Python or JavaScript script under analysis. Names are followed to their
// origins within the file, and each use of a library that matters is looked up in a table.
type program struct {
	*code
	tokens
	python  bool
	library *library

	scopes         []scope
	origins        map[scopedName][]origin
	takesArguments map[int32]bool
	calls          map[string][]int
	evaluated      map[int][]value
	// environments are the names, in any scope, that may stand for the environment.
	environments []string
	// starred are the modules of "from m import *", each with its dot.
	starred []string
	// savesDocuments is true if the file imports one of documentPackages.
	savesDocuments bool
	// reordered holds the brackets of the lists whose first item is changed.
	reordered map[int]bool

	nesting int
	// evaluatedUntil is the end of the arguments of the latest eval or exec.
	evaluatedUntil int
}

// tokenBuffers spares a script growing its own token list, the largest allocation of a scan.
var tokenBuffers = sync.Pool{New: func() any { return new([]token) }}

var pythonLibrary, javascriptLibrary func() *library

// Setting these where they are declared would be an initialisation cycle, as models scan embedded code.
func init() {
	pythonLibrary, javascriptLibrary = sync.OnceValue(newPythonLibrary), sync.OnceValue(newJavaScriptLibrary)
}

func scanProgram(source *code, language format) {
	buffer := tokenBuffers.Get().(*[]token)
	p := &program{code: source, python: language == formatPython, scopes: make([]scope, 1),
		origins: map[scopedName][]origin{}, takesArguments: map[int32]bool{}, evaluated: map[int][]value{},
		environments: []string{"env", "environ"}}
	if p.python {
		p.tokens, p.library = lexPython(source.text, *buffer), pythonLibrary()
		p.bindPython()
	} else {
		p.tokens, p.library = lexJavaScript(source.file, source.text, *buffer), javascriptLibrary()
		p.bindJavaScript()
	}
	if p.problem != "" {
		site{source, p.problemAt}.claim(capOpaque, p.problem)
	}
	p.observe()
	*buffer = p.list
	tokenBuffers.Put(buffer)
}

func (p *program) site(i int) site { return site{p.code, int(p.get(i).start)} }

// observe follows every chain such as a.b(c)[d] once, with its effects recorded.
func (p *program) observe() {
	credentials := false
	for i := 1; i < len(p.list) && p.steps >= 0; i++ {
		switch token := p.list[i]; {
		case token.kind == tokenName && !p.isDot(i-1) && p.mayHaveEffect(i) && p.isUse(i),
			token.symbol == '(' && p.isDot(int(token.pair)+1) && (token.first || !p.endsOperand(i-1)):
			p.chain(i, true)
		case token.isString() && !credentials:
			credentials = namesCredentialStore(p.raw(i))
		}
	}
	if credentials {
		p.observeCredentialPaths()
	}
}

// mayHaveEffect goes by the names in the chain at i, which spares evaluating most chains.
func (p *program) mayHaveEffect(i int) bool {
	if p.symbol(i+1) == '(' || p.symbol(i+1) == '<' && !p.python || slices.Contains(p.environments, p.word(i)) {
		return true
	}
	for i++; !p.get(i).first; {
		switch symbol := p.symbol(i); {
		case symbol == '[' && !p.python && p.get(i+1).isString(), p.isDot(i) && !p.isName(i+1):
			return true
		case symbol == '(' || symbol == '[' || symbol == '!' && !p.python:
			i = p.next(i)
		case !p.isDot(i):
			return false
		case p.library.members[strings.TrimSuffix(p.word(i+1), "Sync")] || strings.HasSuffix(p.word(i+1), "Client") ||
			p.isInstance(i-1) && p.symbol(i+2) == '(':
			return true
		default:
			i += 2
		}
	}
	return false
}

// noteEnvironment remembers a name that is given the environment.
func (p *program) noteEnvironment(name string, from origin) {
	given := from.name[strings.LastIndexByte(from.name, '.')+1:]
	if from.how == assigned {
		given = p.word(from.at + 2)
	}
	if (given == "env" || given == "environ") && len(p.environments) < maxChoices {
		p.environments = append(p.environments, name)
	}
}

func (p *program) isDot(i int) bool {
	token := p.get(i)
	return token.symbol == '.' || !p.python && token.kind == tokenOperator && p.word(i) == "?."
}

// isUse is false of keywords, keyword arguments and the keys of objects.
func (p *program) isUse(i int) bool {
	switch p.symbol(i + 1) {
	case '=':
		return false
	case ':':
		return p.python || p.symbol(i-1) != '{' && p.symbol(i-1) != ','
	}
	return !precedesOperand(p.word(i))
}

// observeCredentialPaths looks at each path that is put together or passed on, wherever it goes.
// A string alone, as in a message or a list of folders to avoid, does not count.
func (p *program) observeCredentialPaths() {
	look := func(i int) {
		if p.get(i).isString() && p.endOfExpression(i) == i+1 {
			return
		}
		for _, v := range p.evaluate(i) {
			p.site(i).reaches(v.text)
		}
	}
	for i, token := range p.list {
		if token.symbol == '=' {
			look(i + 1)
		} else if token.symbol == '(' && p.isName(i-1) && !isOutput(p.word(i-1)) && !precedesOperand(p.word(i-1)) {
			for item := range p.items(i) {
				look(item)
			}
		}
	}
}

func isOutput(function string) bool {
	return listed("print log debug info warn warning error", function) || strings.HasSuffix(function, "Error")
}

// observeEnvironment records a use of the environment as a whole, by the chain from start to end.
func (p *program) observeEnvironment(start, end int) {
	at := p.site(start)
	assigned := p.symbol(start-1) == '=' && p.endOfExpression(start) == end
	switch {
	case p.symbol(end) == '=':
	case assigned && p.kind(start-2) == tokenDeclared && slices.Contains(p.environments, p.word(start-2)):
		// Its uses will show under the new name.
	case assigned && p.symbol(start-2) == '}':
		for item := range p.items(p.pair(start - 2)) {
			p.site(item).readsVariable(p.key(item))
		}
	case p.word(start-1) == "in" && p.testedName(start-1) != 0:
		names, _ := p.operand(p.testedName(start - 1))
		for _, name := range textsOf(names) {
			at.readsVariable(name)
		}
	case p.symbol(start-1) == '(' && p.isDot(start-3) && listed("dict assign", p.word(start-2)):
		// patch.dict(os.environ, ...) and Object.assign(process.env, ...) write to it.
	default:
		at.claim(capEnv, anything)
	}
}

// testedName finds the name in "name in environ". It is 0 in a loop over the environment.
func (p *program) testedName(in int) int {
	name := in - 1
	if p.word(name) == "not" {
		name--
	}
	if p.get(name).isString() || p.kind(name) == tokenName && !p.isDot(name-1) {
		return name
	}
	return 0
}
