version: 1

# baseline denies unreviewed external skills and warns of much else; strict denies more.
profile: baseline

# Levels by rule id: deny, warn or off. "skillvisa policy list" shows the rules.
rules:
  acme.no_cloud_keys: deny

# Your own rules can read this as data.config.data. A project's layer cannot set it.
# data:
#   teams: [payments, search]

# An exception names what it is bound to, who owns it, why, and its last day.
# waivers:
#   - {rule: acme.no_cloud_keys, skill: backup, tier: managed, owner: appsec, reason: Uploads to our bucket, expires: 2030-12-31}
