package rules.manifest.identity_test

import data.rules.manifest.identity as rule
import data.skillvisa.fixture

test_other_name_warns if {
	some finding in rule.warn with input as fixture.skill({"manifest": {"name": "int"}})
	finding.msg == "names the skill int, but its folder is lint"
}

test_folder_or_registry_name_passes if {
	count(rule.warn) == 0 with input as fixture.clean
	count(rule.warn) == 0 with input as fixture.skill({"path": `C:\s\text\lint`, "manifest": {"name": "text/lint"}})
}

test_case_punctuation_and_versions_pass[folder] if {
	some folder in ["pdf-tools", "PDF_tools", "pdftools", "1.2.0", "v2", "1.0.0-rc.1", "0a1b2c3d4e5f", "pdf-tools-1.2.0"]
	count(rule.warn) == 0 with input as fixture.skill({"path": $"/s/{folder}", "manifest": {"name": "PDF Tools"}})
}

test_other_differences_warn[folder] if {
	some folder in ["pdf", "pdf-tools2", "other-1.2.0", "2fa", "pdf-t\u043eols"]
	count(rule.warn) == 1 with input as fixture.skill({"path": $"/s/{folder}", "manifest": {"name": "PDF Tools"}})
}
