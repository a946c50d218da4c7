package route

import (
	"maps"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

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
)

// Reasons lists them all.
var Reasons = []Reason{Unregistered, Disconnected, Expired, Replaced, Lapsed}

const (
	// longestPeriod is the most that a broker leaves between registrations.
	longestPeriod = 60 * time.Second
	// memory is how long departures are remembered, and borrowed topics wait to be named.
	memory = 2 * longestPeriod

	recentDepartures = 50
)

// departure is one replica's loss of a broker. The zero value is none.
type departure struct {
	at     time.Time
	reason Reason
}

// Unregister records that a broker says it is leaving.
func (t *Table) Unregister(conn ConnID, name, addr string) {
	now := t.lock()
	defer t.unlock()
	m := t.groups[name].withAddr(addr)
	if m == nil {
		return
	}
	if superseded := m.firstHand() && m.conn != conn && t.registeredOn[conn][m.key()]; !superseded {
		t.depart(m, Unregistered, now)
	}
}

// Disconnect records that a connection has closed, and so its brokers have gone.
func (t *Table) Disconnect(conn ConnID) {
	t.unbind(conn, func(m *member, now time.Time) {
		if m.closeGrace > 0 {
			m.leavesAt = now.Add(m.closeGrace)
		} else {
			t.depart(m, Disconnected, now)
		}
	})
}

// Release records that this replica closed a connection. Its brokers stay, as if borrowed.
func (t *Table) Release(conn ConnID) { t.unbind(conn, func(*member, time.Time) {}) }

func (t *Table) unbind(conn ConnID, then func(*member, time.Time)) {
	t.mu.RLock()
	isClient := t.registeredOn[conn] == nil
	t.mu.RUnlock()
	if isClient {
		return // without stopping lookups
	}

	now := t.lock()
	defer t.unlock()
	for _, m := range t.heldOn(conn) {
		m.conn, m.vouchedAt, m.group.confirmingSince = 0, now, time.Time{}
		t.revise()
		then(m, now)
	}
	delete(t.registeredOn, conn)
}

// Sweep ends what has run out of time.
func (t *Table) Sweep() {
	now := t.lock()
	defer t.unlock()
	for _, m := range t.members {
		t.sweepMember(m, now)
	}
	t.removeLapsed(now)
	for _, g := range t.groups {
		t.dropUnconfirmed(g, now)
	}
	maps.DeleteFunc(t.departures, func(_ memberKey, d departure) bool { return now.Sub(d.at) > memory })
	if len(t.departures) == 0 {
		t.departures = map[memberKey]departure{} // the old one has room for the worst two minutes
	}
	maps.DeleteFunc(t.displaced, func(_ seat, at time.Time) bool { return now.Sub(at) > memory })
	for _, keys := range t.registeredOn {
		maps.DeleteFunc(keys, func(key memberKey, _ bool) bool { return t.members[key] == nil })
	}
	t.compactTopics()
}

func (t *Table) sweepMember(m *member, now time.Time) {
	switch conn := m.conn; {
	case m.firstHand():
		if !m.leaseEnded(m.heardHereAt, now) {
			return
		}
		t.depart(m, Expired, now)
		if len(t.heldOn(conn)) == 0 {
			t.announce(func(l Listener) { l.Abandoned(conn) })
		}
	case !m.leavesAt.IsZero():
		if now.After(m.leavesAt) {
			t.depart(m, Disconnected, now)
		}
	case !t.hasLapsed(m, now):
		t.enforceDeparture(m, now)
	}
}

// depart records that this replica has lost a broker. Others may still have it.
func (t *Table) depart(m *member, reason Reason, now time.Time) {
	m.conn, m.leavesAt, m.departure = 0, time.Time{}, departure{now, reason}
	m.group.confirmingSince = time.Time{}
	if len(t.departures) < t.options.MaxBrokers {
		t.departures[m.key()] = m.departure
	}
	t.revise()
	t.enforceDeparture(m, now)
}

func (t *Table) enforceDeparture(m *member, now time.Time) {
	// Silence at one replica says nothing against a heartbeat at another.
	refuted := m.departure.reason == Expired && !m.leaseEnded(m.heardAt, now)
	if m.departure.reason != "" && !refuted && !t.isLent(m) {
		t.remove(m, m.departure.reason, now)
	}
}

// remove takes a broker out of the routes.
func (t *Table) remove(m *member, reason Reason, now time.Time) {
	g := m.group
	led := g.leader() == m
	t.unseat(m, reason, now)
	t.revise()
	if len(g.members) == 0 {
		t.topics.drop(g, func(*topic) bool { return true })
		delete(t.groups, g.name)
		return
	}
	g.encode()
	if g.actingMaster && !g.hasMaster() {
		g.editPerms(withoutWrite)
	}
	if g.actingMaster && led {
		t.announceLeader(g, Notice{OfflineAddr: m.Addr})
	}
}

func withoutWrite(perm protocol.Perm) protocol.Perm { return perm &^ protocol.PermWrite }

// unseat takes a broker out of its group, and leaves the group for the caller to settle.
func (t *Table) unseat(m *member, reason Reason, now time.Time) {
	m.group.members = slices.DeleteFunc(m.group.members, func(other *member) bool { return other == m })
	delete(t.members, m.key())
	if reason == Replaced {
		t.displaced[seat{m.key(), m.ID}] = now
	}
	t.recent = append(t.recent[max(0, len(t.recent)+1-recentDepartures):], Departed{m.Broker, reason, now})
	t.announce(func(l Listener) { l.Left(m.Broker, reason) })
}
