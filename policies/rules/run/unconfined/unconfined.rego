# METADATA
# title: No sandbox could be set up, and the caller did not accept that
# description: >-
#   The limits would not be enforced, and --allow-unenforced was not given. No setting lifts this rule.
# custom:
#   remedy: Run it where skillvisa doctor reports a sandbox, or pass --allow-unenforced if your policy permits that.
#   controls: [AST06, SC-39]
#   actions: [run]
#   final: true
package rules.run.unconfined

deny contains $"the limits would not be enforced ({_why})" if {
	input.request.sandbox.level == "none"
	not input.request.allow_unenforced
}

_why := concat("; ", object.get(input.request.sandbox, "fallbacks", ["there is no sandbox"]))
