package kv

import (
	"context"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	// headStart is longer than a replica takes to find a new ConfigMap (retryPause), and shorter than storeTimeout.
	headStart     = 3 * time.Second
	headStartPoll = 200 * time.Millisecond
)

// custody is what a replica needs to decide who fills a ConfigMap that has no table. storeLock guards all but cutOff.
type custody struct {
	headStart time.Duration
	// confirmed is set once the ConfigMap itself has been read. A mount may be of any age, so its table is never put back.
	confirmed bool
	// cutOff is set if writes may have been missed since the table was last read.
	cutOff       atomic.Bool
	missingSince time.Time
}

// refresh serves what is stored, and puts the table back into a ConfigMap that has lost it.
// Any text under the key wins, even an empty one: only a missing key is taken for a slip.
func (t *Table) refresh(ctx context.Context) error {
	held := t.current.Load().stored
	stored, err := t.place.table.Read(ctx, held)
	if err != nil {
		if ctx.Err() == nil {
			t.custody.missingSince = time.Time{} // The ConfigMap may be gone, and nobody can fill it until it is back.
		}
		return err
	}
	if !stored.Exists && t.place.inConfigMap() {
		if t.custody.missingSince.IsZero() {
			t.custody.missingSince = time.Now()
		}
		if held.Exists && t.custody.confirmed {
			return t.putBack(ctx, stored, held.Text)
		}
		if held.Exists {
			t.log.Info("Dropping the mounted key-value config, which the ConfigMap no longer has", "store", stored.Source)
		}
	}
	return t.accept(stored)
}

// accept serves what the store has just answered.
func (t *Table) accept(stored store.Content) error {
	if stored.Exists {
		t.custody.missingSince = time.Time{}
	}
	if err := t.publish(stored); err != nil {
		return err
	}
	t.custody.confirmed = true
	t.custody.cutOff.Store(false)
	return nil
}

func (t *Table) putBack(ctx context.Context, missing store.Content, text string) error {
	if t.custody.cutOff.Load() {
		if err := t.letOthersGoFirst(); err != nil {
			return err
		}
	}
	stored, err := t.storeTable(ctx, missing, text)
	if err != nil {
		return err
	}
	t.log.Info("Put the key-value config back, since the ConfigMap had lost it", "store", stored.Source, "bytes", len(text))
	return t.accept(stored)
}

// letOthersGoFirst has withStore try again while a replica that knows more may be about to put its table back.
func (t *Table) letOthersGoFirst() error {
	left := t.custody.headStart - time.Since(t.custody.missingSince)
	if t.custody.missingSince.IsZero() || left <= 0 {
		return nil
	}
	time.Sleep(min(left, headStartPoll))
	return store.ErrConflict
}
