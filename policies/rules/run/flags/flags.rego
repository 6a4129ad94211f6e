# METADATA
# title: The run adds access by flags
# description: >-
#   The caller passed --preset, --allow-read, --allow-write, --allow-net, --allow-exec or --allow-env,
#   and policy is locked or run.flags is deny.
# custom:
#   remedy: Leave the flag out, and ask whoever keeps the policy for an entry under grants.
#   controls: [AST03, AC-6, PO.5.2]
#   actions: [run]
#   settings: [run.flags, locked]
package rules.run.flags

import data.skillvisa.lib

deny contains $"policy forbids --allow-{capability} (given for {lib.listed(values)})" if {
	_forbidden
	some capability, values in input.request.flags
	values != []
}

_forbidden if data.config.locked

_forbidden if data.config.run.flags == "deny"
