package rules.install.link_test

import data.rules.install.link
import data.skillvisa.fixture

test_a_link_is_denied if {
	found := link.deny with input as fixture.skill({"symlinks": [{"path": "a", "kind": "symlink", "target": "/b"}]})
	found == {"cannot be installed with special files, or links that are dead or leave the pack: a"}
}

test_plain_files_pass if count(link.deny) == 0 with input as fixture.clean

test_links_within_the_pack_pass if {
	links := [{"path": "a", "leads": "inside"}, {"path": "b", "leads": "pinned"}]
	count(link.deny) == 0 with input as fixture.skill({"symlinks": links})
}
