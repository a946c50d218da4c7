// Package roster stores which brokers there are, so that a set that has lost every replica knows whom to look for.
//
// The roster is a hint: without it a start waits a period. But one that lacks a broker would end that wait too soon,
// so a replica adds promptly, removes only what it has seen go, and never leaves one behind that it could not update.
package roster

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/times"
)

// spacing gathers a burst of changes into one write.
const spacing = 20 * time.Millisecond

// restPerBroker follows each round, whose cost grows with the roster. Without it a large fleet would keep a core busy.
const restPerBroker = 250 * time.Microsecond

// Replica is the part of a membership.Replica that a Keeper uses.
type Replica interface {
	Recall(listings []membership.Listing, conclusive bool)
	Roster() (listings []membership.Listing, complete bool)
	Revision() (uint64, <-chan struct{})
}

// Options configure a Keeper.
type Options struct {
	Place   Place
	Replica Replica
	// HadBrokers is false at a first install, where no roster is missed.
	HadBrokers func() bool
	// Refuses dials a broker that is new to the roster. It is nil if brokers are not asked.
	Refuses func(ctx context.Context, addr string) bool
	Log     logr.Logger
}

// Keeper keeps the stored roster in step with a replica.
type Keeper struct {
	Options
	stored, cached store.Content
	bootErr        error

	recalled          chan struct{}
	mayHaveHadBrokers atomic.Bool

	// listed is what this replica would have on the roster. It is nil while that may be only a part,
	// which would pass for all of it.
	listed atomic.Pointer[brokers]
	wake   chan struct{}
}

// Open uses local files only. Whatever is wrong with them, it does not fail.
func Open(options Options) *Keeper {
	k := &Keeper{Options: options, recalled: make(chan struct{}), wake: make(chan struct{}, 1)}
	k.stored, k.bootErr = k.Place.roster.Boot()
	if k.Place.cache != nil {
		k.cached, _ = k.Place.cache.Boot() // the roster does without
	}
	return k
}

// Recalled is closed once Run has read the roster, which takes under a second.
func (k *Keeper) Recalled() <-chan struct{} { return k.recalled }

// MayHaveHadBrokers reports whether the roster that was recalled had brokers, or could not have shown it.
func (k *Keeper) MayHaveHadBrokers() bool { return k.mayHaveHadBrokers.Load() }

// Run gives the replica the roster, and then stores its changes until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	listed, knowsAll := k.recall(ctx)
	saver := &saver{Keeper: k, saved: listed, running: &running}
	running.Go(func() { saver.run(ctx) })
	running.Go(func() { store.Follow(ctx, k.Place.roster, k.saveSoon) })
	for ; ; time.Sleep(spacing) {
		_, revised := k.Replica.Revision()
		listings, complete := k.Replica.Roster()
		if complete {
			listed = byAddress(listings)
		} else {
			listed = union(listed, byAddress(listings))
		}
		// A first install stores nothing until it has a broker.
		if knowsAll = knowsAll || complete && (len(listed) > 0 || k.HadBrokers()); knowsAll {
			k.publish(ctx, listed)
		}
		times.Sleep(ctx, time.Duration(len(listed))*restPerBroker)
		select {
		case <-ctx.Done():
			return
		case <-revised:
		}
	}
}

// publish writes the local copy itself, since that must not wait for the API server.
func (k *Keeper) publish(ctx context.Context, listed brokers) {
	if last := k.listed.Swap(&listed); last != nil && reflect.DeepEqual(*last, listed) {
		return
	}
	k.saveSoon()
	if k.Place.cache == nil {
		return
	}
	if _, err := k.Place.cache.Swap(ctx, k.cached, listed.encode()); err != nil {
		k.Log.Error(err, "Cannot keep a local copy of the roster")
	}
}

func (k *Keeper) saveSoon() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}
