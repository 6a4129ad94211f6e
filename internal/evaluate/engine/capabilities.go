package engine

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// allowedBuiltins is a list to allow from, so that an upgrade of OPA adds nothing unnoticed.
// None of them reaches the network, the environment, files, the clock or randomness.
//
//go:embed builtins.txt
var allowedBuiltins string

var capabilities = sync.OnceValue(func() *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	allowed.Builtins, allowed.AllowNet = nil, []string{}
	for _, name := range strings.Fields(allowedBuiltins) {
		allowed.Builtins = append(allowed.Builtins, ast.BuiltinMap[name])
	}
	return allowed
})
