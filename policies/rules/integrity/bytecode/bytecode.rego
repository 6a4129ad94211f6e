# METADATA
# title: The skill holds cached bytecode
# description: >-
#   Python runs a cache file in place of its source, and the digest does not cover it. Bundled skills are exempt.
#   Baseline warns; strict denies, except for install and run, which leave the cache behind.
# custom:
#   remedy: Delete its __pycache__ folders, and set PYTHONDONTWRITEBYTECODE=1 to keep them away.
#   controls: [AST02, SI-7]
#   needs: [unpinned]
package rules.integrity.bytecode

import data.skillvisa.lib

deny contains _finding if _denied

warn contains _finding if not _denied

_denied if {
	lib.strict
	not input.request.action in {"install", "run"}
}

_finding := {"msg": $"is bytecode that the digest does not cover ({count(cached)} in all)", "file": cached[0]} if {
	cached := [path | some path in input.skill.unpinned; endswith(path, ".pyc")]
	input.skill.tier != "bundled"
}
