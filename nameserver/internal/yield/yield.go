// Package yield lets a long job share one core with lookups. Go's scheduler alone would not: it looks at the network
// only when it has nothing to run, or every 10 ms.
package yield

import (
	"runtime"
	"sync"
	"time"
)

const (
	slice = time.Millisecond
	pause = 20 * time.Microsecond
)

// Pacer is one job's. The zero Pacer is due at once.
type Pacer struct{ yielded time.Time }

// Yield lets waiting lookups go first, if the job has had its slice of time. Call it often.
func (p *Pacer) Yield() {
	if p.isDue() {
		p.stepAside()
	}
}

// YieldWith is Yield for a job that holds a lock which lookups need.
func (p *Pacer) YieldWith(held sync.Locker) {
	if p.isDue() {
		held.Unlock()
		p.stepAside()
		held.Lock()
	}
}

func (p *Pacer) isDue() bool { return time.Since(p.yielded) > slice }

func (p *Pacer) stepAside() {
	time.Sleep(pause)
	runtime.Gosched() // a goroutine that wakes is put ahead of those that were waiting
	p.yielded = time.Now()
}

// Mutex lets one long job of a kind run at a time. That bounds the memory of a whole fleet asking at once, and the work
// that stands between a lookup and a core. Its Pacer is for whoever holds it.
type Mutex struct {
	sync.Mutex
	Pacer
}
