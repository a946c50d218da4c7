// Package stamp orders events across replicas whose clocks need not agree.
package stamp

import (
	"sync"
	"time"
)

// Stamp is a moment on the set's clock, in nanoseconds since 1970. Zero is before everything.
type Stamp int64

// Latest is in the year 2200. No clock is that wrong, and no sum overflows below it.
const Latest Stamp = 7_258_118_400 * Stamp(time.Second)

// Valid reports whether a clock could have issued s.
func (s Stamp) Valid() bool { return 0 <= s && s <= Latest }

// Add returns the stamp that lies d after s.
func (s Stamp) Add(d time.Duration) Stamp { return s + Stamp(d) }

// Clock issues stamps. It starts at the machine's time, never goes back, and keeps up with
// the fastest clock that it hears of, so replicas that are in touch share one time.
type Clock struct {
	now     func() time.Time
	started time.Time

	mu     sync.Mutex
	origin Stamp // of started
	last   Stamp
}

// NewClock returns a clock that runs at the pace of now.
func NewClock(now func() time.Time) *Clock {
	started := now()
	return &Clock{now: now, started: started, origin: Stamp(started.UnixNano())}
}

// Next returns a stamp that is later than any issued or witnessed before.
func (c *Clock) Next() Stamp {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = max(c.last+1, c.origin.Add(c.now().Sub(c.started)))
	return c.last
}

// At returns the stamp of a moment of this process's own time.
func (c *Clock) At(moment time.Time) Stamp {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(0, c.origin.Add(moment.Sub(c.started)))
}

// Witness moves the clock forward to a stamp from elsewhere.
func (c *Clock) Witness(s Stamp) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last = max(c.last, s)
	c.origin = max(c.origin, s.Add(-c.now().Sub(c.started)))
}
