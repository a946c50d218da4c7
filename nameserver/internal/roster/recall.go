package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

// recallTimeout is how long a start waits for the API server before it goes by local files.
const recallTimeout = 700 * time.Millisecond

// recall gives the replica what earlier runs have stored.
func (k *Keeper) recall(ctx context.Context) (listed brokers, conclusive bool) {
	defer close(k.recalled)
	listed, err := k.load(ctx)
	if errors.Is(err, errMissing) {
		err = cmp.Or(k.bootErr, err)
	}
	k.mayHaveHadBrokers.Store(len(listed) > 0 || err != nil && !errors.Is(err, errMissing))
	switch {
	case err == nil:
		k.Log.Info("Read the roster", "brokers", len(listed), "from", k.stored.Source, "withOwnCopy", k.cached.Exists)
	case k.HadBrokers():
		k.Log.Info("Cannot go by the roster; with no whole peer, this start waits a full period", "from", k.stored.Source, "cause", err.Error())
	}
	k.Replica.Recall(listed.sorted(), err == nil)
	return listed, err == nil
}

// load returns the brokers that it can find, and an error if some may be missing.
func (k *Keeper) load(ctx context.Context) (brokers, error) {
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	stored, err := k.Place.roster.Read(ctx, k.stored)
	isDown := errors.Is(err, store.ErrUnavailable)
	if err == nil {
		k.stored = stored
	}
	listed, damage := decode(k.stored.Text)
	cached, cacheDamage := decode(k.cached.Text)
	if isDown {
		listed = union(listed, cached)
	} else {
		listed = union(cached, listed)
	}
	switch {
	case isDown && (damage == nil || cacheDamage == nil):
		return listed, nil
	case isDown:
		return listed, damage
	case err != nil:
		return listed, err
	}
	if err := k.Place.roster.CheckWritable(ctx, k.stored); err != nil && !errors.Is(err, store.ErrUnavailable) {
		return listed, fmt.Errorf("it cannot be written, and so may be out of date: %w", err)
	}
	return listed, damage
}
