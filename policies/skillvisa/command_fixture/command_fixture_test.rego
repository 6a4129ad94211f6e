# METADATA
# description: A clean command for tests to vary.
package skillvisa.command_fixture

import data.skillvisa.fixture

call := {"program": "npm", "direct": true, "installs": false, "shell_text": false, "file": "", "line": 0}

_clean := {
	"command": {
		"capability": "test.all",
		"component": ".",
		"environment": "local",
		"executable": "npm",
		"arguments": ["run", "test"],
		"working_directory": ".",
		"effects": fixture.no_access,
		"source": "script",
		"evidence": [],
		"root": "/app",
		"calls": [call],
		"lock": {"status": "match", "changes": []},
		"problems": [],
		"secrets": [],
		"launch": {"prompt": false, "allow_install": false, "allow_ci_context": false, "confined": false},
	},
	"request": object.union(fixture.clean.request, {"action": "run", "sandbox": {"level": "none"}}),
}

# An input that differs from the clean one by the patch.
patched(patch) := object.union(_clean, patch)

# An input whose command differs from the clean one by the patch.
command(patch) := patched({"command": patch})

# An input whose one call differs from the clean one by the patch.
calling(patch) := command({"calls": [object.union(call, patch)]})
