package server

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillvisa/skillvisa/policy/decision"
)

// durationBounds are the upper ends of the histogram's buckets, in seconds.
var durationBounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5}

// metrics writes Prometheus's text format itself: the client library's start-up would slow every hook.
// No label comes from a request, so the series are few.
type metrics struct {
	mutex     sync.Mutex
	requests  map[requestLabels]uint64
	decisions map[decisionLabels]uint64
	durations map[string]*histogram
	reloads   struct{ succeeded, failed atomic.Uint64 }
}

type requestLabels struct {
	route  string
	status int
}

type decisionLabels struct{ route, verdict string }

type histogram struct {
	within [len(durationBounds)]uint64
	count  uint64
	sum    float64
}

func (m *metrics) request(route string, status int, took time.Duration) {
	route = cmp.Or(route, "other")
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.requests == nil {
		m.requests, m.durations = map[requestLabels]uint64{}, map[string]*histogram{}
	}
	m.requests[requestLabels{route, status}]++
	h := m.durations[route]
	if h == nil {
		h = new(histogram)
		m.durations[route] = h
	}
	h.count++
	h.sum += took.Seconds()
	for i, bound := range durationBounds {
		if took.Seconds() <= bound {
			h.within[i]++
		}
	}
}

func (m *metrics) decided(route string, d *decision.Decision) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.decisions == nil {
		m.decisions = map[decisionLabels]uint64{}
	}
	m.decisions[decisionLabels{route, d.Verdict()}]++
}

func (m *metrics) text(policy *loadedPolicy) []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var out bytes.Buffer
	// family starts a metric, and returns the function that writes its samples.
	family := func(name, kind, help string) func(format string, args ...any) {
		fmt.Fprintf(&out, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", name, help, kind)
		return func(format string, args ...any) { fmt.Fprintf(&out, name+format+"\n", args...) }
	}

	sample := family("skillvisa_decisions_total", "counter", "Decisions by route and verdict.")
	for _, route := range []string{"/v1/check", "/v1/decide"} {
		for _, verdict := range []string{"allow", decision.Warn, decision.Deny} {
			sample("{route=%q,verdict=%q} %d", route, verdict, m.decisions[decisionLabels{route, verdict}])
		}
	}
	sample = family("skillvisa_http_requests_total", "counter", "Requests by route and status code.")
	for _, labels := range slices.SortedFunc(maps.Keys(m.requests), func(a, b requestLabels) int {
		return cmp.Or(cmp.Compare(a.route, b.route), cmp.Compare(a.status, b.status))
	}) {
		sample(`{route=%q,code="%d"} %d`, labels.route, labels.status, m.requests[labels])
	}
	sample = family("skillvisa_http_request_duration_seconds", "histogram", "Time taken to answer a request.")
	for _, route := range slices.Sorted(maps.Keys(m.durations)) {
		h := m.durations[route]
		for i, bound := range durationBounds {
			sample(`_bucket{route=%q,le="%g"} %d`, route, bound, h.within[i])
		}
		sample(`_bucket{route=%q,le="+Inf"} %d`, route, h.count)
		sample("_sum{route=%q} %g", route, h.sum)
		sample("_count{route=%q} %d", route, h.count)
	}
	sample = family("skillvisa_policy_reloads_total", "counter", "Attempts to reload policy, by result.")
	sample(`{result="success"} %d`, m.reloads.succeeded.Load())
	sample(`{result="failure"} %d`, m.reloads.failed.Load())

	stale := 0
	if policy.failure != nil {
		stale = 1
	}
	family("skillvisa_policy_stale", "gauge", "1 while the policy on disk does not load and the last good one is in use.")(" %d", stale)
	family("skillvisa_policy_loaded_timestamp_seconds", "gauge", "When the policy in use was loaded.")(" %d", policy.at.Unix())
	family("skillvisa_policy_info", "gauge", "The digest of the policy in use.")("{digest=%q} 1", policy.gate.Policy().Digest)
	return out.Bytes()
}
