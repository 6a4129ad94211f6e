version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    # A group of internal packages imports only those before it: see docs/architecture.md.
    # In the lax mode all that is not denied is allowed, and the longest match decides.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/internal/base
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "base knows nothing of skills"}]
        discover:
          list-mode: lax
          files: ["**/internal/discover/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit/facts
            - github.com/skillvisa/skillvisa/policy/decision
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "discover comes after base alone"}]
        collect:
          list-mode: lax
          files: ["**/internal/collect/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit/facts
            - github.com/skillvisa/skillvisa/policy/decision
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "collect comes after discover"}]
        evaluate:
          list-mode: lax
          files: ["**/internal/evaluate/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit
            - github.com/skillvisa/skillvisa/policies
            - github.com/skillvisa/skillvisa/policy/decision
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
            - github.com/skillvisa/skillvisa/internal/evaluate
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "evaluate comes after collect"}]
        enforce:
          list-mode: lax
          files: ["**/internal/enforce/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit
            - github.com/skillvisa/skillvisa/policy
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
            - github.com/skillvisa/skillvisa/internal/enforce
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "enforce reaches evaluate only through policy"}]
        manage:
          list-mode: lax
          files: ["**/internal/manage/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit
            - github.com/skillvisa/skillvisa/policy
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
            - github.com/skillvisa/skillvisa/internal/enforce
            - github.com/skillvisa/skillvisa/internal/manage
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "manage reaches evaluate only through policy"}]
        output:
          list-mode: lax
          files: ["**/internal/output/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/audit/facts
            - github.com/skillvisa/skillvisa/policy/decision
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/output
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "output takes only base and the public value packages"}]
        repo:
          list-mode: lax
          files: ["**/internal/repo/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit
            - github.com/skillvisa/skillvisa/policy
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
            - github.com/skillvisa/skillvisa/internal/evaluate
            - github.com/skillvisa/skillvisa/internal/enforce
            - github.com/skillvisa/skillvisa/internal/manage
            - github.com/skillvisa/skillvisa/internal/output
            - github.com/skillvisa/skillvisa/internal/repo
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "only fleet and dev come after repo"}]
        fleet:
          list-mode: lax
          files: ["**/internal/fleet/**", "!$test"]
          allow:
            - github.com/skillvisa/skillvisa/lock
            - github.com/skillvisa/skillvisa/attest
            - github.com/skillvisa/skillvisa/audit
            - github.com/skillvisa/skillvisa/policy
            - github.com/skillvisa/skillvisa/internal/base
            - github.com/skillvisa/skillvisa/internal/discover
            - github.com/skillvisa/skillvisa/internal/collect
            - github.com/skillvisa/skillvisa/internal/evaluate
            - github.com/skillvisa/skillvisa/internal/enforce
            - github.com/skillvisa/skillvisa/internal/manage
            - github.com/skillvisa/skillvisa/internal/output
            - github.com/skillvisa/skillvisa/internal/repo
            - github.com/skillvisa/skillvisa/internal/fleet
          deny: [{pkg: github.com/skillvisa/skillvisa/, desc: "only dev comes after fleet"}]
        public:
          list-mode: lax
          files: ["!**/internal/**", "!**/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/skillvisa/skillvisa/internal/enforce, desc: "the public packages stop at evaluate"}
            - {pkg: github.com/skillvisa/skillvisa/internal/manage, desc: "the public packages stop at evaluate"}
            - {pkg: github.com/skillvisa/skillvisa/internal/output, desc: "the public packages stop at evaluate"}
            - {pkg: github.com/skillvisa/skillvisa/internal/repo, desc: "the public packages stop at evaluate"}
            - {pkg: github.com/skillvisa/skillvisa/internal/fleet, desc: "the public packages stop at evaluate"}
            - {pkg: github.com/skillvisa/skillvisa/internal/dev, desc: "the public packages stop at evaluate"}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
