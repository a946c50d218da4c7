package peer

import (
	"context"
	"sync"
	"time"
)

const (
	// pollSpacing gathers a burst of changes into one bulletin.
	pollSpacing   = 25 * time.Millisecond
	retryInterval = 250 * time.Millisecond
)

// Status is what a replica knows of a peer.
type Status struct {
	Address string
	// State is empty, and Problem says why, while the peer is unreachable.
	State       State
	Problem     string
	LastContact time.Time
	// Disagreements names the broker groups whose routes differ there. A few come and go with every change.
	Disagreements []string
}

// follower polls one peer.
type follower struct {
	exchange *Exchange
	peer     string
	stop     context.CancelFunc

	mu          sync.Mutex
	latest      *Bulletin // nil before the first answer
	lastContact time.Time
	problem     error
}

func (f *follower) run(ctx context.Context) {
	replica := f.exchange.replica
	defer replica.Table.ForgetLender(f.peer)
	for seen := ""; ctx.Err() == nil; {
		bulletin, err := f.exchange.poll(ctx, f.peer, seen)
		if err == nil && bulletin.Boot == replica.boot {
			f.record(bulletin, nil)
			return
		}
		caughtUp := false
		if err == nil {
			caughtUp, err = replica.Follow(ctx, f.peer, bulletin, f.exchange.fetcher(map[string]*Bulletin{f.peer: bulletin}))
		}
		if ctx.Err() != nil {
			return
		}
		f.record(bulletin, err)

		seen = ""
		switch {
		case err != nil:
			replica.Table.LoseLender(f.peer)
			sleep(ctx, retryInterval)
		case bulletin.State == Starting:
			sleep(ctx, retryInterval)
		case caughtUp:
			seen = seenToken(bulletin.Boot, bulletin.Revision)
			fallthrough
		default:
			sleep(ctx, pollSpacing)
		}
	}
}

// record keeps the outcome of a poll, and logs it if it differs from the last.
func (f *follower) record(bulletin *Bulletin, problem error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.exchange.options.Log
	switch {
	case problem != nil && f.problem == nil:
		log.Info("Cannot follow a peer", "peer", f.peer, "cause", problem.Error())
	case problem == nil && (f.problem != nil || f.latest == nil) && bulletin.Boot != f.exchange.replica.boot:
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
	switch {
	case f.problem != nil:
		status.Problem = f.problem.Error()
	case f.latest == nil || f.latest.Boot == replica.boot:
		return status, false
	case f.latest.State == Starting:
		status.State = Starting
	default:
		status.State, status.Disagreements = f.latest.State, replica.Table.Disagreements(&f.latest.Feed)
	}
	return status, true
}
