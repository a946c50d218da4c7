package membership

import (
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// gatherTime is how long a start allows its peers to come up. One of them may know of a broker that joined while it was down.
const gatherTime = time.Second

// rollCall is a start's search for the brokers of the roster. It ends with a whole peer, or after a period.
type rollCall struct {
	expected map[key]*expected
	// conclusive is set if the roster was kept up to date, so that whoever is not on it need not be waited for.
	conclusive bool
	// lastFound is when a broker last answered for the first time.
	lastFound time.Time
}

type expected struct {
	Listing
	// found is set once the broker has answered or registered, and gone while its address shows that it has left.
	found, gone bool
	// topics is how many its group had when they were last counted, and has had since steadySince.
	topics      int
	steadySince time.Time
}

// Recall gives a starting replica the stored roster. Unless that is conclusive, it only says whom to ask.
func (r *Replica) Recall(listings []Listing, conclusive bool) {
	now := r.lock()
	defer r.unlock()
	if r.isCallingRoll(now) {
		r.rollCall.conclusive = conclusive
		r.expect(listings)
		r.restoreDeposals(now)
		if r.announced == Restarted && len(r.awaited(now)) > 0 {
			r.announced = "" // once more, with whom it waits for
			r.announceEpoch(now)
		}
		r.warmUp(now)
	}
}

func (r *Replica) isCallingRoll(now time.Time) bool {
	if r.rollCall != nil && (now.Sub(r.started) > r.options.Grace || r.anyPeer((*peer).isWholeAndCopied)) {
		r.rollCall = nil
	}
	return r.rollCall != nil
}

func (r *Replica) expect(listings []Listing) {
	for _, l := range listings {
		if known := r.rollCall.expected; known[l.key()] == nil && len(known) < r.options.MaxBrokers {
			known[l.key()] = &expected{Listing: l}
		}
	}
}

// restoreDeposals keeps the deposed masters out for askTime. It is not for longer, since no connection is left
// whose close would show that one has restarted.
func (r *Replica) restoreDeposals(now time.Time) {
	if !r.isCallingRoll(now) || r.Epoch().doubt != Restarted {
		return
	}
	longAgo := now.Add(askTime - retention)
	for _, e := range r.rollCall.expected {
		if e.Deposed {
			r.review(r.mergeClaim(&Claim{
				Broker: Broker{Cluster: e.Cluster, Name: e.Name, Addr: e.Addr}, Seen: 1,
				Deposed: Deposal{e.StateVersion, r.clock.Next()}, HeardAt: longAgo, HeldAt: longAgo,
			}, now).group, now)
		}
	}
}

// awaited returns the brokers of the roster that are not accounted for.
func (r *Replica) awaited(now time.Time) (listings []Listing) {
	if !r.isCallingRoll(now) {
		return nil
	}
	for _, e := range r.rollCall.expected {
		if r.isAwaited(e, now) {
			listings = append(listings, e.Listing)
		}
	}
	slices.SortFunc(listings, Listing.Compare)
	return listings
}

func (r *Replica) isAwaited(e *expected, now time.Time) bool {
	e.found = e.found || r.hasRegistered(e, now)
	return !e.found && !e.gone && !e.Deposed && !r.isReplacedByAnswer(e) && !r.hasJustUnregistered(e, now)
}

// isBusyAsking spares fetching from a peer what is about to come from the brokers themselves.
func (r *Replica) isBusyAsking(now time.Time) bool {
	return r.isCallingRoll(now) && now.Sub(r.rollCall.lastFound) < PulseInterval
}

// successorOf returns the claim that stands for a listed broker: itself at any address. A member that has taken its id
// says nothing of where it is, unless that answers as an elected master: the old one was asked first, in vain.
func (r *Replica) successorOf(e *expected) *claim {
	c := r.groups[e.Name].withID(e.ID)
	if c == nil || c.Version.StateVersion < e.StateVersion {
		return nil
	}
	isElected := c.answered && e.ID == protocol.MasterID && c.Version.StateVersion > e.StateVersion
	if other := r.rollCall.expected[c.key()]; other != nil && other.ID != e.ID && !isElected {
		return nil
	}
	return c
}

func (r *Replica) isReplacedByAnswer(e *expected) bool {
	c := r.successorOf(e)
	return c != nil && c.answered
}

// hasJustUnregistered keeps a broker that is shutting down from being asked back. Older news may be a stale peer's.
func (r *Replica) hasJustUnregistered(e *expected, now time.Time) bool {
	c := r.claims[e.key()]
	return c != nil && c.end == Unregistered && now.Sub(c.HeldAt) <= r.options.Grace
}

// hasRegistered waits for the group's topics to stop growing, since a registration may come in parts.
func (r *Replica) hasRegistered(e *expected, now time.Time) bool {
	isRegistered := func(c *claim) bool { return c != nil && c.routed && c.Name == e.Name && r.isHeld(c) }
	if !isRegistered(r.claims[e.key()]) && !isRegistered(r.successorOf(e)) {
		return false
	}
	if topics := r.routes.Summary(e.Name).Topics; e.steadySince.IsZero() || topics != e.topics {
		e.topics, e.steadySince = topics, now
	}
	return now.Sub(e.steadySince) >= settleTime
}

// hasAccountedForRoster reports that every broker has been found or has gone, and that no peer has more to give.
func (r *Replica) hasAccountedForRoster(epoch *Epoch, now time.Time) bool {
	if epoch.doubt != Restarted || !r.isCallingRoll(now) || !r.rollCall.conclusive {
		return false
	}
	awaits := false
	for _, e := range r.rollCall.expected {
		awaits = r.isAwaited(e, now) || awaits // each one's wait for steady topics must begin
	}
	return !awaits && !r.anyPeer(func(p *peer) bool { return p.answers() && !p.copied || !p.answers() && now.Sub(r.started) < gatherTime })
}
