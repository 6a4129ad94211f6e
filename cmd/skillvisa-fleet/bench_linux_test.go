package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/skillvisa/skillvisa/internal/dev/fleettest"
	"github.com/skillvisa/skillvisa/internal/evaluate/decisionlog"
	"github.com/skillvisa/skillvisa/internal/fleet/store"
	"github.com/skillvisa/skillvisa/internal/fleet/wire"
	"github.com/skillvisa/skillvisa/internal/output/report/reporttest"
)

// BenchmarkFleet has one replica on PostgreSQL take in new hosts, each with 50 skills and 100 decisions, and then times each page.
// SKILLVISA_FLEET_HOSTS sets their number. Run it with -benchtime 1x.
func BenchmarkFleet(b *testing.B) {
	hosts, db := fleettest.Must(strconv.Atoi(cmp.Or(os.Getenv("SKILLVISA_FLEET_HOSTS"), "500"))), fleettest.Postgres(b)
	process, address := replica(b, db)
	tokens := fleettest.Open(b, db)
	caller := func(kind string) fleettest.Caller {
		_, secret := fleettest.Token(b, tokens, kind)
		return fleettest.Caller{URL: address, Token: secret}
	}
	const senders = 8
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = senders
	var next atomic.Int64
	var all sync.WaitGroup
	start := time.Now()
	for range senders {
		enroller := caller(store.Enrol)
		all.Go(func() {
			for n := int(next.Add(1)); n <= hosts && !b.Failed(); n = int(next.Add(1)) {
				audit := reporttest.FleetHost(n)
				audit.Time = time.Now()
				var skills []string
				for _, result := range audit.Results[:20] {
					skills = append(skills, result.Skill.ID)
				}
				skills[0] = "bad"
				host, _ := enroller.Enrol(b, audit.Host)
				lines := fleettest.Loads(new(decisionlog.Head), audit.Time.Add(-time.Duration(n%600)*time.Hour), slices.Repeat(skills, 5)...)
				for path, value := range map[string]any{wire.AuditPath: audit, wire.LogPath: lines} {
					if status, answer := host.Upload(path, value); status != http.StatusOK {
						b.Errorf("%d %s", status, answer)
					}
				}
			}
		})
	}
	all.Wait()
	b.ReportMetric(float64(hosts)/time.Since(start).Seconds(), "hosts/s")

	id, slowest := fleettest.Must(tokens.Hosts(b.Context(), store.HostFilter{})).Items[0].ID, time.Duration(0)
	var timings []string
	for _, path := range []string{
		"/", "/hosts", "/hosts?concern=stale", "/hosts?q=nobody", "/hosts/" + id, "/skills", "/skills?q=nothing", "/subject?name=catalogue-001", "/waivers", "/requests",
		"/decisions", "/decisions?verdict=deny", "/decisions?skill=catalogue-001", "/decisions?skill=catalogue-001&verdict=deny", "/decisions?host=laptop-0001", "/decisions?host=" + id,
	} {
		viewer, times := caller(store.Viewer), make([]time.Duration, 20)
		for i := range times {
			start := time.Now()
			if status, answer := viewer.Do(http.MethodGet, path, nil); status != http.StatusOK {
				b.Fatalf("%s: %d %s", path, status, answer)
			}
			times[i] = time.Since(start)
		}
		slices.Sort(times)
		slowest, timings = max(slowest, times[18]), append(timings, fmt.Sprint(path, " ", times[18].Round(time.Millisecond)))
	}
	b.Log(timings)
	b.ReportMetric(float64(slowest.Milliseconds()), "worst-p95-ms")
	_ = process.Process.Signal(os.Interrupt)
	_ = process.Wait()
	b.ReportMetric(float64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, "peak-MB")
	b.ReportMetric(float64((process.ProcessState.UserTime()+process.ProcessState.SystemTime()).Milliseconds())/float64(hosts), "cpu-ms/host")
}
