package scan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell follows a script's syntax tree in the order of its text.
type shell struct {
	*code
	variables
	functions map[string]bool
	// stdin is what the command that comes next reads.
	stdin input
	// download is the host whose reply the latest command or pipeline printed.
	download string
	// downloads holds that host for each substitution that has one.
	downloads map[syntax.Node]string
	sourcing
	failed bool
}

func scanShell(source *code) *shell {
	s := &shell{code: source, functions: map[string]bool{}, downloads: map[syntax.Node]string{}}
	s.values, s.setIn = map[string][]string{}, map[string]*syntax.FuncDecl{}
	s.statements(s.parse())
	s.reportReads()
	return s
}

// definitions lists what a script that sources this one need not get from elsewhere.
func (s *shell) definitions() map[claim]bool {
	defined := map[claim]bool{}
	for name := range s.functions {
		defined[claim{capExec, name}] = true
	}
	for name := range s.setIn {
		defined[claim{capEnv, name}] = true
	}
	return defined
}

func (s *shell) at(position syntax.Pos) site { return site{s.code, int(position.Offset())} }

func (s *shell) walk(node syntax.Node) { syntax.Walk(node, s.visit) }

func (s *shell) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		s.walk(statement)
	}
}

// visit returns false for the nodes whose children it has walked itself.
func (s *shell) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		s.statement(node)
	case *syntax.CallExpr:
		s.call(node)
	case *syntax.BinaryCmd:
		s.binary(node)
	case *syntax.DeclClause:
		s.declare(node)
	case *syntax.FuncDecl:
		s.inFunction(node, func() { s.walk(node.Body) })
	case *syntax.IfClause:
		s.statements(node.Cond)
		s.maybe(func() { s.statements(node.Then) })
		if node.Else != nil {
			s.maybe(func() { s.walk(node.Else) })
		}
	case *syntax.WhileClause:
		s.statements(node.Cond)
		s.maybe(func() { s.statements(node.Do) })
	case *syntax.CaseItem:
		for _, pattern := range node.Patterns {
			s.walk(pattern)
		}
		s.maybe(func() { s.statements(node.Stmts) })
	case *syntax.WordIter:
		s.iterate(node)
	case *syntax.Subshell:
		s.subshell(node, node.Stmts)
	case *syntax.CmdSubst:
		s.subshell(node, node.Stmts)
	case *syntax.ProcSubst:
		s.subshell(node, node.Stmts)
	case *syntax.ParamExp:
		s.expands(node)
		return true
	case *syntax.BinaryArithm:
		if target, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
			s.set(target.Lit(), unknownText())
		}
		return true
	default:
		return true
	}
	return false
}

func (s *shell) subshell(node syntax.Node, statements []*syntax.Stmt) {
	moved, stdin := s.moved, s.stdin
	s.download = ""
	s.maybe(func() { s.statements(statements) })
	if s.download != "" {
		s.downloads[node] = s.download
	}
	s.moved, s.stdin = moved, stdin
}

func (s *shell) binary(node *syntax.BinaryCmd) {
	s.walk(node.X)
	if node.Op != syntax.Pipe && node.Op != syntax.PipeAll {
		before := s.download
		s.maybe(func() { s.walk(node.Y) })
		if s.download == "" {
			s.download = before
		}
		return
	}
	piped := s.download
	if piped != "" {
		s.stdin = input{text: downloaded + piped}
	} else if call, ok := node.X.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 1 && listed("cat tail", call.Args[0].Lit()) {
		s.stdin = input{file: s.word(call.Args[len(call.Args)-1])[0]}
	}
	s.walk(node.Y)
	// A filter such as gunzip or tee passes a download on.
	if s.download == "" {
		s.download = piped
	}
}

func (s *shell) statement(node *syntax.Stmt) {
	stdin := s.stdin
	s.stdin = input{}
	for _, redirect := range node.Redirs {
		if given, ok := s.redirect(redirect); ok {
			stdin = given
		}
	}
	s.stdin, s.download = stdin, ""
	if node.Cmd != nil {
		s.walk(node.Cmd)
	}
	s.stdin = input{}
}

// redirect records the file that is opened, and returns any text that becomes standard input.
func (s *shell) redirect(node *syntax.Redirect) (stdin input, ok bool) {
	if node.Hdoc != nil {
		s.walk(node.Hdoc)
		return input{text: s.parts(node.Hdoc.Parts, hereDocumentEscapes(node.Word))[0], at: s.at(node.Hdoc.Pos())}, true
	}
	if node.Word == nil || node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc {
		return input{}, false
	}
	s.walk(node.Word)
	at := s.at(node.OpPos)
	for _, target := range s.word(node.Word) {
		socket, isSocket := strings.CutPrefix(strings.Replace(target, "/dev/udp/", "/dev/tcp/", 1), "/dev/tcp/")
		switch {
		case node.Op == syntax.WordHdoc || strings.HasPrefix(target, downloaded):
			return input{text: target, at: at}, true
		case isSocket:
			at.connects(socket)
		case node.Op == syntax.DplIn || node.Op == syntax.DplOut || isProcess(node.Word):
		case node.Op == syntax.RdrIn:
			at.touches(capRead, target)
			stdin, ok = input{file: target}, true
		default:
			at.touches(capWrite, target)
		}
	}
	return stdin, ok
}

func isProcess(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return false
	}
	_, ok := word.Parts[0].(*syntax.ProcSubst)
	return ok
}

