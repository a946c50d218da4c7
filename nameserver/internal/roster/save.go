package roster

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/store"
)

const (
	storeTimeout = 4 * time.Second
	retryPause   = 5 * time.Second
)

// saver is the one goroutine that uses the store, once the roster has been recalled.
type saver struct {
	*Keeper
	// saved is what the replica listed when it last stored that.
	saved brokers
	// refusing has the brokers that a probe has found to refuse.
	refusing sync.Map
	running  *sync.WaitGroup
}

func (s *saver) run(ctx context.Context) {
	for retry := (<-chan time.Time)(nil); ; {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-retry:
		}
		listed := s.listed.Load()
		if listed == nil {
			continue
		}
		err := s.save(ctx, *listed)
		switch wasFailing := retry != nil; {
		case err == nil && wasFailing:
			s.Log.Info("Storing the roster again")
		case err != nil && !wasFailing && ctx.Err() == nil:
			s.Log.Error(err, "Cannot store the roster; trying on. A start with no whole peer may have to wait a full period")
		}
		if retry = nil; err != nil {
			retry = time.After(retryPause)
		}
	}
}

func (s *saver) save(ctx context.Context, listed brokers) error {
	storing, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for ; ; time.Sleep(rand.N(spacing)) {
		stored, err := s.Place.roster.Read(storing, s.stored)
		if err != nil {
			return err
		}
		old, damage := decode(stored.Text)
		next := s.merge(old, listed)
		if s.stored = stored; damage != nil || next.encode() != old.encode() {
			err = s.swap(storing, next.encode())
		}
		switch {
		case err == nil:
			s.saved = listed
			s.probeNewcomers(ctx, old, next)
			return nil
		case errors.Is(err, store.ErrConflict):
			continue
		case stored.Text != "" && !errors.Is(err, store.ErrUnavailable):
			_ = s.swap(storing, "") // a full disk or ConfigMap still lets a roster be withdrawn; a start notices the other causes
		}
		return err
	}
}

func (s *saver) swap(ctx context.Context, text string) error {
	stored, err := s.Place.roster.Swap(ctx, s.stored, text)
	if err == nil {
		s.stored = stored
	}
	return err
}

// merge makes each of this replica's changes once, but always puts back a broker that is missing.
// So replicas that disagree settle on the longer roster, and do not write in turn for ever.
func (s *saver) merge(old, listed brokers) brokers {
	next := union(listed, old)
	for address := range s.saved {
		if _, stays := listed[address]; !stays {
			delete(next, address)
			s.refusing.Delete(address)
		}
	}
	for address, l := range listed {
		if reflect.DeepEqual(l, s.saved[address]) {
			l = next[address]
		}
		_, refuses := s.refusing.Load(address)
		l.Refuses = l.Refuses || refuses || old[address].Refuses
		next[address] = l
	}
	return next
}

// probeNewcomers dials brokers while they are known to live. Behind a firewall that rejects, or at an address that means
// another machine here, one refuses all the same; a later start must not take that for its death.
func (s *saver) probeNewcomers(ctx context.Context, old, next brokers) {
	for address := range next {
		if _, known := old[address]; known || s.Refuses == nil {
			continue
		}
		s.running.Go(func() {
			if s.Refuses(ctx, address.addr) {
				s.Log.Info("A broker refuses connections from here; a start with no whole peer will wait for it to register", "address", address.addr)
				s.refusing.Store(address, true)
				s.saveSoon()
			}
		})
	}
}
