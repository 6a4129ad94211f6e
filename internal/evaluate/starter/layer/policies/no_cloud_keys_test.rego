package rules.acme.no_cloud_keys_test

import data.rules.acme.no_cloud_keys

test_cloud_key_is_denied if {
	no_cloud_keys.deny == {"asks for AWS_SECRET_ACCESS_KEY"} with input.skill.declared.env as ["AWS_SECRET_ACCESS_KEY"]
}

test_other_variable_is_allowed if {
	count(no_cloud_keys.deny) == 0 with input.skill.declared.env as ["WEATHER_API_KEY"]
}
