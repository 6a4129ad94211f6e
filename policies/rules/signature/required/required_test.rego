package rules.signature.required_test

import data.rules.signature.required as rule
import data.skillvisa.fixture

_denials(skill, pattern) := found if {
	found := rule.deny with input as skill
		with data.config.signers as [{"name": "acme", "skills": []}, {"name": "other", "skills": []}]
		with data.config.required_signers as [{"skill": pattern, "signer": "acme"}]
}

_named(id, manifest, folder) := fixture.skill({
	"id": id,
	"manifest": {"name": manifest},
	"signatures": [fixture.signature({"signed_name": folder})],
})

test_required_signature_passes if count(_denials(fixture.signed({}), "li*")) == 0

test_other_ids_need_none if count(_denials(fixture.clean, "docs-*")) == 0

test_stripped_signature_is_denied if {
	_denials(fixture.clean, "LI*") == {"needs the signer acme, as it matches LI*, and is not signed"}
	count(_denials(fixture.skill({"aliases": ["docs-lint"]}), "docs-*")) == 1
}

test_lesser_signatures_are_denied if {
	every patch in [{"signers": ["other"]}, {"status": "expired"}, {"status": "modified"}, {"uncovered": [".github/a"]}] {
		found := _denials(fixture.signed(patch), "*")
		found == {"needs the signer acme, as it matches *, and has no valid signature of theirs over all its files"}
	}
}

test_another_skill_of_the_same_signer_is_denied if {
	_denials(_named("lint", "deploy", "deploy"), "lint") == {"loads as lint, but acme signed it as deploy"}
	count(_denials(_named("finance/report", "sales/report", "report"), "finance/*")) == 1
	count(_denials(_named("lint", "", ""), "lint")) == 1
	count(_denials(object.union(fixture.signed({}), {"skill": {"harnesses": [{"id": "deploy"}]}}), "*")) == 1
}

test_either_signed_name_will_do if {
	every skill in [
		_named("lint", "lint", "build"), _named("lint", "Linter", "lint"), _named("tools:lint", "lint", "lint"),
		_named("finance/report", "finance/report", "report"), _named("finance/report", "report", "report"),
	] {
		count(_denials(skill, "*")) == 0
	}
}

test_an_approval_is_no_signature if {
	count(_denials(fixture.signed({"status": "modified"}), "*")) == 1 with data.skillvisa.lib.approved_ids as {"lint"}
}
