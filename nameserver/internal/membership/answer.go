package membership

import (
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// askTime is how long answers may stand in for a registration. A broker that finds the replicas by a name
	// looks it up every 120 s; one that takes much longer belongs to other name servers.
	askTime = 5 * time.Minute
	// topicsAge is how old an answer's topics may grow, for each topic. A large table is read about once a period.
	topicsAge = 3 * time.Millisecond
)

// Answer is what a broker said of itself when it was asked. The broker lived at some time after Asked.
type Answer struct {
	// Broker has a Version only if there are Topics.
	Broker
	Topics  *route.TopicTable
	MayLead bool
	Asked   time.Time
}

// Questions returns the brokers to ask, by name and id: those of the roster that have not been found,
// and those that are routed though no replica holds their connection.
func (r *Replica) Questions() (questions []Listing) {
	now := r.lock()
	defer r.unlock()
	if r.Epoch().doubt == joining && r.anyPeer(func(p *peer) bool { return p.answers() && p.latest.Whole }) {
		return nil
	}
	for _, c := range r.claims {
		if c.routed && !r.isHeld(c) && now.Sub(c.HeldAt) < askTime {
			questions = append(questions, c.listing())
		}
	}
	if r.isCallingRoll(now) {
		for key, e := range r.rollCall.expected {
			if c := r.claims[key]; !e.found && !r.hasJustUnregistered(e, now) && (c == nil || !c.routed) {
				questions = append(questions, e.Listing)
			}
		}
	}
	slices.SortFunc(questions, Listing.Compare)
	return questions
}

// TakeAnswer records the answer of a broker that has named itself as expected.
// It returns ErrTopicsNeeded if it must be given again with the topics.
func (r *Replica) TakeAnswer(a *Answer) error {
	now := r.lock()
	defer r.unlock()
	known := r.claims[a.key()]
	if a.Asked.Before(r.Epoch().resumed) || known != nil && r.isHeld(known) {
		return nil // it is out of date, or a registration has overtaken it
	}
	r.touch.brokerHeard = now
	continues := known != nil && known.routed && known.hasRoleOf(&a.Broker)
	if continues {
		known.HeardAt = now
	}
	speaks := speaksFor(r.groups[a.Name], &a.Broker, a.MayLead)
	if a.Topics == nil && speaks && (!continues || r.needsTopics(known, now)) {
		return ErrTopicsNeeded
	}
	if err := r.admitAnswer(known, a); err != nil {
		return err
	}
	if isDeposed := a.Topics != nil && known != nil && known.Name == a.Name && known.deposes(&a.Broker); !isDeposed {
		r.recordAnswer(a, known, speaks, continues, now)
	}
	if e := r.expectedAt(a.key(), now); e != nil && !e.found {
		e.found, r.rollCall.lastFound = true, now
	}
	r.warmUp(now)
	return nil
}

func (r *Replica) recordAnswer(a *Answer, known *claim, speaks, continues bool, now time.Time) {
	past := r.pastLife(r.groups[a.Name], now)
	c := r.mergeClaim(r.claimOf(a, known, now), now)
	c.answered = true
	r.review(c.group, now)
	if past != nil && c.routed {
		c.group.topics.succeed(past)
	}
	if a.Topics != nil && speaks && c.routed {
		r.applyAnswer(c, a, continues, now)
	}
}

func (r *Replica) needsTopics(c *claim, now time.Time) bool {
	return now.Sub(c.topicsAskedAt) >= min(time.Duration(r.routes.Summary(c.Name).Topics)*topicsAge, r.options.Grace)
}

func (r *Replica) admitAnswer(known *claim, a *Answer) error {
	switch {
	case !r.hasRoomFor(known, &a.Broker):
		return r.errTooManyBrokers()
	case a.Topics != nil && !r.routes.HasRoomFor(a.Topics.Topics, r.options.MaxTopics):
		return r.errTooManyTopics()
	case a.Topics != nil:
		return r.reserve(a.Name, a.Topics.Topics, len(a.Topics.Mappings), memory.Borrowed)
	}
	return nil
}

// claimOf ranks an answer just above what is known of its address, and so below a rival that has really registered.
func (r *Replica) claimOf(a *Answer, known *claim, now time.Time) *Claim {
	fact := &Claim{Broker: a.Broker, Registered: 1, Seen: r.clock.At(a.Asked), HeardAt: now}
	if known == nil || !known.alive {
		fact.HeldAt = now // askTime counts from here
	}
	if known != nil {
		if a.Topics == nil {
			fact.Version = known.Version
		}
		if fact.Registered = known.Registered; known.compare(&fact.Broker) != 0 {
			fact.Registered++
		}
	}
	return fact
}

// applyAnswer makes the group's topics those of the answer, which unlike a registration is never partial. It ends no edit.
func (r *Replica) applyAnswer(c *claim, a *Answer, continues bool, now time.Time) {
	g, at := c.group, r.clock.At(a.Asked)
	if !continues && c.ID == protocol.MasterID {
		at = max(at, g.topics.latest+1) // over what a slave may just have said
	}
	digest := r.routes.Summary(g.name).TopicsDigest
	r.mergeTopics(g, a.Topics.Topics, func(reported route.Queues) route.Basis { return route.Basis{Reported: reported, NamedAt: at} }, now)
	r.mergeMappings(g, a.Topics.Mappings, at, now)
	if r.routes.Summary(g.name).Topics > len(a.Topics.Topics) {
		r.deleteWhere(g, at, now, func(b route.Basis) bool { return b.NamedAt < at && b.PutAt == 0 })
	}
	if c.topicsAskedAt = a.Asked; r.routes.Summary(g.name).TopicsDigest != digest {
		r.news.publish()
	}
}

// TakeAbsence records that a broker's address refused the connection, or is another broker's now.
// That counts only for an address that is known to take this replica's calls.
func (r *Replica) TakeAbsence(broker Listing, asked time.Time) {
	now := r.lock()
	defer r.unlock()
	c, e := r.claims[broker.key()], r.expectedAt(broker.key(), now)
	if isSign := c != nil && c.answered || e != nil && !e.Refuses; !isSign {
		return
	}
	if e != nil {
		e.gone = true
	}
	if c != nil && c.Name == broker.Name && c.end == "" && !r.isHeld(c) && c.Seen < r.clock.At(asked) {
		r.lose(c, Disconnected, now)
		r.review(c.group, now)
	}
	r.warmUp(now)
}

func (r *Replica) expectedAt(key key, now time.Time) *expected {
	if !r.isCallingRoll(now) {
		return nil
	}
	return r.rollCall.expected[key]
}
