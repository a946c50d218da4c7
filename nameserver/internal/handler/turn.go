package handler

import (
	"runtime"
	"sync"
	"time"
)

// turn lets one long job of a kind run at a time. That bounds the memory of a whole fleet
// asking at once, and the work that stands between a lookup and a core.
type turn struct {
	sync.Mutex
	breathed time.Time
}

// breathe, called often by whoever holds the turn, lets waiting lookups go first.
func (t *turn) breathe() {
	const stint, breath = 2 * time.Millisecond, 20 * time.Microsecond
	if time.Since(t.breathed) > stint {
		time.Sleep(breath) // Go looks at the network only when it has nothing to run
		runtime.Gosched()  // and puts a goroutine that wakes ahead of those that were waiting
		t.breathed = time.Now()
	}
}
