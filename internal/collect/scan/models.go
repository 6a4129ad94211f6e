package scan

import "strings"

// The models that Python's and JavaScript's libraries share. An argument is
// given by its position and by the keywords under which Python may pass it.

// effect is a call whose result does not matter.
func effect(record func(call)) model {
	return func(c call) []value {
		if c.live {
			record(c)
		}
		return unknown()
	}
}

func harmless(call) []value { return unknown() }

func gives(text string) model { return func(call) []value { return textValue(text) } }

func sameAsArgument(c call) []value { return c.arg(0, "url") }

func joinsPaths(c call) []value {
	joined := textValue(".")
	for at := range c.items(c.open) {
		if at == c.open+1 {
			joined = c.eachText(c.evaluate(at), unchanged)
			continue
		}
		joined = c.combine(joined, c.evaluate(at), func(left, right value) value {
			if c.word(c.name) == "join" && !c.python { // Node's join does not start over at a slash.
				right.text = strings.TrimPrefix(right.text, "/")
			}
			return join(left, right)
		})
	}
	return joined
}

func parentOfArgument(c call) []value { return c.eachText(c.arg(0, ""), parentFolder) }

// resolvesURL is urljoin and new URL, of which only the host matters.
func resolvesURL(base, reference int) model {
	return func(c call) []value {
		if c.argument(c.open, 1, "") == 0 {
			return c.arg(0, "")
		}
		return c.combine(c.arg(base, ""), c.arg(reference, ""), func(base, reference value) value {
			if hasScheme(reference.text) {
				return reference
			}
			if strings.HasPrefix(base.text, skillFolder) {
				return value{text: joinPath(parentFolder(base.text), reference.text)}
			}
			return value{text: concat(base.text, "/"+hole)}
		})
	}
}

func readsVariable(c call) []value {
	names := orUnknown(c.arg(0, "key"))
	for _, name := range names {
		if c.live {
			c.here().readsVariable(name.text)
		}
	}
	return c.either(c.eachText(names, environmentValue), c.arg(1, "default"))
}

// requests takes a URL, which may be relative to that of the client, or an object that holds one.
func requests(position int, keywords string) model {
	return effect(func(c call) {
		for _, url := range orUnknown(c.arg(position, keywords)) {
			if inner := c.entry(url, "url"); inner != nil {
				url = inner[0]
			}
			if hosts := c.entry(url, "hostname host"); hosts != nil {
				c.connectsEach(hosts)
				continue
			}
			if c.receiver.ref != "" && !hasScheme(url.text) && hasScheme(c.receiver.text) {
				url.text = c.receiver.text
			}
			if host := c.here().requests(url.text); c.name < c.evaluatedUntil {
				c.here().runsDownload(host)
			}
		}
	})
}

// connects takes a host, or a list that starts with one.
func connects(position int, keywords string) model {
	return effect(func(c call) {
		c.connectsEach(c.each(c.arg(position, keywords), func(address value) []value {
			if address.open != 0 {
				return c.element(address, "0")
			}
			return []value{address}
		}))
	})
}

func (c call) connectsEach(hosts []value) {
	for _, host := range textsOf(hosts) {
		c.here().connects(host)
	}
}

// callsService is the client of a service, whose host is in the library unless an option gives it.
func callsService(c call) { c.connectsEach(c.option("base_url baseURL endpoint_url")) }

// client gives an object with the module's own request functions, and perhaps a base URL.
func client(module string) model {
	return func(c call) []value {
		var clients []value
		for _, base := range textsOf(c.option("base_url baseURL")) {
			clients = append(clients, value{text: base, ref: module})
		}
		return clients
	}
}

// startsCommand takes a list of arguments, or a line for the shell.
func startsCommand(keywords string) model {
	return effect(func(c call) {
		for _, command := range orUnknown(c.arg(0, keywords)) {
			if command.open == 0 {
				c.here().embedded(formatShell, command.text)
				continue
			}
			for _, argv := range c.commandLines(command) {
				c.here().starts(argv, input{})
			}
		}
	})
}

// startsProgram takes a program, and perhaps a list of its arguments.
func startsProgram(position int) model {
	return effect(func(c call) {
		rest := [][]string{nil}
		if lists := c.arg(position+1, ""); len(lists) > 0 && !c.python {
			if rest = [][]string{unknownText()}; lists[0].open != 0 && !c.isDictionary(lists[0]) {
				rest = c.commandLines(lists[0])
			}
		}
		programs := c.argTexts(position, "")
		for n := range max(len(programs), len(rest)) {
			if program := pick(programs, n); strings.Contains(program, " ") && c.option("shell") != nil {
				c.here().embedded(formatShell, program)
			} else {
				c.here().starts(append([]string{program}, pick(rest, n)...), input{})
			}
		}
	})
}

func (c call) touchesEach(capability string, names []string) { c.here().touchesEach(capability, names) }

func touches(capability string, keywords string) model {
	return effect(func(c call) { c.touchesEach(capability, c.argTexts(0, keywords)) })
}

// transfers is a copy or a move. It writes its destination, and toSource is the access to its source.
func transfers(toSource string) model {
	return effect(func(c call) {
		c.touchesEach(toSource, c.argTexts(0, "src"))
		c.touchesEach(capWrite, c.argTexts(1, "dst"))
	})
}

func opensFile(c call) { c.opens(c.argTexts(0, "file name filename"), c.arg(1, "mode")) }

func (c call) opens(names []string, modes []value) {
	if len(modes) == 0 {
		modes = textValue("r")
	}
	for _, mode := range modes {
		letters, _, _ := strings.Cut(mode.text, ":") // As in tarfile's "r:xz".
		if strings.ContainsAny(letters, "wax+") {
			c.touchesEach(capWrite, names)
		}
		if !strings.ContainsAny(letters, "wax") {
			c.touchesEach(capRead, names)
		}
	}
}

func makesTemporary(c call) []value {
	name := temporary
	if folders := c.option("dir"); len(folders) > 0 {
		name = joinPath(folders[0].text, hole)
	}
	if c.live {
		c.here().touches(capWrite, name)
	}
	return textValue(name)
}

func evaluatesCode(kind string) model {
	return effect(func(c call) {
		c.here().claim(capDynamic, kind)
		c.evaluatedUntil = max(c.evaluatedUntil, c.pair(c.open))
	})
}

// importsModule is dynamic only if the module's name is not known.
func importsModule(c call) []value {
	return c.each(c.arg(0, "name"), func(name value) []value {
		switch {
		case !known(name.text) && c.live:
			c.here().claim(capDynamic, "import")
		case hasScheme(name.text) && c.live:
			c.here().runsDownload(c.here().requests(name.text))
		case !c.python:
			if !strings.HasSuffix(c.file, "x") { // Node runs a file of any name, while in JSX a bundler loads a picture.
				c.runsFile(name.text)
			}
			return c.module(javascriptModule(name.text))
		}
		return c.module(name.text)
	})
}
