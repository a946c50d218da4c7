package membership

import (
	"cmp"
	"errors"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// Why a registration is refused. A refused one changes nothing.
var (
	// ErrSingleTopic keeps an incremental update from passing for a first registration.
	ErrSingleTopic = errors.New("register broker failed")
	// ErrOutranked is for a broker whose id went to one with a higher state version.
	ErrOutranked      = errors.New("another broker holds the id, with a higher state version")
	ErrTooManyBrokers = errors.New("too many brokers")
	// ErrTopicsNeeded asks for the same registration or answer again, with its topics decoded.
	ErrTopicsNeeded = errors.New("the topics are needed")
)

// Registration is a broker's account of itself and of some or all of its topics.
type Registration struct {
	Broker
	route.TopicTable
	Conn     Conn
	Received time.Time
	// CloseGrace keeps the broker routed for that long after Conn closes.
	CloseGrace time.Duration
	// MayLead is set by 5.x brokers, whose slaves speak for a group without a master.
	MayLead bool
	// Prune deletes the group's topics that the report leaves out.
	Prune bool
}

// Master tells a slave where to replicate from.
type Master struct{ Addr, HAAddr string }

// LastFingerprint returns the fingerprint of the topics that a broker last sent here.
func (r *Replica) LastFingerprint(cluster, addr string) route.Fingerprint {
	r.lock()
	defer r.unlock()
	if c := r.claims[key{cluster, addr}]; c != nil && c.hold != nil {
		return c.hold.table
	}
	return route.Fingerprint{}
}

// Register records a registration, whole or not at all. Only for want of memory does it record a part, and return an error too.
func (r *Replica) Register(reg *Registration) (Master, error) {
	now := r.lock()
	defer r.unlock()
	known := r.claims[reg.key()]
	via := r.contact(reg.Conn, now)
	report := r.planReport(known, reg, via, now)
	if known != nil && known.hold.hasOvertaken(reg, via, report.late) {
		return r.groups[reg.Name].masterFor(reg.ID), nil
	}
	if err := r.admit(known, reg, &report); err != nil {
		return Master{}, err
	}
	shortage, err := r.fit(reg, &report)
	if err != nil {
		return Master{}, err
	}

	past := r.pastLife(r.groups[reg.Name], now)
	c := r.recordClaim(reg, via, report.late, now)
	r.review(c.group, now)
	if past != nil && c.routed {
		c.group.topics.succeed(past)
	}
	if r.applyReport(c, reg, &report, now); shortage != nil && c.routed {
		c.group.askForTopics()
	}
	return r.groups[reg.Name].masterFor(reg.ID), shortage
}

// hasOvertaken reports whether the hold is of a later registration: one that was decoded sooner,
// or that came on a new connection while this waited on an old one.
func (h *hold) hasOvertaken(reg *Registration, via *connection, late bool) bool {
	return h != nil && (reg.Received.Before(h.registeredAt) || late && h.conn.opened > via.opened)
}

func (r *Replica) admit(known *claim, reg *Registration, report *report) error {
	g := r.groups[reg.Name]
	holder := g.withID(reg.ID)
	switch {
	case holder != nil && holder.Addr != reg.Addr && holder.Version.StateVersion > reg.Version.StateVersion,
		known != nil && known.Name == reg.Name && known.deposes(&reg.Broker):
		return ErrOutranked
	case holder == nil && reg.Fingerprint.Count == 1:
		return ErrSingleTopic
	case !r.hasRoomFor(known, &reg.Broker):
		return r.errTooManyBrokers()
	case report.visits && reg.Undecoded:
		return ErrTopicsNeeded
	case report.visits && !r.routes.HasRoomFor(reg.Topics, r.options.MaxTopics),
		g.isRouted() && len(g.topics.mappings) > r.options.MaxTopics:
		return r.errTooManyTopics()
	}
	return nil
}

// isLate reports whether a registration may have been on its way while later things happened.
// It then counts only from the earliest moment at which it can have been sent.
func (r *Replica) isLate(c *claim, reg *Registration, via *connection, now time.Time) bool {
	ours, theirs := c.Version, reg.Version
	if isNewer(theirs, ours) {
		return false // it is news to all
	}
	overtaken := c.hold != nil && c.hold.conn == via && c.hold.broker.Version != ours && theirs != ours
	mayPrecedeEdit := c.routed && c.hasRoleOf(&reg.Broker) && c.group.topics.edits.Last > via.settled && !r.isInformed(now)
	return overtaken || mayPrecedeEdit || c.wasHeardPast(via)
}

func isNewer(a, b protocol.DataVersion) bool {
	return a.StateVersion > b.StateVersion || cmp.Or(cmp.Compare(a.Timestamp, b.Timestamp), cmp.Compare(a.Counter, b.Counter)) > 0
}

// wasHeardPast reports whether some replica has had word from the broker that did not come on a connection.
func (c *claim) wasHeardPast(via *connection) bool {
	return max(c.Seen, c.Revoked.Add(-settleTime)) > via.settled.Add(settleTime)
}

// recordClaim makes a broker first-hand, and its registration a fact.
func (r *Replica) recordClaim(reg *Registration, via *connection, late bool, now time.Time) *claim {
	fact := Claim{Broker: reg.Broker, Registered: min(via.settled+1, via.last), Seen: via.settled, HeardAt: now, HeldAt: now}
	known := r.claims[reg.key()]
	switch {
	case late:
	case known == nil || !known.hasRoleOf(&reg.Broker):
		fact.Registered = max(fact.Registered, r.stampNewRole(reg, via, now))
	case known.compare(&reg.Broker) != 0:
		fact.Registered = max(fact.Registered, known.Registered+1)
	}
	if known != nil && known.isRevoked() && !late && !r.Epoch().isReadingBacklog(now) {
		fact.Seen = via.last
	}
	wasAlive := known != nil && known.alive
	c := r.mergeClaim(&fact, now)
	r.bind(c, reg, via, wasAlive, now)
	return c
}

// stampNewRole lets a new role take effect at once. A replica that no peer keeps informed may be reading
// an old one, so there it outranks only what that replica knows of.
func (r *Replica) stampNewRole(reg *Registration, via *connection, now time.Time) (at stamp.Stamp) {
	if r.isInformed(now) {
		return via.last
	}
	if known := r.claims[reg.key()]; known != nil {
		at = known.Registered + 1
	}
	if holder := r.groups[reg.Name].withID(reg.ID); holder != nil {
		at = max(at, holder.Registered+1)
	}
	return at
}

func (r *Replica) bind(c *claim, reg *Registration, via *connection, wasAlive bool, now time.Time) {
	switch {
	case c.hold == nil && wasAlive:
		c.hold = &hold{resync: resyncNeeded}
		r.news.publish()
	case !wasAlive:
		c.hold = &hold{resyncAt: now.Add(r.options.Grace)}
	case c.hold.resync == resyncAsked:
		c.hold.resync = resyncDone
	}
	h := c.hold
	h.conn, h.broker, h.registeredAt, h.heardAt, h.heard = via, reg.Broker, reg.Received, now, via.last
	h.closeGrace = min(reg.CloseGrace, r.options.Grace)
	c.heardHere, c.leavesAt, c.witnessed = now, time.Time{}, witnessed{}
	via.registered[c.key()] = true
}

func (g *group) masterFor(id int64) Master {
	if master := g.withID(protocol.MasterID); master != nil && id != protocol.MasterID {
		return Master{master.Addr, master.HAAddr}
	}
	return Master{}
}
