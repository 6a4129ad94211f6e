package server

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/skillvisa/skillvisa/internal/dev/testkit"
)

func TestReloadWaitsForFilesToRestAndKeepsTheLastGoodPolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := newServer(t, Options{})
		go s.Follow(t.Context(), time.Second, nil)
		time.Sleep(time.Second / 2)
		for _, step := range []struct {
			write          string
			seconds        time.Duration
			digest, status string
		}{
			{"half", 1, "one", "ok"},
			{"whole", 2, "whole", "ok"},
			{"broken", 5, "whole", "stale"},
			{"repaired", 2, "repaired", "ok"},
		} {
			testkit.Write(t, dir, map[string]string{"policy": step.write})
			time.Sleep(step.seconds * time.Second)
			if got, _ := s.health(nil); got.(health).PolicyDigest != step.digest || got.(health).Status != step.status {
				t.Errorf("after writing %s: got %+v", step.write, got)
			}
		}
		if text := string(s.metrics.text(s.policy.Load())); !strings.Contains(text, `{result="success"} 2`) || !strings.Contains(text, `{result="failure"} 1`) {
			t.Errorf("got %s", text)
		}
	})
}

func TestSignalReloadsWithoutWatching(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := newServer(t, Options{})
		signals := make(chan os.Signal)
		go s.Follow(t.Context(), 0, signals)
		testkit.Write(t, dir, map[string]string{"policy": "second"})
		time.Sleep(time.Minute)
		before := s.policy.Load().gate.Policy().Digest
		signals <- os.Interrupt
		synctest.Wait()
		if after := s.policy.Load().gate.Policy().Digest; before != "one" || after != "second" {
			t.Errorf("got %s, then %s", before, after)
		}
	})
}
