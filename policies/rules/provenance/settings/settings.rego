# METADATA
# title: The project's settings bring in plugins, or switch hooks off
# description: >-
#   A harness's settings file in the project adds a marketplace or enables a plugin whose source is not trusted, or switches
#   hooks off, and the file is not reviewed. Baseline warns; strict denies. A source outside allowed_sources is always denied.
# custom:
#   remedy: Take the entry out, trust its source with skillvisa trust add, or approve the settings file with skillvisa review.
#   controls: [AST01, AST02, SR-4, CM-7(5), CM-11, PW.4.1]
#   needs: [settings]
package rules.provenance.settings

import data.skillvisa.lib

deny contains _finding(setting, "") if {
	lib.strict
	some setting in _untrusted
}

deny contains _finding(setting, $", which allowed_sources in the {limit.layer} layer does not admit") if {
	some setting in input.skill.settings
	setting.source != ""
	some limit in data.config.limits
	every pattern in limit.allowed_sources {
		not lib.matches_source(pattern, setting.source)
	}
}

warn contains _finding(setting, "") if {
	not lib.strict
	some setting in _untrusted
}

_untrusted contains setting if {
	not lib.reviewed
	some setting in input.skill.settings
	not _trusted(setting)
}

# A setting names an address and no bytes, so it cannot meet an entry that asks for a signature.
_trusted(setting) if {
	some entry in data.config.trusted_sources
	lib.matches_source(entry.source, setting.source)
	object.get(entry, "assurance", "recorded") == "recorded"
	lib.matches_source(object.get(entry, "ref", "HEAD"), _ref(setting.ref))
}

_ref(ref) := "HEAD" if {
	ref == ""
} else := ref

_finding(setting, why) := {"msg": $"{_does(setting)}{why}", "file": input.skill.manifest.file}

_does(setting) := $"switches hooks off with {setting.name}" if {
	setting.kind == "hooks_off"
} else := $"adds the marketplace {setting.name} from {_whence(setting)}" if {
	setting.kind == "marketplace"
} else := $"enables the plugin {setting.name} from {_whence(setting)}"

_whence(setting) := trim_suffix($"{setting.source}#{setting.ref}", "#") if {
	setting.source != ""
} else := $"the folder {setting.path}" if {
	setting.path != ""
} else := "a source that the project does not name"
