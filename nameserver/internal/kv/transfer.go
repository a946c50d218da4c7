package kv

import (
	"context"
	"fmt"
	"maps"
)

// Export returns the table that is served. It is in doubt while its ConfigMap cannot be followed.
func (t *Table) Export() (backup Backup, inDoubt bool) {
	return Backup(namespaces{}.overlaidWith(t.current.Load().namespaces)), t.place.inConfigMap() && !t.following.Load()
}

// Import stores every entry of a backup in one write, or none, and returns how many it has.
// What the backup lacks is deleted if replace is set, and stays otherwise.
func (t *Table) Import(ctx context.Context, text []byte, replace bool) (entries int, err error) {
	if len(text) > max(t.maxBytes, len(t.current.Load().stored.Text)) {
		return 0, fmt.Errorf("%w: %d bytes, and maxKVBytes is %d", ErrTooLarge, len(text), t.maxBytes)
	}
	var backup Backup
	err = t.withStore(ctx, func(ctx context.Context) (err error) {
		if backup == nil { // Parsed under the lock, so that many imports at once take the memory of one.
			if backup, err = ParseBackup(text); err != nil {
				return fmt.Errorf("the backup cannot be read: %w", err)
			}
		}
		switch {
		case t.clock != nil:
			return t.merge(ctx, t.stampImport(namespaces(backup), replace))
		case replace:
			return t.replaceWith(ctx, namespaces(backup))
		default:
			return t.overlay(ctx, namespaces(backup))
		}
	})
	return backup.Entries(), err
}

// stampImport gives peers an import as the puts and deletions that it amounts to.
func (t *Table) stampImport(imported namespaces, replace bool) (writes []Write) {
	at, wanted := t.clock.Next(), unstamped(imported)
	for _, w := range wanted {
		w.At = at
		writes = append(writes, w)
	}
	if !replace {
		return writes
	}
	for subject, w := range unstamped(t.current.Load().namespaces) {
		if _, stays := wanted[subject]; !stays {
			w.At, w.Deleted = at, true
			writes = append(writes, w.normal())
		}
	}
	return writes
}

// replaceWith does not decode what is stored, so that it also mends a damaged table.
func (t *Table) replaceWith(ctx context.Context, imported namespaces) error {
	stored, err := t.place.table.Read(ctx, t.current.Load().stored)
	if err != nil {
		return err
	}
	return t.overwrite(ctx, stored, imported, false)
}

func (t *Table) overlay(ctx context.Context, imported namespaces) error {
	held, err := t.readForWrite(ctx)
	if err != nil {
		return err
	}
	next := held.namespaces.overlaidWith(imported)
	if next.equal(held.namespaces) {
		return nil
	}
	return t.overwrite(ctx, held.stored, next, false)
}

// overlaidWith returns a copy, in which nothing is nil.
func (n namespaces) overlaidWith(other namespaces) namespaces {
	next := namespaces{}
	for _, table := range []namespaces{n, other} {
		for namespace, entries := range table {
			if next[namespace] == nil {
				next[namespace] = make(map[string]string, len(entries))
			}
			maps.Copy(next[namespace], entries)
		}
	}
	return next
}
