package conformance

// confinedRow has the model start a script in the ordinary way. shell makes the harness's call, and root is its folder of skills.
func confinedRow(shell func(string) Call, root string, flags ...string) Row {
	return Row{
		Name: "confined", Path: "A command starts a skill's script", Gate: Hook, Note: "An allowed script is sent through `run`, as `run.confine` says",
		Skills: []Skill{{Dir: root + "/{x}"}},
		Config: Object{"run": Object{"confine": "all"}},
		Flags:  flags,
		Calls:  []Call{shell("python3 -u " + root + "/{x}/scripts/run.py | cat")},
		Sees:   []string{Ran("{x}") + " confined"},
		Never:  []string{Ran("{x}") + " unconfined"},
	}
}
