# METADATA
# title: The skill is not from an allowed source
# description: >-
#   No record puts it in a repository under allowed_sources. A claim does not, nor does a copy that has changed since it was
#   installed, or a folder that was never committed to the clone around it. Bundled and managed skills are exempt.
# custom:
#   remedy: Get the skill from an allowed source, commit it to one, or ask for a waiver.
#   controls: [AST02, AST09, SR-4, CM-7(5), CM-11, PO.4.1]
#   settings: [allowed_sources]
package rules.limits.source

import data.skillvisa.lib

deny contains $"{_whence}, and allowed_sources in the {limit.layer} layer does not admit that" if {
	not input.skill.tier in {"bundled", "managed"}

	some limit in data.config.limits
	allowed := limit.allowed_sources
	not _from_any(allowed)
}

_from_any(patterns) if {
	some origin in lib.origins
	some pattern in patterns
	lib.matches_source(pattern, origin.source)
	lib.attested(origin, patterns)
	_holds_skill(origin)
}

# The limit is about where a skill came from, so work in progress in a clone meets it, and so does any branch or tag.
_holds_skill(origin) if {
	origin.via in {"git", "signature"}
	origin.commit != ""
}

_holds_skill(origin) if origin.published_on != []

default _whence := "nothing says where it came from"

_whence := $"it is from {origin.source}{_why(origin.reason)}" if {
	origin := input.skill.origin
	origin.source != ""
}

_why("") := ""

_why(reason) := $" ({reason})" if reason != ""
