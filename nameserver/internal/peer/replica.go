// Package peer lets replicas borrow routes from each other, so that one that has just
// started, or that a broker cannot reach, answers as the others do.
//
// There is no leader and no quorum: each replica pulls, and any one serves alone. Replica
// holds the rules and does no I/O of its own; Exchange runs them over HTTP.
package peer

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
)

// State says how far a replica's routes can be trusted.
type State string

// The states.
const (
	// Starting is a replica that is still copying, and has nothing to lend.
	Starting State = "starting"
	// Cold is a replica that may not have heard every broker yet. It gives no routes.
	Cold State = "cold"
	Warm State = "warm"
)

// Bulletin is a replica's answer to a poll.
type Bulletin struct {
	// Boot is new at every start.
	Boot  string `json:"boot"`
	State State  `json:"state"`
	// HadBrokers tells a set whose brokers are yet to come back from one that has none.
	HadBrokers bool `json:"hadBrokers"`
	route.Feed
}

// isWhole reports whether a copy of these routes is as good as waiting for every broker.
func (r *Bulletin) isWhole() bool { return r.State == Warm && r.HadBrokers }

// Fetch gets a group's topics from a peer. It returns nil if the group has gone.
type Fetch func(ctx context.Context, peer, group string) (*route.LentTopics, error)

// ReplicaOptions configure a Replica. All are required.
type ReplicaOptions struct {
	Table *route.Table
	Now   func() time.Time
	// HadBrokers reads the one thing that is stored.
	HadBrokers func() bool
}

// Replica is one server's side of the exchange.
type Replica struct {
	ReplicaOptions
	boot   string
	joined atomic.Bool
}

// NewReplica returns a replica that is Starting.
func NewReplica(options ReplicaOptions) *Replica {
	return &Replica{ReplicaOptions: options, boot: rand.Text()}
}

// State returns the replica's state.
func (r *Replica) State() State {
	switch {
	case !r.joined.Load():
		return Starting
	case r.Table.IsCold():
		return Cold
	}
	return Warm
}

// Bulletin describes the replica to a peer.
func (r *Replica) Bulletin() *Bulletin {
	bulletin := &Bulletin{Boot: r.boot, State: Starting}
	if r.joined.Load() {
		bulletin.Feed, bulletin.State = r.Table.Feed(), Warm
	}
	if bulletin.Cold {
		bulletin.State = Cold
	}
	bulletin.HadBrokers = r.HadBrokers() || len(bulletin.Groups) > 0 || bulletin.State == Cold
	return bulletin
}

// Join fills a starting replica from the bulletins of the peers that answered, keyed by peer.
// If none of them can give it every route, and there were any, it turns cold.
func (r *Replica) Join(ctx context.Context, bulletins map[string]*Bulletin, fetch Fetch) {
	defer r.joined.Store(true)
	hadBrokers := r.HadBrokers()
	whole := map[string]*Bulletin{}
	for peer, bulletin := range bulletins {
		hadBrokers = hadBrokers || bulletin.HadBrokers
		if bulletin.isWhole() {
			whole[peer] = bulletin
		}
	}
	for len(whole) > 0 {
		failed := r.copyBest(ctx, whole, fetch)
		if failed == "" {
			return
		}
		delete(whole, failed)
	}
	if hadBrokers {
		r.Table.Chill()
	}
}

// copyBest takes each group whole from the peer that knows it best. It stops at a peer that falls short, and names it.
func (r *Replica) copyBest(ctx context.Context, bulletins map[string]*Bulletin, fetch Fetch) (failed string) {
	type offer struct {
		peer  string
		group route.LentGroup
	}
	best := map[string]offer{}
	for _, peer := range slices.Sorted(maps.Keys(bulletins)) {
		for _, group := range bulletins[peer].Groups {
			if rival, found := best[group.Name]; !found || compareKnowledge(&group, &rival.group) > 0 {
				best[group.Name] = offer{peer, group}
			}
		}
	}
	// Members first, while their ages are fresh.
	wants := map[string][]route.Want{}
	for _, offer := range best {
		wants[offer.peer] = append(wants[offer.peer], r.Table.Copy(offer.peer, []route.LentGroup{offer.group})...)
	}
	for _, peer := range slices.Sorted(maps.Keys(wants)) {
		if all, _ := r.adopt(ctx, peer, wants[peer], fetch, time.Time{}); !all {
			return peer
		}
	}
	return ""
}

func compareKnowledge(a, b *route.LentGroup) int {
	stateVersion := func(g *route.LentGroup) (highest int64) {
		for _, m := range g.Members {
			highest = max(highest, m.Version.StateVersion)
		}
		return highest
	}
	return cmp.Or(cmp.Compare(stateVersion(a), stateVersion(b)), cmp.Compare(b.TopicsAge, a.TopicsAge))
}

// fetchSlice is how long fetching topics may keep a follower from hearing of departures.
const fetchSlice = 300 * time.Millisecond

// Follow takes in a peer's bulletin. If it has not caught up, the peer should be polled again at once.
func (r *Replica) Follow(ctx context.Context, peer string, bulletin *Bulletin, fetch Fetch) (caughtUp bool, err error) {
	if bulletin.State == Starting {
		r.Table.LoseLender(peer)
		return true, nil
	}
	until, spell := r.Now().Add(fetchSlice), r.Table.Spell()
	if spell.IsCold() && bulletin.isWhole() {
		if caughtUp, err = r.adopt(ctx, peer, r.Table.Copy(peer, bulletin.Groups), fetch, until); !caughtUp {
			return false, err
		}
		r.Table.Thaw(spell)
	}
	return r.adopt(ctx, peer, r.Table.Follow(peer, &bulletin.Feed), fetch, until)
}

// adopt fetches the wanted topics, until a time if one is given. It reports whether it got them all.
func (r *Replica) adopt(ctx context.Context, peer string, wants []route.Want, fetch Fetch, until time.Time) (all bool, err error) {
	all = true
	for i, want := range wants {
		if i > 0 && !until.IsZero() && r.Now().After(until) {
			return false, nil
		}
		topics, err := fetch(ctx, peer, want.Group)
		if err != nil {
			return false, err
		}
		if topics == nil {
			all = false // the bulletin is out of date, and the peer may be cold by now
			continue
		}
		adopted, err := r.Table.Adopt(want, topics)
		if err != nil {
			return false, err
		}
		all = all && adopted
	}
	return all, nil
}
