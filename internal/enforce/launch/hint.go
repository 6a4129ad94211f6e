package launch

import (
	"slices"
	"strings"

	"github.com/skillvisa/skillvisa/audit/facts"
	"github.com/skillvisa/skillvisa/internal/enforce/process"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox"
)

// Hint suggests what a failed script may have lacked, going by its output. It is empty if nothing points to a limit.
func (p *Prepared) Hint(result process.Result) string {
	if result.ExitCode == 0 || result.TimedOut || result.Interrupted || p.box.Applied.Level == sandbox.None {
		return ""
	}
	advice := adviceFor(strings.ToLower(result.Stderr.Text+result.Stdout.Text), p.access, p.box.Applied.Level)
	if advice == "" {
		return ""
	}
	return "the script may have met a limit; see " + advice
}

func adviceFor(output string, access *facts.Access, level string) string {
	mentions := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
	}
	writes := slices.Contains(access.Write, scopeProject)
	forbidden, denied := mentions("operation not permitted", "eperm"), mentions("permission denied", "eacces")
	switch {
	case level == sandbox.Basic && len(access.Write) == 0 && forbidden && mentions("chmod", "utime", "copystat", "copymode"):
		return "--allow-write skill, since without a write scope the basic level lets no file's mode or times change"
	case !slices.Contains(access.Exec, sandbox.Any) && (forbidden || mentions("command not found", "_execute_child", "spawn")):
		return "--allow-exec NAME"
	case !writes && !slices.Contains(access.Read, scopeProject) && (denied || mentions("no such file", "enoent", "not found", "does not exist")):
		return "--allow-read project or --allow-write project"
	case !writes && (denied || mentions("read-only file system", "erofs")):
		return "--allow-write project"
	}
	return ""
}
