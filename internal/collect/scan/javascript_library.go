package scan

import "strings"

func newJavaScriptLibrary() *library {
	l := &library{
		models:  make(map[string]model, 192),
		roots:   setOf("__filename __dirname globalThis global window"),
		members: setOf("env goto toFile"),
		aliases: map[string]string{"global": globalObject, "window": globalObject, "fs.promises": "fs", "path.posix": "path",
			"Bun.env": "process.env", "import.meta.env": "process.env"},
		constants: map[string]string{"__filename": "FILE", "import.meta.url": "FILE", "import.meta.filename": "FILE",
			"__dirname": "FILE/..", "import.meta.dirname": "FILE/..", "process.execPath": hole + "/node"},
		environment: "process.env",
	}
	l.define("", "Deno.env.get process.env.hasOwnProperty", readsVariable)
	l.define("", "Deno.env.toObject", effect(func(c call) { c.here().claim(capEnv, anything) }))

	l.define("", "fetch WebSocket EventSource axios got ky navigator.sendBeacon undici.fetch undici.request http2.connect", requests(0, ""))
	l.define("axios got ky superagent http https", "get post put patch delete head request", requests(0, ""))
	l.define("", "axios.create", client("axios"))
	l.define("", "XMLHttpRequest", client("XMLHttpRequest"))
	l.define("", "XMLHttpRequest.open", requests(1, ""))
	l.define("", "net.connect net.createConnection net.Socket.connect tls.connect", effect(connectsSocket))
	l.define("", "net.Socket", client("net.Socket"))
	l.define("dns dns.promises", "lookup resolve resolve4 resolveTxt", connects(0, ""))
	l.define("", "openai openai.OpenAI openai.AzureOpenAI anthropic anthropic.Anthropic genai.GoogleGenAI genai.GoogleGenerativeAI "+
		"octokit.Octokit supabase.createClient slack.WebClient notion.Client stripe replicate nodemailer.createTransport", effect(callsService))
	l.define("", "URL url.URL", resolvesURL(1, 0))

	l.define("", "child_process.exec execa.execaCommand shelljs.exec Bun.spawn", startsCommand(""))
	l.define("", "child_process.spawn child_process.execFile execa execa.execa Deno.Command", startsProgram(0))
	l.define("", "child_process.fork", effect(func(c call) {
		c.here().claim(capExec, "node")
		c.runsFile(c.argTexts(0, "")[0])
	}))

	l.define("fs", "readFile readdir createReadStream opendir readJson watch", touches(capRead, ""))
	l.define("", "Deno.readTextFile Deno.readFile Deno.readDir Bun.file", touches(capRead, ""))
	l.define("fs", "writeFile appendFile createWriteStream mkdir rm rmdir unlink chmod chown truncate outputFile writeJson ensureDir remove", touches(capWrite, ""))
	l.define("", "Deno.writeTextFile Deno.writeFile Deno.mkdir Deno.remove Bun.write", touches(capWrite, ""))
	l.define("", "xlsx.readFile", touches(capRead, ""))
	l.define("", "xlsx.writeFile", effect(func(c call) { c.touchesEach(capWrite, c.argTexts(1, "")) }))
	l.define("fs", "copyFile cp copy", transfers(capRead))
	l.define("fs", "rename move", transfers(capWrite))
	l.define("fs", "symlink link", effect(func(c call) { c.touchesEach(capWrite, c.argTexts(1, "")) }))
	l.define("fs", "open", effect(opensFile))
	l.define("fs", "mkdtemp", makesTemporaryFolder)
	l.define("process", "chdir", effect(func(c call) { c.moved = true }))

	l.define("", "eval", evaluatesCode("eval"))
	l.define("", "Function", evaluatesCode("Function"))
	l.define("vm", "runInContext runInNewContext runInThisContext compileFunction Script", evaluatesCode("vm"))
	l.define("", "require import", importsModule)
	l.define("", "module.createRequire", func(call) []value { return []value{reference("require")} })

	l.define("path", "join resolve", joinsPaths)
	l.define("path", "dirname", parentOfArgument)
	l.define("", "String Request encodeURI Object.freeze util.promisify path.normalize url.fileURLToPath url.pathToFileURL", sameAsArgument)
	l.define("", "os.homedir", gives("~"))
	l.define("", "os.tmpdir", gives("/tmp"))
	l.define("", "process.cwd", gives("."))
	return l
}

// javascriptModule gives the name under which the library knows a module.
func javascriptModule(specifier string) string {
	switch name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(specifier, "node:"), "npm:"), "/promises"); name {
	case "fs-extra", "graceful-fs":
		return "fs"
	case "node-fetch", "cross-fetch":
		return "fetch"
	case "ws":
		return "WebSocket"
	case "cross-spawn":
		return "execa"
	case "@anthropic-ai/sdk":
		return "anthropic"
	case "@google/genai", "@google/generative-ai":
		return "genai"
	case "@octokit/rest", "@octokit/core":
		return "octokit"
	case "@supabase/supabase-js":
		return "supabase"
	case "@slack/web-api":
		return "slack"
	case "@notionhq/client":
		return "notion"
	default:
		if strings.ContainsAny(name, "./") {
			return ""
		}
		return name
	}
}

// connectsSocket takes a port and a host, or options. Without a host it is local.
func connectsSocket(c call) {
	hosts := c.option("host")
	if at := c.argument(c.open, 1, ""); hosts == nil && at != 0 && c.symbol(at) != '(' && c.word(at) != "function" {
		hosts = c.evaluate(at)
	}
	if hosts != nil {
		c.connectsEach(hosts)
	}
}

func makesTemporaryFolder(c call) []value {
	folders := c.combine(c.arg(0, ""), unknown(), add)
	if c.live {
		c.touchesEach(capWrite, textsOf(folders))
	}
	return folders
}
