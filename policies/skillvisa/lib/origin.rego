package skillvisa.lib

# Every record of where the skill came from, the best first.
origins := array.concat([input.skill.origin], input.skill.origin.also)

# Patterns of sources and refs are anchored. A * stays inside one element of the path, and ** crosses them.
matches_source(pattern, source) if {
	source != ""
	parts := [replace(_literal(part), "*", "[^/]*") | some part in split(pattern, "**")]
	regex.match($"^{concat(".*", parts)}$", source)
}

# Whether a record is more than a claim. An address that only a catalogue gives counts if the marketplace is among the patterns.
attested(origin, _) if {
	origin.assurance == "recorded"
	origin.via != "catalogue"
}

attested(origin, patterns) if {
	origin.assurance == "recorded"
	some pattern in patterns
	matches_source(pattern, origin.marketplace)
}

attested(origin, _) if {
	origin.assurance == "verified"
	count(trusted_signers) > 0
}

# Whether this very skill was published by a source that matches an entry, as under trusted_sources.
published_by(entry) if {
	some origin in origins
	_publishes(entry, origin, [trusted | some trusted in data.config.trusted_sources])
}

_publishes(entry, origin, marketplaces) if {
	matches_source(entry.source, origin.source)
	attested(origin, [marketplace.source | some marketplace in marketplaces])
	object.get(entry, "assurance", "recorded") in {"recorded", origin.assurance}
	as_published(origin)

	some ref in origin.published_on
	matches_source(object.get(entry, "ref", "HEAD"), ref)
}

as_published(origin) if origin.published == "yes"

# A harness keeps no copy of most commits, so its record stands unless another shows a difference.
as_published(origin) if {
	origin.published == "unknown"
	origin.via in {"plugin", "catalogue"}

	every other in origins {
		[other.source, other.published] != [origin.source, "no"]
	}
}

# Whether the skill lies in a trusted folder, or in a project whose clone is of a trusted source.
in_trusted_project if {
	some folder in data.config.trusted_folders
	within(input.skill.path, folder)
}

in_trusted_project if {
	within(input.skill.path, input.request.project.path)
	some entry in data.config.trusted_sources
	matches_source(entry.source, input.request.project.source)
}

# Ends a remedy that only the organisation can apply.
default contact := "."

contact := $": {data.config.contact}" if data.config.contact != ""
