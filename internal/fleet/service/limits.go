package service

import (
	"maps"
	"sync"

	"golang.org/x/time/rate"
)

// Rate allows Burst requests at once, and PerSecond from then on.
type Rate struct {
	PerSecond float64
	Burst     int
}

// Rates hold on each replica for each host, viewer and enrolment token, and for all sign-ins through OIDC together.
// None goes by a network address, which a whole office or a proxy can share.
type Rates struct{ Host, Viewer, Enrol, SignIn Rate }

// DefaultRates let a host send a full log in one sync.
func DefaultRates() Rates {
	return Rates{Host: Rate{2, 300}, Viewer: Rate{20, 500}, Enrol: Rate{100, 1000}, SignIn: Rate{20, 100}}
}

type limiter struct {
	mutex   sync.Mutex
	holders map[string]*rate.Limiter
	// sweepAt is the number of holders at which the idle ones are forgotten.
	sweepAt int
}

func (l *limiter) allow(holder string, r Rate) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.holders == nil {
		l.holders = map[string]*rate.Limiter{}
	}
	if len(l.holders) >= l.sweepAt {
		maps.DeleteFunc(l.holders, func(_ string, bucket *rate.Limiter) bool { return bucket.Tokens() >= float64(bucket.Burst()) })
		l.sweepAt = 1000 + 2*len(l.holders)
	}
	if l.holders[holder] == nil {
		l.holders[holder] = rate.NewLimiter(rate.Limit(r.PerSecond), r.Burst)
	}
	return l.holders[holder].Allow()
}
