package membership

import (
	"cmp"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/protocol"
)

// Broker is what a broker says of itself when it registers.
type Broker struct {
	Cluster string
	Name    string
	ID      int64
	Addr    string
	HAAddr  string
	Zone    string
	// ActingMaster says that a slave may stand in for the group's master.
	ActingMaster bool
	// Lease is how long the broker may be silent.
	Lease         time.Duration
	Version       protocol.DataVersion
	FilterServers []string
}

type key struct{ cluster, addr string }

func (b *Broker) key() key { return key{b.Cluster, b.Addr} }

func (b *Broker) hasRoleOf(other *Broker) bool { return b.Name == other.Name && b.ID == other.ID }

// compare orders any two descriptions of one address, so that every replica breaks a tie alike.
func (b *Broker) compare(other *Broker) int {
	return cmp.Or(
		cmp.Compare(b.Version.StateVersion, other.Version.StateVersion), cmp.Compare(b.Version.Timestamp, other.Version.Timestamp),
		cmp.Compare(b.Version.Counter, other.Version.Counter), cmp.Compare(b.Name, other.Name), cmp.Compare(b.ID, other.ID),
		cmp.Compare(b.HAAddr, other.HAAddr), cmp.Compare(b.Zone, other.Zone), cmp.Compare(b.Lease, other.Lease),
		cmp.Compare(oneIf(b.ActingMaster), oneIf(other.ActingMaster)), slices.Compare(b.FilterServers, other.FilterServers))
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Reason says why a broker left. It is a metric label.
type Reason string

// The reasons.
const (
	Unregistered Reason = "unregistered"
	Disconnected Reason = "connection_closed"
	Expired      Reason = "lease_expired"
	// Replaced is for a broker whose id or address another has taken.
	Replaced Reason = "replaced"
	// Lapsed is for a borrowed broker that no replica has heard for a whole lease.
	Lapsed Reason = "lenders_gone"
	// Idle is for a broker whose connection timed out before its lease did. People are told Expired.
	Idle Reason = "idle"
)

// Reasons lists those that people are told.
var Reasons = []Reason{Unregistered, Disconnected, Expired, Replaced, Lapsed}

// Shown returns the reason as people are told it.
func (r Reason) Shown() Reason {
	if r == Idle {
		return Expired
	}
	return r
}

// Claim is all that replicas know of one address: that it says it is some id of some group,
// and the evidence that it lives or has gone. Every field only ever grows.
type Claim struct {
	Broker
	// Registered orders descriptions of the address, and rivals for its id.
	Registered stamp.Stamp
	// Seen is the latest moment at which the broker is known to have lived.
	Seen stamp.Stamp
	// Lost is the latest time that a replica lost the broker, and Refuted the latest that another held it all the same.
	Lost    Loss
	Refuted stamp.Stamp
	// Revoked is a loss past refuting: no sign of life up to it counts.
	Revoked stamp.Stamp
	Deposed Deposal
	// HeardAt is when any replica last heard the broker, and HeldAt when any last held its connection.
	// They are in this replica's own time, so that no lease depends on another's clock.
	HeardAt, HeldAt time.Time
}

// Loss is one replica's loss of a broker.
type Loss struct {
	At     stamp.Stamp
	Reason Reason
}

// Deposal records that a master with a higher state version took over.
type Deposal struct {
	StateVersion int64
	At           stamp.Stamp
}

// merge adds what another replica knows of the same address.
func (c *Claim) merge(other *Claim) {
	if cmp.Or(cmp.Compare(other.Registered, c.Registered), other.compare(&c.Broker)) > 0 {
		c.Broker, c.Registered = other.Broker, other.Registered
	}
	if cmp.Or(cmp.Compare(other.Lost.At, c.Lost.At), cmp.Compare(other.Lost.Reason, c.Lost.Reason)) > 0 {
		c.Lost = other.Lost
	}
	c.Seen, c.Refuted, c.Revoked = max(c.Seen, other.Seen), max(c.Refuted, other.Refuted), max(c.Revoked, other.Revoked)
	c.Deposed = Deposal{max(c.Deposed.StateVersion, other.Deposed.StateVersion), max(c.Deposed.At, other.Deposed.At)}
	c.HeardAt, c.HeldAt = times.Later(c.HeardAt, other.HeardAt), times.Later(c.HeldAt, other.HeldAt)
}

func (c *Claim) isRevoked() bool { return c.Revoked >= c.Seen }

func (c *Claim) isLost() bool { return c.Lost.At >= max(c.Seen, c.Refuted) }

// deposes reports whether b is the master that was deposed, and has neither been elected again nor restarted.
func (c *Claim) deposes(b *Broker) bool {
	return b.ID == protocol.MasterID && b.Version.StateVersion < c.Deposed.StateVersion && c.Deposed.At > c.Revoked
}

func (c *Claim) leaseEnded(now time.Time) bool { return now.Sub(c.HeardAt) > c.Lease }

// claim is a Claim, and what only this replica knows of it.
type claim struct {
	Claim
	group *group
	// hold makes the broker first-hand. Without one it is borrowed.
	hold      *hold
	heardHere time.Time
	// leavesAt is when the grace ends that a sidecar asked for, once its connection has closed.
	leavesAt time.Time
	// witnessed is set while this replica's own loss of the broker stands.
	witnessed witnessed
	// answered is set once the broker has answered this replica, and topicsAskedAt when it last gave its topics.
	answered      bool
	topicsAskedAt time.Time

	// end is why the broker has gone by the evidence, if it has, and endedAt when that was noticed.
	end           Reason
	endedAt       time.Time
	othersHeardAt time.Time
	// alive is what this replica goes by. It differs from the evidence while that is in doubt.
	alive  bool
	routed bool

	// stated is what peers are told of it, since the bulletin stamped statedAt.
	stated   Statement
	statedAt stamp.Stamp
}

// Origin says how a replica knows of a broker.
type Origin string

// The origins.
const (
	Registered Origin = "registered"
	Borrowed   Origin = "borrowed"
	// Asked is for a broker that answers this replica, and has registered with none.
	Asked Origin = "asked"
)

func (r *Replica) originOf(c *claim) Origin {
	switch {
	case c.hold != nil:
		return Registered
	case c.answered && !r.isHeld(c):
		return Asked
	}
	return Borrowed
}

// witnessed is a loss seen first-hand.
type witnessed struct {
	at stamp.Stamp
	// through ends the signs of life that it speaks against. Later ones may be a restarted broker's.
	through stamp.Stamp
}
