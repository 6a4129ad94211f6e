package rules.integrity.symlink_test

import data.rules.integrity.symlink as rule
import data.skillvisa.fixture

test_links_and_special_files_are_denied if {
	links := [{"path": "a", "kind": "symlink", "target": "/etc"}, {"path": "b", "kind": "pipe"}]
	expected := {{"file": "a", "msg": "is a link to /etc"}, {"file": "b", "msg": "is a special file (pipe)"}}
	rule.deny == expected with input as fixture.skill({"symlinks": links})
}

test_many_links_fold if {
	links := [{"path": $"{n}", "kind": "pipe"} | some n in numbers.range(1, 25)]
	"holds 5 more links or special files" in rule.deny with input as fixture.skill({"symlinks": links})
}

test_plain_files_pass if count(rule.deny) == 0 with input as fixture.clean

_linked(path, leads) := fixture.skill({"symlinks": [{"path": path, "kind": "symlink", "target": "t", "leads": leads}]})

test_pinned_links_pass if {
	every leads in ["inside", "pinned"] {
		count(rule.deny | rule.warn) == 0 with input as _linked("a", leads)
	}
}

test_no_review_admits_other_links if {
	every leads, msg in {
		"outside": "is a link to t, outside its project or plugin",
		"nowhere_outside": "is a dead link to t, outside its project or plugin",
		"above": "is a link to t, a folder that holds the link itself",
	} {
		rule.deny == {{"file": "a", "msg": msg}} with input as _linked("a", leads) with data.skillvisa.lib.reviewed as true
	}
}

test_an_interpreter_needs_a_review if {
	skill := _linked("env/bin/python", "interpreter")
	count(rule.deny) == 1 with input as skill with data.skillvisa.lib.reviewed as false
	count(rule.deny) == 0 with input as skill with data.skillvisa.lib.reviewed as true
}

test_a_dead_link_warns if {
	count(rule.deny) == 0 with input as _linked("a", "nowhere")
	count(rule.warn) == 1 with input as _linked("a", "nowhere") with data.skillvisa.lib.reviewed as false
	count(rule.warn) == 0 with input as _linked("a", "nowhere") with data.skillvisa.lib.reviewed as true
	count(rule.warn) == 1 with input as _linked("SKILL.md", "nowhere") with data.skillvisa.lib.reviewed as true
}
