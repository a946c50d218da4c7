// Package roster stores which brokers there are, so that a set that has lost every replica knows whom to look for.
//
// The roster is a hint: without it a start waits a period. But one that lacks a broker would end that wait too soon,
// so a replica adds at once, removes only what it has seen go, and never leaves one behind that it could not update.
package roster

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	retryPause = time.Second
	// spacing gathers a burst of changes into one write.
	spacing = 20 * time.Millisecond
)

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
	heldBrokers    bool

	// listed is what this replica would have on the roster. It is all that there is if knowsAll is set.
	listed   brokers
	knowsAll bool
	// changed has the listings that this replica has changed or removed, and has yet to store.
	changed map[key]bool
	failing bool

	wake   chan struct{}
	probes probes
}

// Open uses local files only. Whatever is wrong with them, it does not fail.
func Open(options Options) *Keeper {
	k := &Keeper{Options: options, changed: map[key]bool{}, wake: make(chan struct{}, 1)}
	k.stored, k.bootErr = k.Place.roster.Boot()
	if k.Place.cache != nil {
		k.cached, _ = k.Place.cache.Boot() // the roster does without
	}
	listed, err := decode(k.stored.Text)
	cached, _ := decode(k.cached.Text)
	k.heldBrokers = len(listed)+len(cached) > 0 || k.bootErr != nil || k.stored.Exists && err != nil
	return k
}

// HeldBrokers reports whether, at the start, there was a roster that is not known to be empty.
func (k *Keeper) HeldBrokers() bool { return k.heldBrokers }

// Run gives the replica the roster, and then stores its changes until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	k.recall(ctx)
	running.Go(func() { k.watch(ctx) })
	for stale := false; ; time.Sleep(spacing) {
		_, revised := k.Replica.Revision()
		var retry <-chan time.Time
		if k.follow() || stale || k.failing {
			k.probe(ctx, &running, k.save(ctx))
		}
		if stale = false; k.failing {
			revised, retry = nil, time.After(retryPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
			stale = true
		case <-revised:
		case <-retry:
		}
	}
}

// watch has the roster checked whenever someone else may have written it.
func (k *Keeper) watch(ctx context.Context) {
	for ctx.Err() == nil {
		_ = k.Place.roster.Watch(ctx, func() error { // the key-value config reports the same failure
			k.checkSoon()
			return nil
		})
		select {
		case <-ctx.Done():
		case <-time.After(retryPause):
		}
	}
}

func (k *Keeper) checkSoon() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// follow takes the replica's view, and reports whether there is anything new to store.
func (k *Keeper) follow() bool {
	listings, complete := k.Replica.Roster()
	next := byAddress(listings)
	if !complete {
		next = union(k.listed, next)
	}
	for address, l := range next {
		l.Refuses = k.listed[address].Refuses || k.probes.take(address)
		if next[address] = l; !reflect.DeepEqual(l, k.listed[address]) {
			k.changed[address] = true
		}
	}
	for address := range k.listed {
		if _, stays := next[address]; !stays {
			k.changed[address] = true
		}
	}
	// A first install stores nothing until it has a broker.
	becomesSure := !k.knowsAll && complete && (len(next) > 0 || k.HadBrokers())
	k.listed, k.knowsAll = next, k.knowsAll || becomesSure
	return becomesSure || len(k.changed) > 0
}