func (s *shell) call(node *syntax.CallExpr) {
	stdin := s.stdin
	s.stdin = input{}
	for _, assignment := range node.Assigns {
		// Before a command, an assignment is for that command alone.
		if values := s.assigned(assignment); len(node.Args) == 0 && assignment.Name != nil {
			s.set(assignment.Name.Value, values)
		}
	}
	if len(node.Args) == 0 {
		return
	}
	words, variants := make([][]string, len(node.Args)), 1
	for i, word := range node.Args {
		s.walk(word)
		words[i] = s.word(word)
		variants = max(variants, len(words[i]))
	}
	words[0] = programChoices(words[0])
	s.download = ""
	for n := 0; n < variants && s.spend(len(words)); n++ {
		argv := make([]string, 0, len(words))
		for i, word := range node.Args {
			argv = appendFields(argv, word, pick(words[i], n))
		}
		s.command(s.at(node.Args[0].Pos()), argv, stdin)
	}
}

// programChoices takes an empty first word for one that is filled in later, as the next word would otherwise pass for
// the program. It is the program only if the other choices go on to start it or print it, as in "$SUDO rm".
func programChoices(choices []string) []string {
	isProgram := func(choice string) bool {
		words := strings.Fields(strings.ReplaceAll(choice, betweenItems, " "))
		if len(words) == 0 {
			return false
		}
		_, wraps := unwrap(programName(words[0]), nil)
		return !wraps && !listed("echo exec command : true", words[0])
	}
	if i := slices.Index(choices, ""); i >= 0 && slices.ContainsFunc(choices, isProgram) {
		choices = slices.Clone(choices)
		choices[i] = hole
	}
	return choices
}

const shellBuiltins = ": [ alias bg bind break caller compgen complete continue declare dirs disown echo enable exit export false fg hash " +
	"help history jobs kill let local logout popd printf pwd readonly return set shift shopt test times trap true type typeset ulimit " +
	"umask unalias unset wait read readarray mapfile getopts cd pushd eval source . autoload emulate print setopt unsetopt deactivate"

func (s *shell) command(at site, argv []string, stdin input) {
	bypassed := false
	for len(argv) > 0 && listed("command exec builtin", argv[0]) {
		bypassed = true
		for argv = argv[1:]; len(argv) > 0 && strings.HasPrefix(argv[0], "-"); argv = argv[1:] {
			if strings.ContainsAny(argv[0], "vV") {
				return // command -v only looks a name up.
			}
		}
	}
	switch {
	case len(argv) == 0:
	case s.functions[argv[0]] && !bypassed:
		for _, arg := range argv[1:] {
			at.reaches(arg)
		}
	case listed(shellBuiltins, argv[0]):
		s.builtin(at, argv[0], argv[1:], stdin)
	default:
		if !bypassed {
			s.noteCall(argv[0])
		}
		s.download = at.starts(argv, stdin)
	}
}

func (s *shell) builtin(at site, name string, args []string, stdin input) {
	var targets []string
	switch name {
	case "read":
		parsed := parseArguments(args, "-a -d -i -n -N -p -t -u")
		targets = append(parsed.values("-a"), parsed.operands...)
	case "mapfile", "readarray":
		targets = parseArguments(args, "-d -n -O -s -u -C -c").operands
	case "unset":
		targets = args
	case "getopts", "printf":
		if len(args) > 1 && (name == "getopts" || args[0] == "-v") {
			targets = args[1:2]
		}
	case "echo":
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, downloaded) }); i >= 0 {
			s.download = hostOf(args[i][len(downloaded):])
		}
	case "cd", "pushd":
		s.moved = true
	case "eval":
		s.evaluates(at, strings.Join(args, " "))
	case "trap":
		if len(args) > 1 && !strings.HasPrefix(args[0], "-") {
			s.runsInPlace(at, args[0])
		}
	case "source", ".":
		if len(args) > 0 {
			s.loads(at, args[0], stdin)
		}
	}
	for _, target := range targets {
		s.set(target, unknownText())
	}
}

func (s *shell) evaluates(at site, text string) {
	at.claim(capDynamic, "eval")
	if host, ok := strings.CutPrefix(text, downloaded); ok {
		at.runsDownload(hostOf(host))
	} else if known(text) {
		s.runsInPlace(at, text)
	}
}

// runsInPlace scans text as code that shares this shell's functions and variables.
func (s *shell) runsInPlace(at site, text string) {
	if s.depth == maxEmbedding || !s.spend(len(text)+256) {
		at.claim(capOpaque, unparsed)
		return
	}
	outer, function := s.code, s.function
	s.code = &code{recorder: s.recorder, text: text, firstLine: at.line(), pinned: true, depth: s.depth + 1}
	// Like a function's body, a trap runs later than it stands.
	s.function = &syntax.FuncDecl{}
	s.maybe(func() { s.statements(s.parse()) })
	s.code, s.function = outer, function
}

func (s *shell) loads(at site, file string, stdin input) {
	s.loaded = append(s.loaded, strings.Clone(file))
	if file == "/dev/stdin" {
		file = stdin.text
	}
	if host, ok := strings.CutPrefix(file, downloaded); ok {
		at.runsDownload(hostOf(host))
	} else {
		at.touches(capRead, file)
		at.runsFile(file)
	}
	if programName(file) == anything {
		at.claim(capDynamic, "source")
	}
}
