package config

import (
	"strings"
	"testing"
)

func TestNothingIsSentInTheClear(t *testing.T) {
	for setting, admitted := range map[string]bool{
		"fleet: {url: 'https://fleet.example.com/base/'}": true, "fleet: {url: 'http://localhost:8080'}": true,
		"fleet: {url: 'http://127.0.0.1'}": true, "fleet: {url: 'http://[::1]:80'}": true,
		"fleet: {url: 'http://fleet.example.com'}": false, "fleet: {url: 'http://localhost.example.com'}": false,
		"fleet: {url: 'http://127.0.0.1.example.com'}": false, "fleet: {url: 'http://192.0.2.1'}": false,
		"fleet: {url: fleet.example.com}": false, "fleet: {url: 'https://me:hunter2@fleet.example.com'}": false,
		"policy_url: https://example.com/a.tar.gz": true, "policy_url: /srv/a.tar.gz": true, "policy_url: http://example.com/a.tar.gz?hunter2": false,
	} {
		_, err := decode(SettingsFile, []byte(setting), new(Settings))
		if (err == nil) != admitted || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
