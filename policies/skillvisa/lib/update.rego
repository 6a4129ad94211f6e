package skillvisa.lib

# The approvals of earlier versions by which this one goes on working under "updates: same-access".
tolerated_since contains pin if some pin in _same_access_since

tolerated_since contains pin if {
	count(data.config.update_sources) > 0
	some plugin in input.skill.plugin.covered_by
	pins := _same_access_since with input.skill as plugin
	some pin in pins
}

_works_itself if _reviewed_itself

_works_itself if count(_same_access_since) > 0

# A pin is always of the last approved version, so tolerated updates do not add up.
_same_access_since contains pin if {
	some entry in data.config.update_sources
	some pin in input.skill.pins
	[pin.source, pin.status] == ["approval", "mismatch"]
	not pin.digest in data.config.revoked

	some origin in origins
	[origin.source, origin.path] == [pin.from, pin.from_path]
	_publishes(entry, origin, array.concat(data.config.trusted_sources, data.config.update_sources))

	every difference in pin.differences {
		not widens(difference)
	}
}

# Whether a difference from the approved version is more than an update of prose.
widens(difference) if difference.kind in {"declared", "observed"}

widens(difference) if {
	difference.kind == "added"
	not difference.capability in {"skill", "command"}
}

widens(difference) if difference.capability in {"hook", "mcp_server", "lsp_server"}

# Says which files differ from an approved version, and what else does.
since(pin) := $"changed since {pin.by} approved it{_files(pin)}{_gains(pin)}"

_files(pin) := $" ({pin.detail})" if {
	pin.detail != ""
} else := ""

_gains(pin) := $", and has {listed(gains)}" if {
	gains := {$"{d.kind} {d.capability} {d.value}" | some d in pin.differences; widens(d)}
	count(gains) > 0
} else := ""
