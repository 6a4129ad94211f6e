# METADATA
# title: The skill's licence is not allowed
# description: >-
#   The licence in its manifest is missing or not under allowed_licenses. Of "A OR B" one must be allowed,
#   and of "A AND B" both. Licence files are not read.
# custom:
#   remedy: Name an allowed licence under license in the manifest, or ask for a waiver.
#   controls: [AST09, PW.4.1]
#   settings: [allowed_licenses]
package rules.limits.license

import data.skillvisa.lib

deny contains {"msg": $"{_claim}, and allowed_licenses in the {limit.layer} layer lists others", "file": file} if {
	not lib.only_skills

	some limit in data.config.limits
	names := limit.allowed_licenses
	not _satisfied({lower(name) | some name in names})
	file := input.skill.manifest.file
}

_claim := "names no licence" if {
	input.skill.manifest.license == ""
} else := $"names the licence {input.skill.manifest.license}"

_satisfied(allowed) if {
	some choice in split(lower(trim_space(input.skill.manifest.license)), " or ")

	every part in split(choice, " and ") {
		part in allowed
	}
}
