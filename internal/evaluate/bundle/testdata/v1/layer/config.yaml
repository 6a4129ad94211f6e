version: 1
profile: strict
mode: enforce
locked: true
trusted_projects: [~/work]
rules:
  manifest.identity: off
  acme.small: {level: deny, starts: 2027-02-01}
waivers:
  - {rule: acme.small, skill: "notes*", tier: user, owner: appsec, reason: "Größe: \"ok\" 😀", expires: 2027-03-31}
roots:
  - {path: ~/skills, tier: user}
revoked: ["sha256:2222222222222222222222222222222222222222222222222222222222222222", "signer:platform"]
signers:
  - {name: platform, key: platform.pub, skills: ["platform/*"]}
required_signers:
  - {skill: "platform/*", signer: platform}
grants:
  - {skill: notes, root: ~/skills, read: [project], net: [a.example]}
allowed_tiers: [user, managed]
allowed_roots: [~/skills]
allowed_hosts: []
allowed_programs: [git]
allowed_licenses: [MIT]
forbidden_env: [AWS_*]
forbidden_requirements: [pycrypto]
required_clauses: [be brief]
data: {limit: 1.50, empty: "", none: null, list: [a, 2]}
