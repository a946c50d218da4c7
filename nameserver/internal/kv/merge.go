package kv

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Writes returns all that a peer needs, in a fixed order. It is empty if the table does not merge.
func (t *Table) Writes() []Write {
	return t.current.Load().history.sorted()
}

// Digest is equal on two tables that have nothing to learn from each other. It is zero only if the table does not merge.
func (t *Table) Digest() uint64 {
	return t.current.Load().digest
}

// Merge takes a peer's writes, all or none, and stores them before it serves them. A table that does not merge ignores them.
func (t *Table) Merge(ctx context.Context, writes []Write) error {
	if t.clock == nil {
		return nil
	}
	writes = slices.Clone(writes)
	for i, w := range writes {
		writes[i] = w.normal()
	}
	return t.withStore(ctx, func(ctx context.Context) error { return t.merge(ctx, writes) })
}

// stampAndMerge records even a write that changes nothing here, since it may on a peer.
func (t *Table) stampAndMerge(ctx context.Context, w Write) error {
	w.At = t.clock.Next()
	return t.merge(ctx, w.withNamespace(t.current.Load().namespaces))
}

func (t *Table) merge(ctx context.Context, writes []Write) error {
	if i := slices.IndexFunc(writes, func(w Write) bool { return !w.At.Valid() }); i >= 0 {
		return fmt.Errorf("a key-value write has the invalid stamp %d", writes[i].At)
	}
	for _, w := range writes {
		t.clock.Witness(w.At)
	}
	held := t.current.Load()
	merged := maps.Clone(held.history)
	won := merged.add(writes...)
	merged.forgetOldDeletions()
	if maps.Equal(merged, held.history) {
		return nil
	}
	next := &snapshot{held.stored, merged.table(), merged, merged.digest()}
	if err := t.storeMerged(ctx, held, next, won); err != nil {
		return err
	}
	t.current.Store(next)
	for _, w := range won {
		if lost, ok := held.history[w.subject()]; ok && w.At == 0 {
			t.log.Info("A peer has another value for a key that has no stamp; taking the peer's",
				"namespace", w.Namespace, "key", w.Key, "dropped", lost.Value)
		}
	}
	return nil
}

// storeMerged announces the writes in the stamps file before it changes the table, so that a start after a crash
// does not take them for an edit by hand, and date them anew.
func (t *Table) storeMerged(ctx context.Context, held, next *snapshot, won []Write) (err error) {
	if next.namespaces.equal(held.namespaces) {
		return t.storeStamps(ctx, next.history, nil)
	}
	text := next.namespaces.encode()
	onlyDeletes := !slices.ContainsFunc(won, func(w Write) bool {
		_, exists := held.namespaces[w.Namespace]
		return !w.Deleted && (!w.OfNamespace || !exists)
	})
	if err := t.checkSize(text, onlyDeletes); err != nil {
		return err
	}
	if err := t.storeStamps(ctx, held.history, won); err != nil {
		return err
	}
	if next.stored, err = t.storeTable(ctx, held.stored, text); err != nil {
		return err
	}
	if err := t.storeStamps(ctx, next.history, nil); err != nil {
		t.log.Error(err, "Cannot tidy the key-value stamps; the write itself is stored")
	}
	return nil
}
