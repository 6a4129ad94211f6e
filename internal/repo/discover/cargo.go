package discover

import (
	"path"
	"slices"
	"strings"
)

func (s *Survey) readCargo(dir string) {
	manifest, workspace := s.readTOMLManifest(path.Join(dir, "Cargo.toml"), "workspace", s.crates)
	if manifest == nil {
		return
	}
	name := manifest.text("package.name")
	s.register(manifest.file, name, workspace, "cargo")

	evidence := manifest.evidence("package", name)
	from := convention("cargo", "it is Cargo's command for a package")
	var scope []string
	if manifest.has("workspace.members") {
		evidence = manifest.evidence("workspace", "")
		from.Why = "it is Cargo's command for a whole workspace"
		scope = []string{"--workspace"}
	}
	offer := func(capability, subcommand string, flags ...string) {
		s.offer(from, dir, capability, slices.Concat([]string{"cargo", subcommand}, scope, flags), evidence)
	}
	offer(Build, "build")
	offer(Lint, "clippy", "--all-targets")
	offer(Typecheck, "check", "--all-targets")
	offer(TestAll, "test")
	// Cargo refuses --lib where there is no library.
	if s.hasLibrary(dir, manifest) {
		offer(TestUnit, "test", "--lib", "--bins")
	} else {
		offer(TestUnit, "test", "--bins")
	}
	switch lockFile := path.Join(dir, "Cargo.lock"); {
	case workspace != "":
	case s.tree.has(lockFile):
		s.offer(from, dir, Install, strings.Fields("cargo fetch --locked"), evidence, presence(lockFile))
	default:
		s.offer(from, dir, Install, strings.Fields("cargo fetch"), evidence)
	}
}

func (s *Survey) hasLibrary(dir string, manifest *tomlFile) bool {
	members := texts(manifest.get("workspace.members"))
	if manifest.has("lib") || s.tree.has(path.Join(dir, "src/lib.rs")) {
		return true
	}
	return len(members) > 0 && slices.ContainsFunc(s.tree.folders, func(folder string) bool {
		return s.tree.has(path.Join(folder, "src/lib.rs")) && listsMember(dir, members, folder)
	})
}
