package route

import (
	"cmp"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// Broker is what a broker says of itself when it registers.
type Broker struct {
	Cluster string `json:"cluster"`
	Name    string `json:"name"`
	ID      int64  `json:"id"`
	Addr    string `json:"addr"`
	HAAddr  string `json:"haAddr,omitempty"`
	Zone    string `json:"zone,omitempty"`
	// ActingMaster says that a slave may stand in for the group's master.
	ActingMaster bool `json:"actingMaster,omitempty"`
	// Lease is how long the broker may be silent.
	Lease         time.Duration        `json:"lease"`
	Version       protocol.DataVersion `json:"version"`
	FilterServers []string             `json:"filterServers,omitempty"`
}

type memberKey struct{ cluster, addr string }

func (b *Broker) key() memberKey { return memberKey{b.Cluster, b.Addr} }

// member is a broker in the table.
type member struct {
	Broker
	group *group

	// conn makes the member first-hand. Without one it is borrowed, or its connection has gone.
	conn ConnID
	// closeGrace is how long it stays after conn closes; leavesAt is the end of that.
	closeGrace time.Duration
	leavesAt   time.Time

	registeredAt time.Time // at any replica
	heardAt      time.Time // at any replica
	heardHereAt  time.Time
	vouchedAt    time.Time // when some replica last held its connection
	lender       string    // whose description this is; empty for the broker's own
	departure    departure // seen somewhere, and in force once no lender holds the broker

	table   Fingerprint // of the topics that it last sent here
	applied application
	resync  resync
	// resyncAt is when to doubt its first registration. Until then, an equal version is unchanged, as in Java.
	resyncAt time.Time
}

func (m *member) firstHand() bool { return m.conn != 0 }

func (m *member) leaseEnded(since, now time.Time) bool { return now.Sub(since) > m.Lease }

// group is a master and its slaves. They share a name, and one set of topics.
type group struct {
	name         string
	cluster      string
	zone         string
	actingMaster bool
	members      []*member // by id; never empty while the group is in the table
	encoded      encodedGroup

	topics   []*topic
	mappings map[string]*mapping
	// generation counts changes to topics and mappings. digest sums them up, alike on every replica.
	generation uint64
	digest     uint64
	edited     int
	borrowed   int

	version protocol.DataVersion // under which the topics were reported
	asOf    time.Time            // when they were last reported or edited, at any replica
	lender  string               // whose copy they are; empty once touched here
	// confirmingSince is when the broker began to name the borrowed topics here.
	confirmingSince time.Time
}

// leader is the member with the lowest id: the master, if there is one.
func (g *group) leader() *member { return g.members[0] }

func (g *group) hasMaster() bool { return g.withID(protocol.MasterID) != nil }

func (g *group) withID(id int64) *member {
	return g.memberThat(func(m *member) bool { return m.ID == id })
}

func (g *group) withAddr(addr string) *member {
	return g.memberThat(func(m *member) bool { return m.Addr == addr })
}

func (g *group) memberThat(matches func(*member) bool) *member {
	if g == nil {
		return nil
	}
	if i := slices.IndexFunc(g.members, matches); i >= 0 {
		return g.members[i]
	}
	return nil
}

// tally keeps the group's sums in step as an entry comes (+1) or goes (-1).
func (g *group) tally(t *topic, s shape, sign int) {
	g.count(t.hash, s.hash, sign)
	if s.Edited {
		g.edited += sign
	}
	if s.borrowed {
		g.borrowed += sign
	}
}

func (g *group) count(nameHash, valueHash uint64, sign int) {
	g.generation++
	g.digest += uint64(sign) * (nameHash | 1) * (valueHash | 1)
}

// seat is an address in the role of one id.
type seat struct {
	memberKey
	id int64
}

// seatBroker puts a broker in its group, in the place of whoever had its id or its address.
func (t *Table) seatBroker(b Broker, now time.Time) (m *member, isNew bool) {
	if other := t.members[b.key()]; other != nil && other.Name != b.Name {
		t.remove(other, Replaced, now)
	}
	g := t.groups[b.Name]
	if g == nil {
		g = &group{name: b.Name, cluster: b.Cluster}
		t.groups[b.Name] = g
	}
	for _, other := range slices.Clone(g.members) {
		if other.key() != b.key() && (other.ID == b.ID || other.Addr == b.Addr) {
			t.unseat(other, Replaced, now)
		}
	}

	m = t.members[b.key()]
	switch {
	case m == nil:
		m, isNew = &member{group: g}, true
		t.members[b.key()] = m
		g.members = append(g.members, m)
	case m.ID != b.ID:
		t.displaced[seat{m.key(), m.ID}] = now
	}
	unchanged := !isNew && m.ID == b.ID && slices.Equal(m.FilterServers, b.FilterServers) &&
		g.zone == b.Zone && g.actingMaster == b.ActingMaster
	m.Broker = b
	if !unchanged {
		g.zone, g.actingMaster = b.Zone, b.ActingMaster
		slices.SortFunc(g.members, func(a, b *member) int { return cmp.Compare(a.ID, b.ID) })
		g.encode()
		t.revise()
	}
	return m, isNew
}

// Notice tells a group's members who has its lowest id now.
type Notice struct {
	Recipients []string
	LeaderID   int64
	LeaderAddr string
	// One of these is set: the address that left, or where the newcomer replicates from.
	OfflineAddr string
	HAAddr      string
}

func (t *Table) announceLeader(g *group, notice Notice) {
	leader := g.leader()
	notice.LeaderID, notice.LeaderAddr = leader.ID, leader.Addr
	for _, m := range g.members {
		if m != leader || len(g.members) == 1 || notice.OfflineAddr != "" {
			notice.Recipients = append(notice.Recipients, m.Addr)
		}
	}
	t.announce(func(l Listener) { l.LeaderChanged(notice) })
}
