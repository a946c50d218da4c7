package gateway

import (
	"context"
	"sync"
	"time"
)

const (
	roundPeriod = 500 * time.Millisecond
	// roundGap bounds the work that clients can cause by asking for rounds.
	roundGap = 50 * time.Millisecond
)

// rounds repeats a task once a period, and sooner when asked.
type rounds struct {
	asked chan struct{}

	mu sync.Mutex
	// next is closed when the first round that has not begun yet ends.
	next chan struct{}
}

func newRounds() *rounds { return &rounds{asked: make(chan struct{}, 1), next: make(chan struct{})} }

func (r *rounds) run(ctx context.Context, task func(context.Context)) {
	for {
		r.mu.Lock()
		this := r.next
		r.next = make(chan struct{})
		r.mu.Unlock()
		task(ctx)
		close(this)

		time.Sleep(roundGap)
		select {
		case <-ctx.Done():
			return
		case <-r.asked:
		case <-time.After(roundPeriod - roundGap):
		}
	}
}

// hasten returns a channel that is closed when a round that begins after this call has ended.
func (r *rounds) hasten() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case r.asked <- struct{}{}:
	default:
	}
	return r.next
}
