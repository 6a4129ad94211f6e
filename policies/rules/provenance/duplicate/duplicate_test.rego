package rules.provenance.duplicate_test

import data.rules.provenance.duplicate as rule
import data.skillvisa.fixture

_twin := fixture.skill({"shadowing": {"duplicates": [copy |
	some harness in ["codex", "cursor"]
	copy := {"harness": harness, "id": "lint", "path": "/app/skills/web/lint", "tier": "project"}
]}})

test_one_finding_names_both if {
	rule.warn == {"different skills have the id lint: /app/skills/lint, /app/skills/web/lint"} with input as _twin
	count(rule.warn) == 0 with input as fixture.clean
}

test_approval_clears_it_only_under_its_id if {
	count(rule.warn) == 0 with input as _twin with data.config.approvals as {fixture.digest: ["lint"]}
	count(rule.warn) == 1 with input as _twin with data.config.approvals as {fixture.digest: ["other"]}
}
