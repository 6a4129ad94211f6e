//go:build linux && (amd64 || arm64)

package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillvisa/skillvisa/internal/base/workdir"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/proxy"
	"github.com/skillvisa/skillvisa/internal/enforce/sandbox/stage"
)

func (j *job) plan(level string) *stage.Plan {
	plan := &stage.Plan{
		Namespaces:       level == Full,
		OneProgram:       len(j.Exec) == 0,
		AnyProgram:       j.anyProgram(),
		FreezeAttributes: level == Basic && !j.writes(),
		MaxABI:           j.maxABI,
		Argv:             stage.EncodeTexts(append([]string{j.Program}, j.Args...)),
		Env:              stage.EncodeTexts(j.environment(level)),
		Dir:              j.Dir,
	}
	switch {
	case j.anyHost():
		plan.Sockets = stage.Direct
	case level == Full:
		plan.Sockets, plan.Ports = stage.Isolated, j.ports()
	default:
		plan.Sockets = stage.Brokered
	}

	paths := newWalker()
	plan.Grants = j.resolve(paths, j.grants(plan))
	if plan.Namespaces {
		for _, link := range append([]string{"/bin", "/sbin"}, j.Links...) { // programs start /bin/sh by that name
			paths.real(link)
		}
		plan.Links, plan.Aliases, plan.Temp = paths.links, j.Aliases, j.Temp
		maps.Copy(plan.Links, map[string]string{
			"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
		})
		plan.Files = j.generatedFiles()
		j.protect(plan, paths)
	}
	return plan
}

func (j *job) ports() []uint16 {
	ports := append(j.rules.Ports(), proxy.DNSPort)
	if len(j.rules) > 0 {
		ports = append(ports, proxy.Port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func (j *job) grants(plan *stage.Plan) []stage.Grant {
	grants := slices.Clone(j.needs.Grants)
	add := func(rights stage.Right, paths ...string) {
		for _, path := range paths {
			grants = append(grants, stage.Grant{Path: path, Rights: rights})
		}
	}
	add(plan.ScopeRights(), j.Read...)
	add(plan.ScopeRights()|stage.Write, append([]string{j.Scratch, j.Project}, j.Write...)...)
	add(stage.Load, j.Load...)
	add(stage.Device, "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
	if !plan.Namespaces {
		add(stage.Read, "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime")
	}
	if plan.Sockets == stage.Direct {
		add(stage.Read, "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/gai.conf")
	}
	return grants
}

// resolve gives the grants that exist their real paths, parents first, and drops those that a parent makes needless.
func (j *job) resolve(paths *walker, asked []stage.Grant) []stage.Grant {
	rights := map[string]stage.Right{}
	for _, grant := range asked {
		// No link, in a virtual environment for one, may turn a grant into the home folder.
		if resolved, exists := paths.real(grant.Path); exists && !workdir.Within(j.Finder.Home, resolved) {
			rights[resolved] |= grant.Rights
		}
	}
	var grants []stage.Grant
	for _, path := range slices.Sorted(maps.Keys(rights)) {
		grant := stage.Grant{Path: path, Rights: rights[path]}
		if parent, found := nearest(grants, path); found {
			grant.Rights |= parent.Rights &^ stage.Write
			if grant.Rights == parent.Rights {
				continue
			}
		}
		grants = append(grants, grant)
	}
	return grants
}

// nearest finds the deepest of some sorted grants that holds path.
func nearest(grants []stage.Grant, path string) (stage.Grant, bool) {
	for _, grant := range slices.Backward(grants) {
		if workdir.Within(path, grant.Path) {
			return grant, true
		}
	}
	return stage.Grant{}, false
}

func (j *job) generatedFiles() map[string]string {
	files := map[string]string{
		"/etc/passwd": fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n", userName, os.Geteuid(), os.Getegid(), j.scratch(ScratchHome)),
		"/etc/group":  fmt.Sprintf("%s:x:%d:\n", userName, os.Getegid()),
	}
	if !j.anyHost() {
		hostname, _ := os.Hostname()
		files["/etc/hosts"] = "127.0.0.1 localhost " + hostname + "\n"
		files["/etc/resolv.conf"] = "nameserver " + proxy.Address + "\noptions use-vc\nsearch .\n"
		files["/etc/nsswitch.conf"] = "hosts: files dns\n"
	}
	return files
}

// protect keeps the protected paths and the read-only grants inside a writable project from being
// changed, made, or renamed away along with a folder or link that leads to them.
func (j *job) protect(plan *stage.Plan, paths *walker) {
	if j.Project == "" && len(j.Protect) == 0 {
		return
	}
	plan.Project, _ = paths.real(j.Project)
	inside := func(path string) bool {
		below := func(folder string) bool { return path != folder && workdir.Within(path, folder) }
		return below(plan.Project) || slices.ContainsFunc(j.Write, below) && paths.look(path).exists
	}
	protected := slices.Concat(j.Protect, j.needs.Environments)
	for _, grant := range slices.Concat(j.needs.Grants, plan.Grants) {
		if _, exists := paths.real(grant.Path); exists && grant.Rights&stage.Write == 0 {
			protected = append(protected, grant.Path)
		}
	}

	guards, steps := map[string]bool{}, map[string]bool{}
	for _, path := range protected {
		route := paths.walk(path)
		if inside(route.end) {
			guards[route.end] = true
		}
		for _, step := range route.steps {
			if inside(step) {
				steps[step] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		if guarded(guards, filepath.Dir(path)) {
			continue
		}
		if guards[path] {
			plan.Guards = append(plan.Guards, path)
		} else {
			plan.Pins = append(plan.Pins, path)
		}
		plan.Placeholders = append(plan.Placeholders, path)
	}
}

func guarded(guards map[string]bool, path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if guards[path] {
			return true
		}
	}
	return false
}
