package scan

import "strings"

// call is one step of a chain: a member, a subscript or a call.
type call struct {
	*program
	// start is the chain's first token, name that of the member, and open the bracket after it.
	start, name, open int
	// live says that effects are recorded, which happens once for each place in the source.
	live     bool
	receiver value
}

// model records the effects of calling a library function, and returns the values that the call may have.
type model func(call) []value

// library is what the scanner knows of a language's modules.
type library struct {
	models map[string]model
	// roots are the modules and built-in names that models start with.
	roots map[string]bool
	// members are the last names of the models, and the other members that have an effect.
	members map[string]bool
	// aliases give the usual name of what has several.
	aliases     map[string]string
	constants   map[string]string
	environment string
}

// define gives a model to the space-separated names, each within each of the space-separated modules.
func (l *library) define(modules, names string, does model) {
	for module := range strings.SplitSeq(modules, " ") {
		for name := range strings.SplitSeq(names, " ") {
			full := strings.TrimPrefix(module+"."+name, ".")
			root, _, _ := strings.Cut(full, ".")
			l.models[full], l.roots[root] = does, true
			l.members[full[strings.LastIndexByte(full, '.')+1:]] = true
		}
	}
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.SplitSeq(words, " ") {
		set[word] = true
	}
	return set
}

// named returns the value of a full name in the library.
func (p *program) named(name string, base string) []value {
	if alias, ok := p.library.aliases[name]; ok {
		name = alias
	}
	if text, ok := p.library.constants[name]; ok {
		return textValue(strings.ReplaceAll(text, "FILE", joinPath(skillFolder, p.file)))
	}
	return []value{{text: base, ref: name}}
}

// module resolves a dotted name that was imported.
func (p *program) module(name string) []value {
	if name == instance || strings.HasPrefix(name, ownFunction) {
		return []value{reference(name)}
	}
	root, rest, _ := strings.Cut(name, ".")
	if p.python && isCloudPackage(name) {
		return []value{reference(cloudSDK + name[max(strings.LastIndexByte(name, '.'), 0):])}
	}
	if !p.library.roots[root] {
		return unknown()
	}
	values := p.named(root, hole)
	for part := range strings.SplitSeq(rest, ".") {
		if part != "" {
			values = p.each(values, func(v value) []value { return p.member(v, part) })
		}
	}
	return values
}

// global resolves a name that the file does not define.
func (p *program) global(name string) []value {
	for _, module := range p.starred {
		if p.library.models[module+name] != nil || module+name == p.library.environment {
			return p.named(module+name, hole)
		}
	}
	return p.module(name)
}

// maxRefLength is longer than any name in a library.
const maxRefLength = 80

func (p *program) member(v value, name string) []value {
	switch {
	case v.ref == instance:
		return p.ownMember(name)
	case v.ref == p.library.environment && !p.python:
		return textValue(environmentValue(name))
	case v.ref == globalObject:
		return p.module(name)
	case v.ref != "" && name == "default":
		return []value{v}
	case v.ref != "" && len(v.ref) < maxRefLength && !strings.HasPrefix(v.ref, ownFunction):
		return p.named(v.ref+"."+name, v.text)
	case v.open != 0 && !p.python && p.isDictionary(v):
		return p.entries(v, name)
	case v.text == hole:
	case name == "parent":
		return textValue(parentFolder(v.text))
	case name == "parents":
		return []value{{text: v.text, ref: pathParents}}
	case name == "href" || name == "pathname" && !hasScheme(v.text):
		return []value{v}
	}
	return unknown()
}

// Names in value.ref that no module has.
const (
	globalObject = "globalThis"
	pathParents  = "parents"
)

func (p *program) ownMember(name string) []value {
	values := p.anyOf(p.origins[scopedName{fileScope, "." + name}])
	if p.python && (name == "config" || name == "credential") && p.isSkillware() {
		return []value{reference("BaseSkill." + name)}
	}
	return orUnknown(values)
}

func (p *program) isSkillware() bool {
	return p.origins[scopedName{fileScope, "BaseSkill"}] != nil || p.file == "skill.py"
}

// isStored is true if what ends before the token after is assigned to or deleted.
func (c call) isStored(after int) bool {
	return c.symbol(after) == '=' || c.word(c.start-1) == "del" || c.word(c.start-1) == "delete"
}

