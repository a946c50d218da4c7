package route

import (
	"errors"
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// Why a registration is refused. A refused one changes nothing.
var (
	// ErrSingleTopic keeps an incremental update from passing for a first registration.
	ErrSingleTopic = errors.New("register broker failed")
	// ErrOutranked is for a broker whose id is held by one with a higher state version.
	ErrOutranked      = errors.New("another broker holds the id, with a higher state version")
	ErrTooManyBrokers = errors.New("too many brokers")
	ErrTooManyTopics  = errors.New("too many topics")
	// ErrTopicsNeeded asks for the same registration again, with its topics decoded.
	ErrTopicsNeeded = errors.New("the topics are needed")
)

// Fingerprint identifies the bytes of a topic table. The zero value matches none.
type Fingerprint struct {
	Size  int
	Hash  uint64
	Count int
}

// Topic is one topic of a registration. Its name is copied only if it is new.
type Topic struct {
	Name   []byte
	Queues Queues
}

// TopicTable is the part of a registration that describes topics.
type TopicTable struct {
	Fingerprint Fingerprint
	// Undecoded says that Topics is unset, because the table was recognised by its fingerprint.
	Undecoded bool
	Topics    []Topic
	Mappings  map[string]protocol.Mapping
}

// Registration is a broker's account of itself and of some or all of its topics.
type Registration struct {
	Broker
	TopicTable
	Conn     ConnID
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
func (t *Table) LastFingerprint(cluster, addr string) Fingerprint {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if m := t.members[memberKey{cluster, addr}]; m != nil {
		return m.table
	}
	return Fingerprint{}
}

// Register records a registration, whole or not at all.
func (t *Table) Register(r *Registration) (Master, error) {
	now := t.lock()
	defer t.unlock()
	g, known := t.groups[r.Name], t.members[r.key()]
	if known != nil && known.firstHand() && r.Received.Before(known.registeredAt) {
		return g.masterFor(r.ID), nil // overtaken, while it waited to be decoded
	}
	plan := planTopics(g, known, r)
	if err := t.admit(g, known, r, plan); err != nil {
		return Master{}, err
	}

	leads := g != nil && r.ID < g.leader().ID
	m, isNew := t.seatBroker(r.Broker, now)
	t.bind(m, r, now)
	t.applyTopics(m, r, plan, now)
	if isNew {
		m.resyncAt = now.Add(t.options.Grace)
		t.announce(func(l Listener) { l.Joined(r.Broker, true) })
	}
	if leads {
		t.announceLeader(m.group, Notice{HAAddr: r.HAAddr})
	}
	return m.group.masterFor(r.ID), nil
}

func (t *Table) admit(g *group, known *member, r *Registration, plan topicPlan) error {
	holder := g.withID(r.ID)
	switch {
	case holder != nil && holder.Addr != r.Addr && holder.Version.StateVersion > r.Version.StateVersion:
		return ErrOutranked
	case holder == nil && r.Fingerprint.Count == 1:
		return ErrSingleTopic
	case holder == nil && known == nil && len(t.members) >= t.options.MaxBrokers:
		return fmt.Errorf("%w: maxBrokers is %d", ErrTooManyBrokers, t.options.MaxBrokers)
	case plan.visits && r.Undecoded:
		return ErrTopicsNeeded
	case plan.visits && !t.hasRoomFor(r.Topics), g != nil && len(g.mappings) > t.options.MaxTopics:
		return t.errTooManyTopics()
	}
	return nil
}

func (t *Table) hasRoomFor(topics []Topic) bool {
	room := t.options.MaxTopics - len(t.topics.byName)
	if len(topics) <= room {
		return true
	}
	room = max(room, 0) // a full table still takes the topics that it has
	for _, topic := range topics {
		if t.topics.byName[string(topic.Name)] == nil {
			room--
		}
	}
	return room >= 0
}

func (t *Table) errTooManyTopics() error {
	return fmt.Errorf("%w: maxTopics is %d", ErrTooManyTopics, t.options.MaxTopics)
}

// bind makes a member first-hand.
func (t *Table) bind(m *member, r *Registration, now time.Time) {
	m.registeredAt, m.heardAt, m.heardHereAt, m.vouchedAt = r.Received, now, now, now
	m.lender, m.departure, m.leavesAt = "", departure{}, time.Time{}
	m.closeGrace = min(r.CloseGrace, t.options.Grace)
	if m.resync == resyncAsked {
		m.resync = resyncDone
	}
	delete(t.departures, m.key())
	if !m.firstHand() {
		t.revise()
	}
	m.conn = r.Conn
	if t.registeredOn[r.Conn] == nil {
		t.registeredOn[r.Conn] = map[memberKey]bool{}
	}
	t.registeredOn[r.Conn][m.key()] = true
}

func (g *group) masterFor(id int64) Master {
	if master := g.withID(protocol.MasterID); master != nil && id != protocol.MasterID {
		return Master{master.Addr, master.HAAddr}
	}
	return Master{}
}
