package sandbox

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
)

// userName is what a confined program is told that its user is called.
const userName = "skill"

const ownLoopback = "localhost,127.0.0.1"

// environment is built from nothing. The Spec's variables override the defaults, but not what the sandbox depends on.
func (j *job) environment(level string) []string {
	variables := map[string]string{"LANG": "C.UTF-8", "USER": userName}
	for _, pair := range slices.Concat(j.needs.Env, j.Env) {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	path := j.needs.Path
	if level == None {
		path = slices.Concat(path, j.Finder.Folders())
	}
	variables["PATH"] = strings.Join(path, string(filepath.ListSeparator))
	variables["HOME"], variables["TMPDIR"] = j.scratch(ScratchHome), j.scratch(ScratchTemp)
	if runtime.GOOS == "windows" {
		variables["USERPROFILE"], variables["TEMP"], variables["TMP"] = j.scratch(ScratchHome), j.scratch(ScratchTemp), j.scratch(ScratchTemp)
	}
	if level != None && !j.anyHost() {
		j.addProxyVariables(variables, level)
	}

	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		pairs = append(pairs, name+"="+variables[name])
	}
	return pairs
}

func (j *job) addProxyVariables(variables map[string]string, level string) {
	if level == Basic {
		variables["RES_OPTIONS"] = "use-vc" // name lookups over TCP, the only kind of socket there is
	}
	if len(j.rules) == 0 {
		return
	}
	for _, name := range []string{"no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"} {
		delete(variables, name)
	}
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		variables[name] = "http://" + proxy.Own().String()
	}
	if level == Full { // loopback is the program's own there, and a listed port of it leads to the proxy anyway
		variables["no_proxy"], variables["NO_PROXY"] = ownLoopback, ownLoopback
	}
}
