package transport

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

const (
	sweepInterval = 250 * time.Millisecond
	// stallLimit is how long a peer may sit on memory that others are waiting for. A sender earns as long again with each strideBytes.
	stallLimit  = 1500 * time.Millisecond
	strideBytes = 256 << 10

	// A draining server hangs up on a connection in a lull, when a request is least likely
	// to be on its way. After lullPatience any pause will do; after drainLimit it stops waiting.
	lull         = 20 * time.Millisecond
	lullPatience = time.Second
	drainLimit   = 5 * time.Second
)

// stopwatch tells the sweeper how long a connection has been waiting for something.
type stopwatch struct{ startedAt atomic.Int64 }

func (w *stopwatch) start(now time.Duration) { w.startedAt.Store(int64(max(now, 1))) }
func (w *stopwatch) stop()                   { w.startedAt.Store(0) }

func (w *stopwatch) exceeds(limit, now time.Duration) bool {
	startedAt := time.Duration(w.startedAt.Load())
	return startedAt != 0 && now-startedAt >= limit
}

func (s *Server) sweepUntil(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	var conns []*Conn
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			conns = s.openConns(conns)
			s.sweep(conns)
		}
	}
}

func (s *Server) sweep(conns []*Conn) {
	now, limits := s.now(), s.options.Limits
	readersWait := s.arriving.hasWaiters()
	repliesPileUp := s.unsent.Load() > int64(limits.QueuedBytes/2)
	for _, c := range conns {
		switch {
		case readersWait && c.receiving.exceeds(stallLimit, now):
			c.Refuse(StalledSender, errors.New("its unfinished frame holds memory that others need"))
		case repliesPileUp && c.writing.exceeds(stallLimit, now):
			c.Refuse(StalledReader, errors.New("it does not read its replies"))
		case limits.Idle > 0 && c.isSilentFor(limits.Idle, now):
			s.options.Log.V(1).Info("Closing an idle connection", "peer", c.Peer())
			c.timedOut.Store(true)
		default:
			continue
		}
		c.close()
	}
}

func (c *Conn) isSilentFor(limit, now time.Duration) bool {
	return c.resting.exceeds(limit, now) || c.reading.exceeds(limit, now) || c.writing.exceeds(limit, now)
}

func (s *Server) drain() {
	began := s.now()
	for conns := s.openConns(nil); len(conns) > 0; conns = s.openConns(conns) {
		now, pause := s.now(), lull
		if now-began > lullPatience {
			pause = 0
		}
		for _, c := range conns {
			switch {
			case now-began > drainLimit:
				c.close()
			case c.resting.exceeds(pause, now) && c.deferred.Load() == 0:
				c.HangUp()
			}
		}
		if now-began > drainLimit {
			return
		}
		time.Sleep(lull / 2)
	}
}
