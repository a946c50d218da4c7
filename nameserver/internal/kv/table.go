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

	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/times"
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

// Options are the settings of a Table.
type Options struct {
	MaxBytes int // of the table as stored
	Log      logr.Logger
	// Clock makes a table in a file mergeable with its peers'. Without it, or in a ConfigMap, nothing is stamped.
	Clock *stamp.Clock
	// Changed, if set, is called after each change to the entries or the digest, with no lock held.
	Changed func()
}

// Table is the key-value config of one server. Reads never wait.
type Table struct {
	place     Place
	maxBytes  int
	clock     *stamp.Clock // nil unless merging
	changed   func()
	log       logr.Logger
	logPeriod time.Duration

	storeLock  chan struct{} // Held across each use of the store, so that snapshots are published in its order.
	current    atomic.Pointer[snapshot]
	custody    custody
	following  atomic.Bool
	hadBrokers atomic.Bool // what is stored
	sawBrokers atomic.Bool // what should be
}

type snapshot struct {
	stored     store.Content
	namespaces namespaces
	history    history // nil unless merging
	digest     uint64
}

// Open uses local files only. It fails if the table is damaged.
func Open(place Place, options Options) (*Table, error) {
	t := &Table{
		place: place, maxBytes: options.MaxBytes, changed: options.Changed,
		log: options.Log, logPeriod: logPeriod, storeLock: make(chan struct{}, 1), custody: custody{headStart: headStart},
	}
	stored, err := place.table.Boot()
	if err == nil {
		err = t.publish(stored)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the key-value config: %w", err)
	}
	flag, _ := place.flag.Boot() // Only its presence counts.
	t.hadBrokers.Store(flag.Exists)
	if options.Clock != nil && place.stamps != nil {
		t.clock = options.Clock
		t.openStamps()
	} else if place.stamps != nil {
		_, _ = place.stamps.Boot() // Clears what a run with peers may have left.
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
	return t.write(ctx, Write{Namespace: namespace, Key: key, Value: value}.normal())
}

// Delete removes one value, if it is there. It may wait a few seconds for the store.
func (t *Table) Delete(ctx context.Context, namespace, key string) error {
	return t.write(ctx, Write{Namespace: namespace, Key: key, Deleted: true}.normal())
}

func (t *Table) write(ctx context.Context, w Write) error {
	return t.withStore(ctx, func(ctx context.Context) error {
		if t.clock != nil {
			return t.stampAndMerge(ctx, w)
		}
		held, err := t.readForWrite(ctx)
		if err != nil {
			return err
		}
		next := held.namespaces.with(w.Namespace, w.Key, w.Value)
		if w.Deleted {
			next = held.namespaces.without(w.Namespace, w.Key)
		}
		if next.equal(held.namespaces) {
			return nil
		}
		return t.overwrite(ctx, held.stored, next, w.Deleted)
	})
}

// readForWrite waits before it starts a ConfigMap's table afresh, which would make the others drop the one that they hold.
func (t *Table) readForWrite(ctx context.Context) (*snapshot, error) {
	if err := t.refresh(ctx); err != nil {
		return nil, err
	}
	return t.current.Load(), t.letOthersGoFirst()
}

// overwrite stores and serves a table that does not merge.
func (t *Table) overwrite(ctx context.Context, old store.Content, next namespaces, onlyDeletes bool) error {
	text := next.encode()
	if err := t.checkSize(text, onlyDeletes); err != nil {
		return err
	}
	stored, err := t.storeTable(ctx, old, text)
	if err != nil {
		return err
	}
	t.current.Store(&snapshot{stored: stored, namespaces: next})
	return t.accept(stored)
}

// checkSize lets a table that is over maxKVBytes shrink. A deletion always may, even if it is then spelled at more length.
func (t *Table) checkSize(text string, onlyDeletes bool) error {
	if !onlyDeletes && len(text) > t.maxBytes && len(text) > len(t.current.Load().stored.Text) {
		return fmt.Errorf("%w: %d bytes, and maxKVBytes is %d", ErrTooLarge, len(text), t.maxBytes)
	}
	if t.place.inConfigMap() && len(text) > maxConfigMapTable {
		return fmt.Errorf("%w: %d bytes, and a ConfigMap holds 1 MiB", ErrTooLarge, len(text))
	}
	return nil
}

func (t *Table) storeTable(ctx context.Context, old store.Content, text string) (store.Content, error) {
	stored, err := t.place.table.Swap(ctx, old, text)
	if err != nil {
		return stored, fmt.Errorf("storing the key-value config: %w", err)
	}
	return stored, nil
}

// withStore runs use alone, and again if another replica wrote in between.
func (t *Table) withStore(ctx context.Context, use func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	select {
	case t.storeLock <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("waiting for the key-value store: %w", ctx.Err())
	}
	before := t.current.Load()
	defer func() {
		after := t.current.Load()
		<-t.storeLock
		if t.changed != nil && (after.digest != before.digest || after.stored.Text != before.stored.Text) {
			t.changed()
		}
	}()
	for {
		if err := use(ctx); !errors.Is(err, store.ErrConflict) {
			return err
		}
		time.Sleep(rand.N(conflictPause))
	}
}

// publish serves what was read from the store.
func (t *Table) publish(stored store.Content) error {
	if held := t.current.Load(); held != nil && held.stored.Text == stored.Text {
		t.current.Store(&snapshot{stored, held.namespaces, held.history, held.digest})
		return nil
	}
	text := withoutLastCommas(stored.Text)
	decoded, err := decode(text)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", stored.Source, err)
	}
	if text != stored.Text {
		t.log.Info("The key-value config has a comma after a last entry, which the next write drops", "source", stored.Source)
	}
	t.current.Store(&snapshot{stored: stored, namespaces: decoded})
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
	var refreshErr error
	refresh := func() error {
		refreshErr = t.withStore(ctx, func(ctx context.Context) error {
			if _, err := t.readFlag(ctx); err != nil {
				return err
			}
			return t.refresh(ctx)
		})
		t.following.Store(refreshErr == nil)
		if refreshErr == nil && failing {
			failing = false
			t.log.Info("Following the key-value store again")
		}
		return refreshErr
	}
	for {
		// A watch can take seconds to begin, and until the first read nothing could be put back. The watch reports failures.
		_ = refresh()
		refreshErr = nil
		err := t.place.table.Watch(ctx, refresh)
		// A deletion fails the refresh too, but with an answer.
		if err != nil && (refreshErr == nil || errors.Is(refreshErr, store.ErrUnavailable)) {
			t.custody.cutOff.Store(true)
			t.following.Store(false)
		}
		if err != nil && ctx.Err() == nil && !failing {
			failing = true
			t.log.Error(err, "Cannot follow the key-value store; serving the last table read")
		}
		if !times.Sleep(ctx, retryPause) {
			return
		}
	}
}
