// Package version names this build.
package version

import "runtime/debug"

const module = "github.com/skillvisa/skillvisa"

// String is the module's version as the Go toolchain stamped it, also in a program that imports it.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
