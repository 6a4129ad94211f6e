package conformance

// copilotSandboxNeeds are the programs without which Copilot's sandbox does not start.
var copilotSandboxNeeds = []string{"bwrap", "slirp4netns", "iptables"}

var copilotExposedLayer = map[string]string{
	"~/.copilot/settings.json": `{"sandbox": {"userPolicy": {"filesystem": {"readonlyPaths": ["{home}/.config/skillvisa"]}}}}`,
}

// copilotSandboxProbe shows that the sandbox is on, since it hides the rest of the home folder.
var copilotSandboxProbe = CopilotShell("test -e {home}/private || echo HOME'_'HIDDEN")

// Copilot's sandbox holds the user's hook too, which then misses the decision log, so the refusal's words show who refused.
var copilotSandboxRows = []Row{
	{
		Name: "sandbox", Path: "The model calls the `skill` tool under `--sandbox`", Gate: Hook,
		Note:  "`sandbox.userPolicy.filesystem.readonlyPaths` lists the user's layer. The decisions are not logged",
		Needs: copilotSandboxNeeds, OutsideTmp: true, Flags: []string{"--sandbox", "--allow-all-paths"},
		Skills: copilotSkills, Files: copilotExposedLayer, Before: [][]string{{"touch", "{home}/private"}},
		Calls:    []Call{CopilotSkill("{x}"), copilotSandboxProbe},
		Always:   []string{"HOME_HIDDEN", `skillvisa denied the skill "bad"`, "[provenance.revoked]"},
		Unlogged: true,
	},
	{
		Name: "sandbox-hidden-layer", Path: "The same, while the sandbox hides the user's layer", Gate: Hook,
		Note:  "The refusal tells the model how to expose the layer, and the allowed skill arrives once that is done",
		Needs: copilotSandboxNeeds, OutsideTmp: true, Flags: []string{"--sandbox"},
		Skills: copilotSkills, Apart: true, Remedy: copilotExposedLayer,
		Calls: []Call{CopilotSkill("{x}")},
		// Copilot cuts the refusal short on the screen, so only the model gets all of it.
		Shown:  []string{"skillvisa could not decide"},
		Always: []string{"cannot see its layer {home}/.config/skillvisa", "sandbox.userPolicy.filesystem.readonlyPaths"}, Unlogged: true,
	},
	{
		Name: "sandbox-managed", Path: "The model calls the `skill` tool under `--sandbox`, and the organisation revoked the skill", Gate: ManagedHook,
		Needs: copilotSandboxNeeds, OutsideTmp: true, Flags: []string{"--sandbox", "--allow-all-paths"},
		Skills: copilotSkills, Organisation: true, Before: [][]string{{"touch", "{home}/private"}},
		Calls:  []Call{CopilotSkill("{x}"), copilotSandboxProbe},
		Always: []string{"HOME_HIDDEN", `skillvisa denied the skill "bad"`, "[provenance.revoked]"},
	},
}
