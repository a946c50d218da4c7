// Package membership decides which brokers and topics a replica routes, and when it may answer.
//
// A replica keeps facts: each broker's Claim, and each group's Topics. Facts merge in any order
// and any number of times, so replicas pass on all that they know. Routes are derived from them.
//
// The package does no I/O, takes its clock from outside and knows a connection only as a number,
// so that whole sets can be simulated. It is the only writer of the route table.
package membership

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

const (
	// settleTime is how far apart replicas may see one event, since a broker writes to all at once.
	// A backlog is read within it too, down to the close that ends it.
	settleTime = 500 * time.Millisecond
	// longestPeriod is the most that a broker leaves between registrations.
	longestPeriod = 60 * time.Second
	// retention is how long departures and deletions are remembered.
	retention = 15 * time.Minute
	// longestAbsence is how long a replica may be away and still trust what it knew.
	// It is under retention by more than an audit takes.
	longestAbsence = 10 * time.Minute
)

// Options configure a Replica. All but Reserve are required.
type Options struct {
	Routes *route.Table
	Now    func() time.Time
	Clock  *stamp.Clock
	// Grace is a registration period and a margin: the time in which every live broker is heard.
	Grace      time.Duration
	MaxBrokers int
	MaxTopics  int
	// Reserve admits growth by some bytes. It is nil if memory has no limit.
	Reserve func(bytes int, share memory.Share) error
	// HasPeers is unset for a lone server, which believes all it sees, as Java's does: its clients have nowhere else to go.
	HasPeers bool
	// HadBrokers reads what is stored, to tell a restart from a first install.
	HadBrokers func() bool
	// TellsTopics is set if the listener keeps which topics went with a broker.
	TellsTopics bool
}

// Replica is what one server knows of the brokers.
type Replica struct {
	options Options
	routes  *route.Table
	clock   *stamp.Clock
	boot    string
	started time.Time
	events  chan Event

	// Lookups read these, and must not wait for mu.
	epoch     atomic.Pointer[Epoch]
	lastPulse atomic.Int64 // since started
	pauseMu   sync.Mutex
	lastStall time.Time // under pauseMu
	news      news

	mu          sync.Mutex
	claims      map[key]*claim
	groups      map[string]*group
	connections map[ConnID]*connection
	peers       map[string]*peer
	routed      int    // claims
	forgotten   int    // claims, since the maps were last compacted
	generation  uint64 // the last that any group's topics were given
	touch       touch
	rollCall    *rollCall // nil once it has ended
	announced   Doubt
}

// New returns a replica that knows no broker. With peers it is starting, until Join.
func New(options Options) *Replica {
	r := &Replica{
		options: options, routes: options.Routes, clock: options.Clock,
		boot: rand.Text(), started: options.Now(), events: make(chan Event, eventBacklog),
		claims: map[key]*claim{}, groups: map[string]*group{}, connections: map[ConnID]*connection{}, peers: map[string]*peer{},
	}
	r.news.changed = make(chan struct{})
	r.epoch.Store(&Epoch{})
	if options.HasPeers {
		r.epoch.Store(&Epoch{doubt: joining, since: r.started})
		r.rollCall = &rollCall{expected: map[key]*expected{}}
	}
	return r
}

// Boot returns a name for this run of the replica.
func (r *Replica) Boot() string { return r.boot }

// Clock returns the clock that stamps its facts.
func (r *Replica) Clock() *stamp.Clock { return r.clock }

// lock takes mu, and returns the time. No rule runs before an absence has been noticed.
func (r *Replica) lock() time.Time {
	r.mu.Lock()
	now := r.options.Now()
	r.noticePause(now)
	r.startOverIfAwayTooLong(now)
	return now
}

func (r *Replica) unlock() { r.mu.Unlock() }
