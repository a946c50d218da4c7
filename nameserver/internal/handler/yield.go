package handler

import (
	"runtime"
	"sync"
	"time"
)

// yieldingMutex lets one long job of a kind run at a time. That bounds the memory of a whole fleet
// asking at once, and the work that stands between a lookup and a core.
type yieldingMutex struct {
	sync.Mutex
	yielded time.Time
}

// yield, called often by whoever holds the mutex, lets waiting lookups go first.
func (m *yieldingMutex) yield() {
	const slice, pause = 2 * time.Millisecond, 20 * time.Microsecond
	if time.Since(m.yielded) > slice {
		time.Sleep(pause) // Go looks at the network only when it has nothing to run
		runtime.Gosched() // and puts a goroutine that wakes ahead of those that were waiting
		m.yielded = time.Now()
	}
}
