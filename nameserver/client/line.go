package client

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// maxWaitingBytes bounds the bodies that wait for one server. It holds four ordinary registrations.
const maxWaitingBytes = 8 << 20

var errOvertaken = errors.New("dropped for later requests, since the server is too far behind")

// line has one server's exchanges go in order, so that an unregistration cannot overtake a registration.
type line struct {
	mu sync.Mutex
	// last is closed when the latest exchange is over.
	last    chan struct{}
	waiting []*waiter // those with a body, oldest first
}

type waiter struct {
	bytes int
	drop  context.CancelCauseFunc
}

// join returns the channel to wait for, and the one to close. If too much waits, it drops the oldest bodies:
// a broker's later registration says all that an earlier one did.
func (l *line) join(w *waiter) (ahead, over chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ahead, over = l.last, make(chan struct{})
	if l.last = over; w.bytes == 0 {
		return ahead, over
	}
	total := w.bytes
	for _, earlier := range slices.Backward(l.waiting) {
		if total += earlier.bytes; total > maxWaitingBytes {
			earlier.drop(errOvertaken)
		}
	}
	l.waiting = append(l.waiting, w)
	return ahead, over
}

func (l *line) leave(w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(other *waiter) bool { return other == w })
}

// inOrder starts an exchange, with a body of some bytes, that waits for the earlier ones. The wait is bounded in time too.
func (s *server) inOrder(ctx context.Context, bytes int, exchange func(*server) Result, report func(Result)) {
	waiting, drop := context.WithCancelCause(ctx)
	w := &waiter{bytes, drop}
	ahead, over := s.line.join(w)
	go func() {
		defer drop(nil)
		patience, cancel := context.WithTimeoutCause(waiting, s.options.timeout(), errTimeout)
		defer cancel()
		select {
		case <-ahead:
			s.line.leave(w)
			report(exchange(s))
			close(over)
		case <-patience.Done():
			s.line.leave(w)
			report(s.result(nil, context.Cause(patience)))
			go passOn(ahead, over) // on a goroutine that does not keep the request
		}
	}()
}

func passOn(ahead, over chan struct{}) {
	<-ahead
	close(over)
}