func (c call) attribute(v value) []value {
	if c.live && v.ref == c.library.environment && !c.python && !c.isStored(c.name+1) {
		c.here().readsVariable(c.word(c.name))
	}
	return c.member(v, c.word(c.name))
}

func (c call) subscript(v value) []value {
	if v.ref == "" && v.open == 0 {
		return unknown()
	}
	keys := c.evaluate(c.open + 1)
	if c.kind(c.open+1) == tokenConstant && c.pair(c.open) == c.open+2 {
		keys = textValue(c.raw(c.open + 1))
	} else if c.python && c.symbol(c.next(c.open+1)) == ':' || c.symbol(c.open+1) == ':' || c.symbol(c.open+1) == '-' {
		return unknown() // A slice, or an item counted from the end.
	}
	return c.each(keys, func(key value) []value {
		switch {
		case v.ref == c.library.environment:
			if c.live && !c.isStored(c.next(c.open)) {
				c.here().readsVariable(key.text)
			}
			return textValue(environmentValue(key.text))
		case v.ref == pathParents:
			return textValue(ancestor(v.text, key.text))
		case v.ref != "" && known(key.text) && !c.python:
			return c.member(v, key.text)
		}
		return c.element(v, key.text)
	})
}

// ancestor is path.parents[index].
func ancestor(path, index string) string {
	if len(index) != 1 || index[0] < '0' || index[0] > '9' {
		return hole
	}
	for range index[0] - '0' + 1 {
		path = parentFolder(path)
	}
	return path
}

func (c call) method(v value) []value {
	name := c.word(c.name)
	c.receiver = v
	switch {
	case v.ref == instance:
		if returned := c.origins[scopedName{fileScope, "." + name + "()"}]; returned != nil {
			return c.anyOf(returned)
		}
		return c.each(c.ownMember(name), c.invoke)
	case v.ref == c.library.environment:
		return c.invoke(reference(v.ref + "." + name))
	case v.ref != "":
		return c.each(c.member(v, name), c.invoke)
	case name == "get" && c.isDictionary(v):
		return c.either(c.each(c.arg(0, ""), func(key value) []value { return c.entries(v, key.text) }), c.arg(1, ""))
	case name == "get" && c.python:
		return c.either(unknown(), c.arg(1, "")) // A setting with a default.
	case name == "goto":
		return requests(0, "url")(c) // Playwright and Puppeteer
	case c.python:
		return c.pythonMethod(name)
	case name == "toFile" && c.live: // sharp, and others whose argument may be no path
		c.here().claim(capWrite, anything)
	case listed("toString trim trimEnd", name):
		return []value{v}
	}
	return unknown()
}

func (c call) invoke(callee value) []value {
	if callee.ref == "" {
		return unknown()
	}
	if name, ok := strings.CutPrefix(callee.ref, ownFunction); ok {
		if returned := c.origins[scopedName{fileScope, name + "()"}]; returned != nil {
			return c.anyOf(returned)
		}
	}
	c.receiver = callee
	if does := c.library.models[strings.TrimSuffix(callee.ref, "Sync")]; does != nil {
		return does(c)
	}
	if strings.HasPrefix(callee.ref, cloudSDK) {
		return callsCloud(c)
	}
	if c.live && c.python && c.isDot(c.name-1) {
		c.packageMethod(c.word(c.name))
	}
	if c.live && strings.HasPrefix(callee.ref, c.library.environment+".") {
		c.here().claim(capEnv, anything) // Such as copy or items.
	}
	return unknown()
}

func (c call) here() site { return c.site(c.name) }

func (c call) arg(position int, keywords string) []value {
	return c.evaluate(c.argument(c.open, position, keywords))
}

// argTexts is a hole if the argument is not there.
func (c call) argTexts(position int, keywords string) []string {
	return textsOf(c.arg(position, keywords))
}

// option is a keyword argument in Python, and an entry of any argument that is an object in JavaScript.
func (c call) option(keywords string) []value {
	if c.python {
		return c.arg(-1, keywords)
	}
	for at := range c.items(c.open) {
		for _, v := range c.evaluate(at) {
			if found := c.entry(v, keywords); found != nil {
				return found
			}
		}
	}
	return nil
}

// entry is nil unless v is a dictionary that has one of the keys.
func (p *program) entry(v value, keys string) []value {
	if !p.isDictionary(v) {
		return nil
	}
	for item := range p.items(v.open) {
		if key := p.key(item); listed(keys, key) {
			return p.entries(v, key)
		}
	}
	return nil
}
