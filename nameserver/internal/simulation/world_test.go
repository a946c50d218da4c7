package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	step   = 250 * time.Millisecond
	period = 30 * time.Second
	grace  = period + 5*time.Second
	sweep  = 5 * time.Second
)

var beginning = time.Unix(1e9, 0)

// world is replicas, brokers and the network between them.
type world struct {
	random     *rand.Rand
	now        time.Time
	creep      time.Duration
	nodes      []*node
	brokers    []*process // live and dead
	conns      []*conn
	hadBrokers bool
	// asks is set if replicas keep a roster and ask brokers. The group called secretive does not answer.
	asks              bool
	secretive         string
	roster            map[string]listing
	lastSerial        int
	lastCut, lastKill time.Time
	diary             []string
	counts            map[string]int
	// onRead hears of each message that a replica reads.
	onRead func(*conn, *message)
}

// node is a replica's place in the world. It outlives the replica's restarts.
type node struct {
	name    string
	replica *replica // nil while down
	// joined is when it opened its port, or zero before that.
	started, joined time.Time
	nextSweep       time.Time
	polls           map[*node]*poll
	inquiry

	paused            bool
	pausedAt, resumed time.Time
	// deaf is set while it is cut off from brokers, and cutFrom has the peers that it cannot poll.
	deaf    bool
	cutFrom map[*node]bool
	// hearingSince and pollingSince are when each way was last hindered.
	hearingSince time.Time
	pollingSince map[*node]time.Time
}

func (n *node) runs() bool { return n.replica != nil && !n.paused }

func (n *node) serves() bool { return n.runs() && !n.joined.IsZero() }

func (n *node) answers() bool { return n.serves() && !n.replica.IsCold() }

func newWorld(seed uint64, size int) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), now: beginning, counts: map[string]int{}}
	for i := range size {
		w.nodes = append(w.nodes, &node{name: fmt.Sprint("r", i), cutFrom: map[*node]bool{}, pollingSince: map[*node]time.Time{}})
	}
	return w
}

// clock creeps, since no two events in a real process happen at one instant.
func (w *world) clock() time.Time {
	w.creep += time.Microsecond
	return w.now.Add(w.creep)
}

func (w *world) note(what string, subjects ...string) {
	w.counts[what]++
	w.diary = append(w.diary, fmt.Sprint(w.now.Sub(beginning), " ", what, " ", subjects))
}

func (w *world) serial() int {
	w.lastSerial++
	return w.lastSerial
}

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func (w *world) peersOf(n *node) []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(other *node) bool { return other == n })
}

func (w *world) start(n *node) {
	w.note("start", n.name)
	n.replica, n.polls, n.paused = newReplica(w, n.name), map[*node]*poll{}, false
	n.started, n.joined, n.nextSweep = w.now, time.Time{}, w.now.Add(w.upTo(sweep))
	if w.asks {
		w.recall(n)
	}
}

func (w *world) kill(n *node) {
	w.note("kill", n.name)
	n.replica, n.paused, w.lastKill = nil, false, w.now
	w.conns = slices.DeleteFunc(w.conns, func(c *conn) bool { return c.to == n })
}

// advance moves time on by one step, in which everything that is due happens, in some order.
func (w *world) advance() {
	w.now, w.creep = w.now.Add(step), 0
	for _, p := range w.brokers {
		w.runBroker(p)
	}
	for _, n := range w.nodes {
		if n.runs() && w.asks {
			w.askBrokers(n)
		}
	}
	for range 2 {
		for _, i := range w.random.Perm(len(w.nodes)) {
			if n := w.nodes[i]; n.runs() {
				w.deliver(n)
				w.pollPeers(n)
			} else if n.paused {
				for _, peer := range w.peersOf(n) {
					if p := n.polls[peer]; p != nil {
						w.carry(n, p) // its kernel takes the answer
					}
				}
			}
		}
	}
	for _, n := range w.nodes {
		if n.runs() {
			w.tick(n)
		}
		if n.runs() && w.asks {
			w.keepRoster(n)
		}
		if n.deaf || len(n.cutFrom) > 0 {
			w.lastCut = w.now
		}
		if n.deaf || n.paused {
			n.hearingSince = w.now
		}
		for _, peer := range w.nodes {
			if !n.serves() || !peer.serves() || n.cutFrom[peer] {
				n.pollingSince[peer] = w.now
			}
		}
	}
}

func (w *world) tick(n *node) {
	sweeps := !w.now.Before(n.nextSweep)
	if sweeps {
		n.nextSweep = w.now.Add(sweep)
	}
	for _, id := range n.replica.tick(sweeps) {
		w.counts["lease ended"]++
		if i := slices.IndexFunc(w.conns, func(c *conn) bool { return c.id == id }); i >= 0 {
			w.reset(w.conns[i])
		}
	}
}
