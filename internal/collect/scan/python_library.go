package scan

import "strings"

// The methods of pathlib's paths.
const (
	pathReaders = "read_text read_bytes iterdir glob rglob"
	pathWriters = "write_text write_bytes mkdir touch unlink rmdir symlink_to chmod"
)

func newPythonLibrary() *library {
	l := &library{
		models:      make(map[string]model, 320),
		roots:       setOf("__file__ sys builtins"),
		members:     setOf("environ environb goto " + pathReaders + " " + pathWriters),
		aliases:     map[string]string{"builtins": globalObject, "os.environb": "os.environ"},
		constants:   map[string]string{"__file__": "FILE", "sys.executable": hole + "/python", "os.devnull": "/dev/null", "os.sep": "/"},
		environment: "os.environ",
	}
	l.define("os", "getenv getenvb environ.get environ.pop", readsVariable)
	l.define("os.environ", "update clear", harmless)
	l.define("os.environ", "setdefault", func(c call) []value {
		c.live = c.live && !c.get(c.start).first // As a statement of its own it only sets.
		return readsVariable(c)
	})
	l.define("BaseSkill", "credential", readsVariable)
	l.define("BaseSkill", "config.get", readsSkillwareSetting)

	definePythonNetwork(l)
	definePythonFiles(l)
	definePythonPackages(l)

	l.define("subprocess", "run call check_call check_output Popen getoutput getstatusoutput", startsCommand("args cmd"))
	l.define("os", "system popen", startsCommand("command cmd"))
	l.define("asyncio", "create_subprocess_shell", startsCommand("cmd"))
	l.define("pty pexpect", "spawn run", startsCommand("argv command"))
	l.define("asyncio", "create_subprocess_exec", startsProgram(0))
	l.define("os", "execl execle execlp execlpe execv execve execvp execvpe posix_spawn posix_spawnp startfile", startsProgram(0))
	l.define("os", "spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe", startsProgram(1))

	l.define("", "eval", evaluatesCode("eval"))
	l.define("", "exec", evaluatesCode("exec"))
	l.define("", "__import__ importlib.import_module runpy.run_module", importsModule)
	l.define("", "importlib.util.spec_from_file_location", loadsFile(1))
	l.define("", "runpy.run_path", loadsFile(0))

	l.define("", "str list tuple sorted os.fspath shutil.which shlex.split shlex.quote", sameAsArgument)
	return l
}

func definePythonNetwork(l *library) {
	l.define("requests httpx aiohttp", "get post put patch delete head options ws_connect", requests(0, "url"))
	l.define("requests httpx aiohttp urllib3", "request stream", requests(1, "url"))
	l.define("requests", "Session session", client("requests"))
	l.define("httpx", "Client AsyncClient", client("httpx"))
	l.define("aiohttp", "ClientSession", client("aiohttp"))
	l.define("urllib3", "PoolManager", client("urllib3"))
	l.define("urllib.request", "build_opener", client("urllib.opener"))
	l.define("urllib", "request.urlopen request.urlretrieve opener.open", requests(0, "url"))
	l.define("urllib.request", "Request", sameAsArgument)
	l.define("urllib.parse", "urljoin", resolvesURL(0, 1))
	l.define("", "websockets.connect websocket.create_connection", requests(0, "uri url"))
	l.define("web3", "Web3.HTTPProvider HTTPProvider", requests(0, "endpoint_uri"))
	l.define("socket", "socket", client("socket.socket"))
	l.define("socket", "create_connection gethostbyname getaddrinfo socket.connect socket.connect_ex", connects(0, "address host"))
	l.define("socket", "socket.sendto", connects(1, ""))
	l.define("http.client", "HTTPConnection HTTPSConnection", connects(0, "host"))
	l.define("", "smtplib.SMTP smtplib.SMTP_SSL ftplib.FTP ftplib.FTP_TLS imaplib.IMAP4 imaplib.IMAP4_SSL poplib.POP3_SSL "+
		"asyncio.open_connection grpc.insecure_channel grpc.secure_channel paramiko.SSHClient.connect", connects(0, "host hostname target"))
	l.define("paramiko", "SSHClient", client("paramiko.SSHClient"))
	l.define("", "openai.OpenAI openai.AsyncOpenAI openai.AzureOpenAI anthropic.Anthropic anthropic.AsyncAnthropic boto3.client boto3.resource "+
		"google.genai.Client huggingface_hub.hf_hub_download huggingface_hub.snapshot_download huggingface_hub.HfApi", effect(callsService))
}

