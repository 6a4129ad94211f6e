package rules.run.ambiguous_test

import data.rules.run.ambiguous
import data.skillvisa.fixture

test_a_rival_is_denied if {
	found := ambiguous.deny with input as fixture.patched({"request": {"rivals": ["/opt/lint"]}})
	found == {"different skills answer to this name: /app/skills/lint and /opt/lint"}
}

test_one_skill_passes if count(ambiguous.deny) == 0 with input as fixture.clean
