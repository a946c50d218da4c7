// Package route is the route table: which brokers are alive, and which topics they hold.
//
// It does no I/O, takes its clock from outside and knows a connection only as a number, so
// that whole fleets can be simulated. Nothing is decoded under its
// locks, and no operation on one broker visits the topics of another.
package route

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// ConnID names the connection that a broker registered on. Zero is none.
type ConnID uint64

// Listener hears of changes, after the table's lock has been released.
type Listener interface {
	Joined(broker Broker, firstHand bool)
	Left(broker Broker, reason Reason)
	// LeaderChanged reports that a group has a new lowest id.
	LeaderChanged(notice Notice)
	// Abandoned names a connection whose only brokers have gone silent.
	Abandoned(conn ConnID)
	// Stranded reports that the table has turned cold: its borrowed routes lapsed with no one left to renew them.
	Stranded()
}

// Options configure a Table. All are required.
type Options struct {
	Now      func() time.Time
	Listener Listener
	// Grace is a registration period and a margin: the time in which every live broker is heard.
	Grace      time.Duration
	MaxBrokers int
	MaxTopics  int
	// HasPeers is unset for a lone server, which is never stranded: its clients have nowhere else to go.
	HasPeers bool
}

// Table holds the routes of one replica.
type Table struct {
	options Options
	spell   atomic.Pointer[Spell]

	// changing is held for a whole change, and taken before mu, which a long change lets go of for lookups.
	changing sync.Mutex
	mu       sync.RWMutex
	topics   topicIndex
	groups   map[string]*group
	members  map[memberKey]*member
	// registeredOn lists every broker that an open connection has registered, held there still or not.
	registeredOn map[ConnID]map[memberKey]bool

	lenders    map[string]*lender
	departures map[memberKey]departure // seen here, and told to followers
	displaced  map[seat]time.Time
	recent     []Departed

	revision uint64
	revised  chan struct{}
	events   []func(Listener)
}

// New returns an empty, warm table.
func New(options Options) *Table {
	t := &Table{
		options:      options,
		topics:       topicIndex{byName: map[string]*topic{}},
		groups:       map[string]*group{},
		members:      map[memberKey]*member{},
		registeredOn: map[ConnID]map[memberKey]bool{},
		lenders:      map[string]*lender{},
		departures:   map[memberKey]departure{},
		displaced:    map[seat]time.Time{},
		revised:      make(chan struct{}),
	}
	t.spell.Store(&Spell{})
	return t
}

// lock takes the write lock, and returns the time.
func (t *Table) lock() time.Time {
	t.changing.Lock()
	t.mu.Lock()
	return t.options.Now()
}

// unlock releases the write lock, and then tells the listener what happened under it.
func (t *Table) unlock() {
	events := t.events
	t.events = nil
	t.mu.Unlock()
	t.changing.Unlock()
	for _, event := range events {
		event(t.options.Listener)
	}
}

// admitLookups lets waiting readers in, between two topics of a change. Each sees its topic as it was, or as it will be.
func (t *Table) admitLookups() {
	t.mu.Unlock()
	runtime.Gosched()
	t.mu.Lock()
}

func (t *Table) announce(event func(Listener)) { t.events = append(t.events, event) }

// revise wakes the followers.
func (t *Table) revise() {
	t.revision++
	close(t.revised)
	t.revised = make(chan struct{})
}

// Revision returns a counter that every change bumps, and a channel that the next one closes.
func (t *Table) Revision() (uint64, <-chan struct{}) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.revision, t.revised
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
