# METADATA
# title: Text is hidden from people
# description: >-
#   Unicode tag characters or direction overrides make a file read differently to a model or an interpreter than to a
#   person. Both profiles deny, even a reviewed skill, as a review does not show such text.
# custom:
#   remedy: Remove the characters. Where code needs them, write them as escapes.
#   controls: [AST01, SI-7]
#   needs: [observed.capability=hidden_text]
package rules.content.hidden_text

import data.skillvisa.observed

deny contains observed.finding(items, $"hides the text {observed.listed(items)}") if {
	items := [item | some item in observed.of("hidden_text"); not _in_pip(item)]
	items != []
}

# Many virtual environments hold this line, with which one of pip's authors wrote his name backwards.
_in_pip(item) if {
	regex.match(`/site-packages/pip-[0-9.]+\.dist-info/AUTHORS\.txt$`, item.file)
	item.value == "U+202E rekcäH nitraM\u202e"
}
