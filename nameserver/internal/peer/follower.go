package peer

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/peer/wire"
	"namesrv.dev/operator/nameserver/internal/times"
)

const (
	// pollSpacing gathers a burst of changes into one bulletin.
	pollSpacing   = 25 * time.Millisecond
	retryInterval = 250 * time.Millisecond
	// fullInterval is how often to ask for every claim, which clears out those that the peer has forgotten.
	fullInterval = time.Minute
)

// Status is what a replica knows of a peer.
type Status struct {
	Address string
	// Introduction is empty for a peer that has never answered.
	wire.Introduction
	// State is empty, and Problem says why, while the peer is unreachable.
	State   membership.State
	Problem string
	// IsSilent is set if a call to it would only time out.
	IsSilent    bool
	LastContact time.Time
	// Disagreements names the broker groups whose routes differ there, and the key-value config if it does.
	// A few come and go with every change.
	Disagreements []string
}

// Label returns the peer's name, or for want of one its address.
func (s Status) Label() string { return cmp.Or(s.Name, s.Address) }

// follower polls one peer.
type follower struct {
	exchange  *Exchange
	peer      string
	stop      context.CancelFunc
	kvFailing bool

	mu          sync.Mutex
	latest      *wire.Bulletin // nil before the first answer
	lastContact time.Time
	problem     error
}

func (f *follower) run(ctx context.Context) {
	e := f.exchange
	defer e.replica.ForgetPeer(f.peer)
	var last *wire.Bulletin
	for nextFull := time.Now(); ctx.Err() == nil; {
		if time.Now().After(nextFull) {
			last, nextFull = nil, time.Now().Add(fullInterval)
		}
		bulletin, err := e.hear(ctx, f.peer, last)
		if err == nil && bulletin.Boot == e.replica.Boot() {
			f.record(bulletin, nil)
			return
		}
		progress := waiting
		if err == nil {
			progress, err = f.copy(ctx, bulletin)
		}
		if ctx.Err() != nil {
			return
		}
		f.record(bulletin, err)

		last = nil
		switch {
		case err != nil || progress == waiting:
			times.Sleep(ctx, retryInterval)
		case progress == inStep:
			last = bulletin
			fallthrough
		default:
			times.Sleep(ctx, pollSpacing)
		}
	}
}

func (f *follower) copy(ctx context.Context, bulletin *wire.Bulletin) (progress, error) {
	e, began := f.exchange, time.Now()
	drainsErr := e.copyDrains(ctx, f.peer, bulletin)
	progress, err := e.copyTopics(ctx, f.peer, bulletin, began.Add(fetchSlice))
	if err != nil {
		e.replica.MissPeer(f.peer, isSilence(err), began)
		return progress, err
	}
	// A config that cannot be merged is no reason to go without the peer's routes.
	err = errors.Join(drainsErr, e.copyKV(ctx, f.peer, bulletin))
	if err != nil && !f.kvFailing && ctx.Err() == nil {
		e.options.Log.Error(err, "Cannot merge a peer's key-value config or drains; trying on", "peer", f.peer)
	}
	f.kvFailing = err != nil
	return progress, nil
}

// record keeps the outcome of a poll, and logs it if it differs from the last.
func (f *follower) record(bulletin *wire.Bulletin, problem error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.exchange.options.Log
	switch {
	case problem != nil && f.problem == nil:
		log.Info("Cannot follow a peer", "peer", f.peer, "cause", problem.Error())
	case problem == nil && (f.problem != nil || f.latest == nil) && bulletin.Boot != f.exchange.replica.Boot():
		log.Info("Following a peer", "peer", f.peer)
	}
	if f.problem = problem; problem == nil {
		f.latest, f.lastContact = bulletin, time.Now()
	}
}

func (f *follower) status() (status Status, isOther bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	replica := f.exchange.replica
	status = Status{Address: f.peer, LastContact: f.lastContact}
	if f.latest != nil {
		status.Introduction = f.latest.Introduction
	}
	switch {
	case f.problem != nil:
		status.Problem, status.IsSilent = InPlainWords(f.problem), isSilence(f.problem)
	case f.latest == nil || f.latest.Boot == replica.Boot():
		return status, false
	case f.latest.State == membership.Starting:
		status.State = membership.Starting
	default:
		status.State, status.Disagreements = f.latest.State, replica.Disagreements(f.peer)
		if f.exchange.differsInKV(f.latest) {
			status.Disagreements = append(status.Disagreements, "the key-value config")
		}
	}
	return status, true
}
