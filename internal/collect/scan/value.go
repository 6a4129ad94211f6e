package scan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// value is one thing that an expression may be: some text, a library's name, or a list or dictionary.
type value struct {
	// text is a string or path, or the base URL of a client. It is a hole in all other values.
	text string
	// ref is the full name of something in a library, such as "os.environ".
	ref string
	// open is the bracket of a list or dictionary as it stands in the source.
	open int
}

// Values of value.ref that name nothing in a library.
const (
	instance = "self"
	// ownFunction, followed by a name, is a function of this file.
	ownFunction = "()"
)

// unknowns is shared, so nothing may change a slice of values that it was given.
var unknowns = []value{{text: hole}}

func unknown() []value              { return unknowns }
func textValue(text string) []value { return []value{{text: text}} }
func reference(name string) value   { return value{text: hole, ref: name} }

// orUnknown is for the places that need at least one value.
func orUnknown(values []value) []value {
	if len(values) == 0 {
		return unknown()
	}
	return values
}

func isUnknown(values []value) bool { return len(values) == 1 && values[0] == unknowns[0] }

func (p *program) either(left, right []value) []value {
	if isUnknown(left) && isUnknown(right) || !p.spend(len(left)*len(right)/8) {
		return unknown()
	}
	return union(left, right, unknowns[0])
}

func (p *program) each(values []value, change func(value) []value) []value {
	var changed []value
	for _, v := range values {
		changed = p.either(changed, change(v))
	}
	return changed
}

func (p *program) eachText(values []value, change func(string) string) []value {
	return p.combine(values, unknown(), func(v, _ value) value { return value{text: change(v.text)} })
}

func (p *program) combine(left, right []value, operator func(left, right value) value) []value {
	if len(left) == 0 || len(right) == 0 || isUnknown(left) && isUnknown(right) {
		return unknown()
	}
	results := make([]value, 0, max(len(left), len(right)))
	for n := range cap(results) {
		result := operator(pick(left, n), pick(right, n))
		if !p.spend(1 + len(results)/8 + len(result.text)/bytesPerStep) {
			return unknown()
		}
		if !slices.Contains(results, result) {
			results = append(results, result)
		}
	}
	return results
}

// add keeps the left of two lists, as that is where a command's program is.
func add(left, right value) value {
	if left.open != 0 {
		return left
	}
	// A name that starts out empty is filled before folder + "/name" is used.
	if left.text == "" && strings.HasPrefix(right.text, "/") {
		left.text = hole
	}
	return value{text: concat(left.text, right.text)}
}

// join takes an empty folder for one that is filled in later, as add does.
func join(left, right value) value {
	return value{text: joinPath(cmp.Or(left.text, hole), right.text)}
}

// interpolate is Python's % on strings.
func interpolate(left, _ value) value {
	return value{text: withHoles(left.text, "%", "%sdrif")}
}

// withHoles puts a hole for each placeholder, which runs from opener to one of the closers.
func withHoles(format, opener, closers string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, opener)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString(hole)
		if opener == "%" && strings.HasPrefix(after, "(") { // %(name)s
			_, after, _ = strings.Cut(after, ")")
		}
		end := strings.IndexAny(after, closers)
		if end < 0 {
			return out.String()
		}
		format = after[end+1:]
	}
}

func textsOf(values []value) []string {
	values = orUnknown(values)
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.text
	}
	return texts
}

func (p *program) isDictionary(v value) bool {
	if p.symbol(v.open) != '{' {
		return false
	}
	return !p.python || p.symbol(p.next(v.open+1)) == ':' || p.symbol(v.open+1) == '*'
}

// key is the name of the dictionary entry or destructured property at i.
func (p *program) key(i int) string {
	switch {
	case p.get(i).isString():
		return p.literal(i)
	case p.isName(i) && !p.python:
		return p.word(i)
	}
	return hole
}

// item evaluates an item of a list or dictionary once, as it may be reached often, and from itself.
func (p *program) item(i int) []value {
	values, ok := p.evaluated[i]
	if !ok {
		p.evaluated[i] = unknown()
		if values = nil; i != 0 {
			values, _ = p.expression(i)
		}
		p.evaluated[i] = values
	}
	return values
}

// entries returns what a dictionary holds under a key, or under any if the key is not known.
func (p *program) entries(dictionary value, key string) []value {
	var values []value
	for item := range p.items(dictionary.open) {
		if known(key) && p.key(item) != key {
			continue
		}
		if colon := p.next(item); p.symbol(colon) == ':' {
			item = colon + 1
		}
		values = p.either(values, p.item(item))
	}
	return orUnknown(values)
}

// elements returns all that a loop over v may get.
func (p *program) elements(v value) []value {
	if v.open == 0 || v.open+1 == p.pair(v.open) {
		return unknown()
	}
	var values []value
	for item := range p.items(v.open) {
		values = p.either(values, p.item(item))
	}
	return values
}

// element is v[key]. The index of a list is given as its digits.
func (p *program) element(v value, key string) []value {
	if p.isDictionary(v) {
		return p.entries(v, key)
	}
	index, err := strconv.Atoi(key)
	if v.open == 0 || err != nil {
		return p.elements(v)
	}
	if p.hidesFirstItem(v) {
		return unknown()
	}
	return p.item(p.argument(v.open, index, ""))
}

// commandLines returns the argument lists that a list may stand for.
func (p *program) commandLines(list value) [][]string {
	var words [][]string
	if p.hidesFirstItem(list) {
		words = append(words, unknownText())
	}
	variants := 1
	for item := range p.items(list.open) {
		words = append(words, textsOf(p.evaluate(item)))
		variants = max(variants, len(words[len(words)-1]))
	}
	if len(words) == 0 || !p.spend(variants*len(words)) {
		return [][]string{unknownText()}
	}
	lines := make([][]string, variants)
	for n := range lines {
		for _, choices := range words {
			lines[n] = append(lines[n], pick(choices, n))
		}
	}
	return lines
}
