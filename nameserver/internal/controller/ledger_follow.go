package controller

import (
	"context"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	// checkInterval is how soon a store that has silently failed is noticed.
	checkInterval = 5 * time.Second
	retryInterval = 100 * time.Millisecond
)

// follow keeps the state in memory current until ctx ends.
func (l *ledger) follow(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { store.Follow(ctx, l.store, func() { signal(l.stale) }) })
	for retry := retryInterval; ctx.Err() == nil; {
		pause := checkInterval
		if l.check(ctx) {
			retry = retryInterval
		} else {
			pause, retry = retry, min(2*retry, time.Second)
		}
		select {
		case <-ctx.Done():
		case <-l.stale:
		case <-time.After(pause):
		}
	}
}

func (l *ledger) check(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	_, err := l.read(ctx)
	return err == nil
}
