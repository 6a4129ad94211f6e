package rules.acme.small

deny contains "has too many files" if count(input.skill.files) > data.config.data.limit
