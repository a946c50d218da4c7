package relay

import (
	"context"
	"time"
)

const (
	// sweepsPerIdle is the precision of the idle time.
	sweepsPerIdle = 8

	// A stopping relay closes a connection in a lull after an answer, when no request is likely to be lost.
	// A consumer always waits for an answer, so after drainLimit any moment will do.
	lull       = 10 * time.Millisecond
	drainLimit = 3 * time.Second
)

func (r *Relay) sweepUntil(ctx context.Context) {
	period := r.Idle / sweepsPerIdle
	for ticks := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		for _, p := range r.openPairs() {
			if p.silence += period; p.moved.Swap(false) {
				p.silence = 0
			} else if p.silence >= r.Idle {
				p.close()
			}
		}
	}
}

func (r *Relay) drain() {
	for began := time.Now(); r.Connections() > 0; time.Sleep(lull) {
		isOverdue := time.Since(began) > drainLimit
		for _, p := range r.openPairs() {
			if isOverdue || !p.moved.Swap(false) && !p.awaitsAnswer.Load() {
				p.close()
			}
		}
		if isOverdue {
			return
		}
	}
}
