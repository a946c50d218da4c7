// Package kv holds the key-value config: read from memory, and acknowledged only once it is stored.
package kv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
)

const (
	// storeTimeout lets mqadmin, which waits 5 seconds, hear why a write failed.
	storeTimeout  = 4 * time.Second
	conflictPause = 20 * time.Millisecond
	retryPause    = time.Second
	logPeriod     = 10 * time.Minute
)

// ErrTooLarge marks a write that would grow the table past what may be stored.
var ErrTooLarge = errors.New("the key-value config would be too large")

// Table is the key-value config of one server. Reads never wait.
type Table struct {
	store     Store
	maxBytes  int
	log       logr.Logger
	logPeriod time.Duration

	turn       chan struct{} // Held across each use of the store, so that snapshots are published in its order.
	current    atomic.Pointer[snapshot]
	sawBrokers atomic.Bool
}

type snapshot struct {
	record
	namespaces namespaces
}

// Open reads the table from local files only. It fails if they are damaged.
func Open(store Store, maxBytes int, log logr.Logger) (*Table, error) {
	t := &Table{store: store, maxBytes: maxBytes, log: log, logPeriod: logPeriod, turn: make(chan struct{}, 1)}
	stored, err := store.boot()
	if err == nil {
		err = t.publish(stored)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the key-value config: %w", err)
	}
	return t, nil
}

// Get returns one value.
func (t *Table) Get(namespace, key string) (string, bool) {
	value, ok := t.current.Load().namespaces[asText(namespace)][asText(key)]
	return value, ok
}

// Namespace returns a snapshot that the caller must not change. A namespace outlives its last key, as in Java.
func (t *Table) Namespace(namespace string) (map[string]string, bool) {
	entries, ok := t.current.Load().namespaces[asText(namespace)]
	return entries, ok
}

// Put stores one value. It may wait a few seconds for the store.
func (t *Table) Put(ctx context.Context, namespace, key, value string) error {
	return t.update(ctx, func(held *snapshot) (record, error) {
		next := held.record
		next.table = held.namespaces.with(asText(namespace), asText(key), asText(value)).encode()
		if len(next.table) > t.maxBytes && len(next.table) > len(held.table) {
			return next, fmt.Errorf("%w: %d bytes, and maxKVBytes is %d", ErrTooLarge, len(next.table), t.maxBytes)
		}
		return next, nil
	})
}

// Delete removes one value, if it is there. It may wait a few seconds for the store.
func (t *Table) Delete(ctx context.Context, namespace, key string) error {
	namespace, key = asText(namespace), asText(key)
	return t.update(ctx, func(held *snapshot) (record, error) {
		next := held.record
		if _, ok := held.namespaces[namespace][key]; ok {
			next.table = held.namespaces.without(namespace, key).encode()
		}
		return next, nil
	})
}

// HadBrokers reports whether the store says that a broker has ever registered.
func (t *Table) HadBrokers() bool {
	return t.current.Load().hadBrokers
}

// MarkHadBrokers stores that a broker has registered. If that fails, Run keeps trying.
func (t *Table) MarkHadBrokers(ctx context.Context) error {
	t.sawBrokers.Store(true)
	if t.HadBrokers() {
		return nil
	}
	return t.update(ctx, func(held *snapshot) (record, error) {
		next := held.record
		next.hadBrokers = true
		return next, nil
	})
}

// update applies edit to what the store holds now, and again if another replica wrote in between.
func (t *Table) update(ctx context.Context, edit func(*snapshot) (record, error)) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return fmt.Errorf("waiting for the key-value store: %w", ctx.Err())
	}
	for {
		if err := t.tryUpdate(ctx, edit); !errors.Is(err, errConflict) {
			return err
		}
		time.Sleep(rand.N(conflictPause))
	}
}

func (t *Table) tryUpdate(ctx context.Context, edit func(*snapshot) (record, error)) error {
	stored, err := t.store.read(ctx, t.current.Load().record)
	if err != nil {
		return err
	}
	if err := t.publish(stored); err != nil {
		return err
	}
	next, err := edit(t.current.Load())
	if err != nil || next == stored {
		return err
	}
	if err := t.store.write(ctx, stored, next); err != nil {
		return err
	}
	return t.publish(next)
}

// publish decodes what was stored, so that memory holds exactly what a restart would read.
func (t *Table) publish(stored record) error {
	if held := t.current.Load(); held != nil && held.table == stored.table {
		t.current.Store(&snapshot{stored, held.namespaces})
		return nil
	}
	decoded, err := decode(stored.table)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", stored.source, err)
	}
	t.current.Store(&snapshot{stored, decoded})
	return nil
}

// Run follows other replicas' writes and logs the table now and then, until ctx ends.
func (t *Table) Run(ctx context.Context) {
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() { t.follow(ctx) })

	report, retry := time.Tick(t.logPeriod), time.Tick(5*retryPause)
	for {
		select {
		case <-ctx.Done():
			return
		case <-report:
			for name, entries := range t.current.Load().namespaces {
				t.log.V(1).Info("Key-value config", "namespace", name, "entries", entries)
			}
		case <-retry:
			if t.sawBrokers.Load() {
				_ = t.MarkHadBrokers(ctx) // The first caller has reported the failure.
			}
		}
	}
}

// follow reads the store afresh at each change: an event's own content may be older than this replica's last write.
func (t *Table) follow(ctx context.Context) {
	failing := false
	refresh := func() error {
		err := t.update(ctx, func(held *snapshot) (record, error) { return held.record, nil })
		if err == nil && failing {
			failing = false
			t.log.Info("Following the key-value store again")
		}
		return err
	}
	for {
		if err := t.store.watch(ctx, refresh); err != nil && ctx.Err() == nil && !failing {
			failing = true
			t.log.Error(err, "Cannot follow the key-value store; serving the last table read")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryPause):
		}
	}
}
