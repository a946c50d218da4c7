package membership

import (
	"cmp"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/stamp"
)

// State says how far a replica's routes can be trusted.
type State string

// The states.
const (
	// Starting is a replica that has nothing to lend yet: it is copying, or reading what came during a pause.
	Starting State = "starting"
	// Cold is a replica that may lack routes. It gives none to clients.
	Cold State = "cold"
	Warm State = "warm"
)

// Bulletin is what one replica tells another: everything but the topics.
type Bulletin struct {
	// Boot is new at every start.
	Boot     string
	Revision uint64
	State    State
	// Whole says that a copy of these routes is as good as waiting for every broker.
	Whole bool
	// HadBrokers tells a set whose brokers are yet to come back from one that has none.
	HadBrokers bool
	// Awaited are the brokers of its roster that it has yet to find. A peer that has just started waits for them too.
	Awaited []Listing
	// Stamp and Time are when it was made.
	Stamp      stamp.Stamp
	Time       time.Time
	Statements []Statement
	// Partial says that Statements has only those that changed since the last bulletin.
	Partial bool
	Groups  []Group
	// Unstamped marks a peer of the first wire format. Its topics replace others, where they should merge.
	Unstamped bool
}

// Statement is a claim, and the replica's own part in it.
type Statement struct {
	Claim
	Routed bool
	// Held says that it holds the broker's connection, and Witnessed that it saw it close.
	Held, Witnessed bool
	// The rest is for the first wire format. An Aside adds to a claim that is known, but makes none.
	RegisteredHere, HeardHere time.Time
	Aside                     bool
}

// Group says enough of a routed group to tell whether to fetch its topics.
type Group struct {
	Name         string
	Zone         string
	ActingMaster bool
	Topics       int
	Digest       uint64
	Generation   uint64
	LastEdit     stamp.Stamp
	ChangedAt    time.Time
}

// Bulletin describes the replica to a peer. Given the stamp of the peer's last one, it leaves out the claims that are as they were.
func (r *Replica) Bulletin(since stamp.Stamp) *Bulletin {
	now := r.lock() // a peer must not take half a change for a whole one
	defer r.unlock()
	epoch := r.Epoch()
	b := &Bulletin{Boot: r.boot, State: Starting, HadBrokers: r.hadBrokers(), Stamp: r.clock.Next(), Time: now, Partial: since != 0}
	b.Revision, _ = r.Revision()
	b.Awaited = r.awaited(now)
	if epoch.doubt == joining || epoch.isReadingBacklog(now) {
		return b
	}
	if b.State, b.Whole = Warm, r.isWhole(); epoch.IsCold() {
		b.State, b.Whole = Cold, false
	}
	for _, c := range r.claims {
		s := c.statement(now)
		if !s.repeats(&c.stated) {
			c.stated, c.statedAt = s, b.Stamp
		}
		if c.statedAt > since {
			b.Statements = append(b.Statements, s)
		}
	}
	slices.SortFunc(b.Statements, func(a, b Statement) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Addr, b.Addr))
	})
	b.Groups = make([]Group, 0, len(r.groups))
	for _, g := range r.routedGroups() {
		t, summary := g.topics, r.routes.Summary(g.name)
		b.Groups = append(b.Groups, Group{g.name, g.zone, g.actingMaster, summary.Topics, summary.TopicsDigest, t.generation, t.edits.Last, t.changedAt})
	}
	return b
}

func (c *claim) statement(now time.Time) Statement {
	s := Statement{Claim: c.Claim, Routed: c.routed, HeardHere: c.heardHere, Witnessed: c.witnessed.at != 0}
	if h := c.hold; h != nil && !h.leaseEnded(now) {
		s.Held, s.RegisteredHere = true, h.registeredAt
	}
	return s
}

// repeats leaves out HeldAt, which every replica moves on by itself while a broker is held.
func (s *Statement) repeats(old *Statement) bool {
	stamps := func(s *Statement) [6]stamp.Stamp {
		return [...]stamp.Stamp{s.Registered, s.Seen, s.Lost.At, s.Refuted, s.Revoked, s.Deposed.At}
	}
	isSamePart := s.Routed == old.Routed && s.Held == old.Held && s.Witnessed == old.Witnessed
	return isSamePart && stamps(s) == stamps(old) && s.HeardAt.Equal(old.HeardAt) && s.compare(&old.Broker) == 0
}
