package decision

// States of a harness's hook.
const (
	HookEnforcing = "enforcing"
	HookMissing   = "missing"
	// HookBroken is installed, but would not hold.
	HookBroken = "broken"
	// HookUnsupported is for a harness that has no hook.
	HookUnsupported = "unsupported"
)

// Health says whether a machine enforces its policy.
type Health struct {
	User string `json:"user"`
	OS   string `json:"os"`
	Arch string `json:"arch"`
	// Sandbox is the level that run can reach.
	Sandbox string `json:"sandbox"`
	// Hooks has an entry for each harness that is on the machine.
	Hooks []HookHealth `json:"hooks"`
	// Bundle is the same as the policy's.
	Bundle *Bundle `json:"bundle,omitempty"`
}

// HookHealth is the state of one harness's hook.
type HookHealth struct {
	Harness string `json:"harness"`
	State   string `json:"state"`
	Detail  string `json:"detail,omitempty"`
}