func definePythonFiles(l *library) {
	l.define("", "open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile", effect(opensFile))
	l.define("os", "listdir scandir walk", touches(capRead, "path top"))
	l.define("glob", "glob iglob", touches(capRead, "pathname"))
	l.define("pandas", "read_csv read_json read_parquet read_excel", touches(capRead, "path"))
	l.define("os", "remove unlink rmdir removedirs mkdir makedirs chmod chown truncate", touches(capWrite, "path name"))
	l.define("", "shutil.rmtree sqlite3.connect", touches(capWrite, "path database"))
	l.define("shutil", "copy copy2 copyfile copytree", transfers(capRead))
	l.define("", "shutil.move os.rename os.replace", transfers(capWrite))
	l.define("os", "symlink link", effect(func(c call) { c.touchesEach(capWrite, c.argTexts(1, "dst")) }))
	l.define("tempfile", "mkdtemp mkstemp TemporaryDirectory NamedTemporaryFile TemporaryFile", makesTemporary)
	l.define("os", "chdir", effect(func(c call) { c.moved = true }))

	l.define("", "pathlib.Path pathlib.PurePath pathlib.PosixPath os.path.join", joinsPaths)
	l.define("os.path", "abspath realpath normpath expanduser", sameAsArgument)
	l.define("os.path", "dirname", parentOfArgument)
	l.define("", "pathlib.Path.home", gives("~"))
	l.define("", "pathlib.Path.cwd os.getcwd", gives("."))
	l.define("", "tempfile.gettempdir", gives("/tmp"))
}

// readsSkillwareSetting is self.config.get, by which Skillware passes secrets under their variables' names.
func readsSkillwareSetting(c call) []value {
	for _, name := range c.argTexts(0, "") {
		if c.live && known(name) && name == strings.ToUpper(name) {
			c.here().readsVariable(name)
		}
	}
	return c.either(unknown(), c.arg(1, ""))
}

// loadsFile imports a file, which is dynamic unless it is the skill's own.
func loadsFile(position int) model {
	return effect(func(c call) {
		for _, name := range c.argTexts(position, "location path_name") {
			c.runsFile(name)
			if !known(name) || !strings.HasPrefix(name, skillFolder) {
				c.here().claim(capDynamic, "import")
			}
		}
	})
}

// pythonMethod knows strings and paths. A path's methods go by name, as its type is seldom in view.
func (c call) pythonMethod(name string) []value {
	self := []value{c.receiver}
	switch name {
	case "resolve", "absolute", "expanduser", "as_posix", "strip", "rstrip", "copy":
		return self
	case "split": // Into words, which a line for the shell has too.
		if separator := c.arg(0, "sep"); len(separator) == 0 || separator[0].text == " " {
			return self
		}
	case "joinpath":
		return c.combine(self, joinsPaths(c), join)
	case "format":
		return c.eachText(self, func(text string) string { return withHoles(text, "{", "}") })
	case "with_name":
		return c.combine(c.eachText(self, parentFolder), c.arg(0, ""), join)
	}
	if !c.live {
		return unknown()
	}
	switch {
	case listed(pathReaders, name):
		c.here().touches(capRead, c.receiver.text)
	case listed(pathWriters, name):
		c.here().touches(capWrite, c.receiver.text)
	case name == "open":
		if modes := c.arg(0, "mode"); c.looksLikePathOpen(modes) {
			c.opens(textsOf(self), modes)
		}
	default:
		c.packageMethod(name)
	}
	return unknown()
}

func (c call) looksLikePathOpen(modes []value) bool {
	if len(modes) > 0 {
		return modes[0].text != "" && len(modes[0].text) <= 3 && strings.Trim(modes[0].text, "rwaxbt+") == ""
	}
	return c.receiver.text != hole || c.option("encoding newline errors") != nil || c.word(c.start-1) == "with"
}
