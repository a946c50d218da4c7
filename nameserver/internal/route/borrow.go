package route

import (
	"errors"
	"fmt"
	"time"
)

// settleTime is how far apart replicas may see one event. A broker writes to all of them
// at once, so within it a peer that disagrees may only be ahead, or behind.
const settleTime = time.Second

// lender is a peer that this table follows.
type lender struct {
	reachable bool
	holds     map[memberKey]bool // first-hand, in its last feed
}

// Validate refuses a feed that no replica would send.
func (f *Feed) Validate() error {
	for _, g := range f.Groups {
		if len(g.Members) == 0 || g.TopicsAge < 0 {
			return fmt.Errorf("group %.40q has no members, or a negative age", g.Name)
		}
		for _, m := range g.Members {
			if m.Name != g.Name || m.Addr == "" || min(m.RegisteredAge, m.HeardHereAge, m.HeardAge, m.VouchedAge) < 0 {
				return fmt.Errorf("group %.40q has an impossible member", g.Name)
			}
		}
	}
	for _, d := range f.Departures {
		if d.Age < 0 || d.Reason != Unregistered && d.Reason != Disconnected && d.Reason != Expired {
			return errors.New("an impossible departure")
		}
	}
	return nil
}

// Copy takes in groups that a peer holds, first-hand or not. Only a replica that is not yet
// answering does so: after that, second-hand routes could circle for ever.
// It returns the topics to fetch from that peer.
func (t *Table) Copy(from string, groups []LentGroup) (wants []Want) {
	now := t.lock()
	defer t.unlock()
	for _, lent := range groups {
		for _, m := range lent.Members {
			t.borrowMember(from, &lent, &m, now)
		}
		if g := t.groups[lent.Name]; g != nil && g.digest != lent.Digest && g.isBehindCopy(&lent, now) {
			wants = append(wants, g.want(from))
		}
	}
	return wants
}

// Follow takes in the brokers that a peer hears first-hand, and the ones it has lost.
// It returns the topics to fetch from that peer.
func (t *Table) Follow(from string, feed *Feed) (wants []Want) {
	now := t.lock()
	defer t.unlock()
	before, current := t.lenders[from], &lender{reachable: true, holds: map[memberKey]bool{}}
	t.lenders[from] = current
	for _, lent := range feed.Groups {
		for _, m := range lent.Members {
			if m.FirstHand {
				current.holds[m.key()] = true
				t.borrowMember(from, &lent, &m, now)
			} else if known := t.members[m.key()]; known != nil {
				known.heardAt = later(known.heardAt, now.Add(-m.HeardHereAge)) // a heartbeat
			}
		}
	}
	for _, d := range feed.Departures {
		t.noteDeparture(before, d, now)
	}
	t.enforceDepartures(now)
	for _, lent := range feed.Groups {
		if g := t.groups[lent.Name]; g != nil && g.followTopics(from, &lent, now) {
			wants = append(wants, g.want(from))
		}
	}
	return wants
}

// LoseLender records that a peer does not answer. What it lent stays, on its lease.
func (t *Table) LoseLender(name string) {
	now := t.lock()
	defer t.unlock()
	if l := t.lenders[name]; l != nil && l.reachable {
		l.reachable = false
		t.enforceDepartures(now)
	}
}

// ForgetLender is LoseLender for a peer that will not be asked again.
func (t *Table) ForgetLender(name string) {
	now := t.lock()
	defer t.unlock()
	delete(t.lenders, name)
	t.enforceDepartures(now)
}

func (t *Table) borrowMember(from string, g *LentGroup, lent *LentMember, now time.Time) {
	if t.acceptsDescription(from, lent, now) {
		t.describeMember(from, g, lent, now)
	}
	m := t.members[lent.key()]
	if m == nil {
		return
	}
	m.heardAt = later(m.heardAt, now.Add(-lent.HeardAge))
	m.vouchedAt = later(m.vouchedAt, now.Add(-lent.VouchedAge))
	if lent.FirstHand && (now.Sub(m.departure.at) >= settleTime || m.registeredAt.After(m.departure.at)) {
		m.departure = departure{} // it left one replica only, or has come back
	}
}

// acceptsDescription decides between a peer's account of a broker and what the table has,
// for that address and for that id.
func (t *Table) acceptsDescription(from string, lent *LentMember, now time.Time) bool {
	registeredAt := now.Add(-lent.RegisteredAge)
	isNewerThan := func(m *member) bool {
		if m.firstHand() {
			return registeredAt.After(m.registeredAt) && lent.RegisteredAge >= settleTime
		}
		// Ages blur the order of close events, but one lender's feeds come in order.
		return m.lender == from || registeredAt.After(m.registeredAt)
	}

	known, holder := t.members[lent.key()], t.groups[lent.Name].withID(lent.ID)
	switch {
	case known != nil && !isNewerThan(known):
		return false
	case known != nil && known == holder:
		return true
	case lent.FirstHand && lent.HeardAge > lent.Lease, !registeredAt.After(t.displaced[seat{lent.key(), lent.ID}]) && (holder == nil || holder.lender != from):
		return false
	case holder == nil:
		return known != nil || len(t.members) < t.options.MaxBrokers
	case holder.Version.StateVersion != lent.Version.StateVersion:
		return holder.Version.StateVersion < lent.Version.StateVersion
	}
	return isNewerThan(holder)
}

func (t *Table) describeMember(from string, g *LentGroup, lent *LentMember, now time.Time) {
	broker, seated := lent.Broker, t.groups[lent.Name].withID(lent.ID)
	broker.Zone, broker.ActingMaster = g.Zone, g.ActingMaster
	if seated != nil && seated.key() == lent.key() && seated.firstHand() {
		broker.Version = seated.Version // which moves only with the topics
	}
	m, isNew := t.seatBroker(broker, now)
	m.lender = from
	if m != seated || !m.firstHand() {
		m.registeredAt = now.Add(-lent.RegisteredAge)
	}
	if m != seated {
		m.table, m.resync = Fingerprint{}, resyncNeeded
		if m == m.group.leader() {
			m.group.asOf = time.Time{} // the topics are its predecessor's
		}
	}
	if isNew {
		t.announce(func(l Listener) { l.Joined(broker, false) })
	}
}

func (t *Table) noteDeparture(before *lender, d LentDeparture, now time.Time) {
	key := memberKey{d.Cluster, d.Addr}
	m := t.members[key]
	if m == nil || m.firstHand() {
		return
	}
	// A departure stays in the feed for a while. It counts when it is news.
	if before != nil && before.holds[key] || now.Add(-d.Age).After(later(m.vouchedAt, m.departure.at)) {
		m.departure = departure{now.Add(-d.Age), d.Reason}
	}
}

func (t *Table) enforceDepartures(now time.Time) {
	for _, m := range t.members {
		t.enforceDeparture(m, now)
	}
}

// isLent reports whether a reachable peer hears the broker first-hand.
func (t *Table) isLent(m *member) bool {
	for _, l := range t.lenders {
		if l.reachable && l.holds[m.key()] {
			return true
		}
	}
	return false
}
