project:
  roots:
    - policies
rules:
  idiomatic:
    directory-package-mismatch:
      level: error
      exclude-test-suffix: true
      ignore:
        # An organisation's rules lie in one flat folder, as policy init writes them.
        files: ["fixtures/**", "internal/**"]
  imports:
    unresolved-reference:
      level: error
      # The configuration is data that Go supplies.
      except-paths: [data.config, data.config.*, data.config.*.*, data.rules, data.rules.*]
  performance:
    defer-assignment:
      level: error
      ignore: {files: ["*_test.rego"]}
    with-outside-test-context:
      level: error
      # These ask a rule about a skill's plugin, or a plugin's skills, so that the rule needs no second copy.
      ignore: {files: ["*_test.rego", "lib.rego", "plugin.rego", "update.rego", "revoked.rego"]}
  style:
    # Helpers are about the one skill in the input, so they read it themselves.
    external-reference: {level: ignore}
    line-length: {level: error, max-line-length: 140}
