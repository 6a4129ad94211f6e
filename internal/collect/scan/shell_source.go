package scan

import (
	"path"
	"strings"
)

// sourcing is what a shell script may get from the scripts that it loads.
type sourcing struct {
	loaded []string
	// mayBeFunctions are the names that it calls after a load, and that nothing shows to be programs.
	mayBeFunctions map[string]bool
}

// commonPrograms are names that a library of functions is unlikely to take.
const commonPrograms = "awk base64 basename cat chmod chown cmp cp curl cut date dd diff dirname docker du ffmpeg find gh git go grep gzip head " +
	"id jq kubectl ln ls make mkdir mktemp mv nc npm npx pip pip3 readlink realpath rm rmdir rsync scp sed seq sleep sort ssh stat tail tar " +
	"tee touch tr uname uniq unzip uv uvx wc wget which zip"

func (s *sourcing) noteCall(name string) {
	if len(s.loaded) == 0 || strings.Contains(name, "/") || listed(commonPrograms, name) {
		return
	}
	if _, wraps := unwrap(name, nil); !wraps && interpreterFormat(name) == formatData {
		if s.mayBeFunctions == nil {
			s.mayBeFunctions = map[string]bool{}
		}
		s.mayBeFunctions[strings.Clone(name)] = true
	}
}

// loadsUnseen reports whether a script, or one that it loads, loads a file that is none of the skill's. Those are matched by name alone.
func (s *Skill) loadsUnseen(script report, followed map[string]bool) bool {
	for _, file := range script.loaded {
		name := path.Base(file)
		if strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") || len(s.named[name]) == 0 ||
			strings.HasPrefix(file, skillFolder) && !strings.HasPrefix(path.Clean(file), skillFolder) {
			return true
		}
		if followed[name] {
			continue
		}
		followed[name] = true
		for _, other := range s.named[name] {
			if s.loadsUnseen(s.reports[other], followed) {
				return true
			}
		}
	}
	return false
}
