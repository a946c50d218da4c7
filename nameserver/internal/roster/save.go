package roster

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/store"
)

const storeTimeout = 4 * time.Second

// save returns the brokers that it has added.
func (k *Keeper) save(ctx context.Context) (added []key) {
	if !k.knowsAll {
		return nil // part of a roster would pass for all of it
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	k.saveCache(ctx)
	added, err := k.merge(ctx)
	for errors.Is(err, store.ErrConflict) {
		time.Sleep(rand.N(spacing))
		added, err = k.merge(ctx)
	}
	switch {
	case err == nil && k.failing:
		k.Log.Info("Storing the roster again")
	case err != nil && !k.failing && !errors.Is(err, context.Canceled):
		k.Log.Error(err, "Cannot store the roster; trying on. A start with no whole peer may have to wait a full period")
	}
	if k.failing = err != nil; !k.failing {
		clear(k.changed)
	}
	return added
}

func (k *Keeper) saveCache(ctx context.Context) {
	if text := k.listed.encode(); k.Place.cache != nil && text != k.cached.Text {
		if _, err := k.Place.cache.Swap(ctx, k.cached, text); err != nil {
			k.Log.Error(err, "Cannot keep a local copy of the roster")
		}
		k.cached.Text = text
	}
}

// merge stores this replica's changes once, and puts back whatever it lists that is missing.
// So replicas that disagree settle on the longer roster, and do not write in turn for ever.
func (k *Keeper) merge(ctx context.Context) (added []key, err error) {
	stored, err := k.Place.roster.Read(ctx, k.stored)
	if err != nil {
		return nil, err
	}
	k.stored = stored
	old, damage := decode(stored.Text)
	next := union(k.listed, old)
	for address := range k.changed {
		l, stays := k.listed[address]
		l.Refuses = l.Refuses || old[address].Refuses
		if next[address] = l; !stays {
			delete(next, address)
		}
	}
	text := next.encode()
	if damage == nil && text == old.encode() {
		return nil, nil
	}
	if stored, err = k.Place.roster.Swap(ctx, k.stored, text); err != nil {
		k.withdraw(ctx, err)
		return nil, err
	}
	k.stored = stored
	maps.DeleteFunc(next, func(address key, _ membership.Listing) bool { return old[address].Addr != "" })
	return slices.Collect(maps.Keys(next)), nil
}

// withdraw empties a roster that could not be updated. A full disk or ConfigMap still allows that.
func (k *Keeper) withdraw(ctx context.Context, failure error) {
	if k.stored.Text == "" || errors.Is(failure, store.ErrConflict) || errors.Is(failure, store.ErrUnavailable) {
		return
	}
	if stored, err := k.Place.roster.Swap(ctx, k.stored, ""); err == nil {
		k.stored = stored
	}
}
