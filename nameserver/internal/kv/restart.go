package kv

import (
	"context"
	"strings"

	"namesrv.dev/operator/nameserver/internal/stamp"
)

// openStamps gives the table that Open has read its history.
func (t *Table) openStamps() {
	held := t.current.Load()
	h := unstamped(held.namespaces)
	stored, err := t.place.stamps.Boot()
	var file stampsFile
	if err == nil && stored.Exists {
		file, err = decodeStamps(stored.Text)
	}
	switch {
	case err != nil:
		t.log.Error(err, "Cannot read the key-value stamps; any stamped write of a peer wins", "file", stored.Source)
	case stored.Exists:
		h = restore(file, held, t.clock)
	case len(h) > 0:
		t.log.Info("The key-value config has no stamps yet; any stamped write of a peer wins", "file", stored.Source)
	}
	t.current.Store(&snapshot{held.stored, held.namespaces, h, h.digest()})

	// Stored at once, so that the next start can tell what was edited since this one.
	if encodeStamps(h, nil) != stored.Text {
		if err := t.storeStamps(context.Background(), h, nil); err != nil {
			t.log.Error(err, "Key-value writes will fail until their stamps can be stored")
		}
	}
}

// restore returns the history of a table, in which whatever differs from its stamps is a new write.
func restore(file stampsFile, table *snapshot, clock *stamp.Clock) history {
	present := unstamped(table.namespaces)
	h := history{}
	var newest stamp.Stamp
	var gone []Write
	for _, stored := range file.Writes {
		newest = max(newest, stored.At)
		w, holds := stored.in(present)
		if holds || w.Deleted {
			h.add(w)
		} else if _, changed := present[w.subject()]; !changed {
			gone = append(gone, w)
		}
	}
	for _, stored := range file.Pending {
		newest = max(newest, stored.At)
		if w, holds := stored.in(present); holds {
			h.add(w)
		}
	}

	// An edit came after every stamp, whatever time a restored backup bears, and before now.
	clock.Witness(newest)
	editedAt := min(max(clock.At(table.stored.Modified), newest+1), clock.Next(), stamp.Latest)
	var edits []Write
	for subject, w := range present {
		impliedByKeys := w.OfNamespace && len(table.namespaces[w.Namespace]) > 0
		if known, ok := h[subject]; (!ok || known.Deleted) && !impliedByKeys {
			edits = append(edits, w)
		}
	}
	newDisk := strings.TrimSpace(table.stored.Text) == ""
	for _, w := range gone {
		if _, announced := h[w.subject()]; !announced && !newDisk {
			w.Deleted = true
			edits = append(edits, w)
		}
	}
	for _, w := range edits {
		w.At = editedAt
		h.add(w.withNamespace(table.namespaces)...)
	}
	h.forgetOldDeletions()
	return h
}

// in returns the write, and whether the table still shows it. Only then is its value known.
func (s storedWrite) in(present history) (Write, bool) {
	w := Write{Namespace: s.Namespace, Key: s.Key, OfNamespace: s.OfNamespace, Deleted: s.Deleted, At: s.At}.normal()
	found, exists := present[w.subject()]
	if w.Deleted || !exists {
		return w, w.Deleted && !exists
	}
	w.Value = found.Value
	return w, hashOf(found.Value) == s.Hash
}
