package simulation

import (
	"maps"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// broker is what a broker says of itself.
type broker struct {
	name, addr string
	id         int64
	acting     bool
	lease      time.Duration
	version    protocol.DataVersion
}

// process is one run of a broker.
type process struct {
	broker
	topics                    map[string]bool // shared within its group
	nextPeriod, nextHeartbeat time.Time
	// inRole is when it took its id, and ended when it stopped sending.
	inRole, ended time.Time
	death         death
}

func (p *process) lives() bool { return p.ended.IsZero() }

// lastAt returns the latest process to have had an address.
func (w *world) lastAt(addr string) (last *process) {
	for _, p := range w.brokers {
		if p.addr == addr {
			last = p
		}
	}
	return last
}

type kind int

const (
	registration kind = iota
	heartbeat
	unregistration
	closing
)

type message struct {
	kind   kind
	broker broker
	topics []string
	sent   time.Time
}

// conn is a TCP connection: what cannot be delivered waits, in order.
type conn struct {
	id       int
	from     *process
	to       *node
	accepted time.Time
	queue    []*message
	// stalledUntil is when TCP next tries again.
	stalledUntil time.Time
	closed       bool // by the broker
}

func (w *world) runBroker(p *process) {
	if !p.lives() {
		return
	}
	if p.acting && !w.now.Before(p.nextHeartbeat) {
		p.nextHeartbeat = w.now.Add(time.Second)
		w.send(p, heartbeat, nil)
	}
	if !w.now.Before(p.nextPeriod) {
		p.nextPeriod = p.nextPeriod.Add(period)
		w.registerAll(p)
	}
}

func (w *world) registerAll(p *process) { w.send(p, registration, slices.Sorted(maps.Keys(p.topics))) }

// send writes to every replica at once.
func (w *world) send(p *process, kind kind, topics []string) {
	w.hadBrokers = true
	for _, n := range w.nodes {
		c := w.connOf(p, n)
		if c == nil && n.replica != nil && !n.joined.IsZero() && !n.deaf {
			c = &conn{id: w.serial(), from: p, to: n}
			w.conns = append(w.conns, c)
		}
		if c == nil {
			continue
		}
		c.queue = append(c.queue, &message{kind, p.broker, topics, w.now})
		if waits := len(c.queue) > 1 && w.now.Sub(c.queue[0].sent) > 3*time.Second; waits && kind == registration && w.oneIn(2) {
			w.counts["broker gives up on a connection"]++
			w.close(c)
		}
	}
}

func (w *world) connOf(p *process, n *node) *conn {
	if i := slices.IndexFunc(w.conns, func(c *conn) bool { return c.from == p && c.to == n && !c.closed }); i >= 0 {
		return w.conns[i]
	}
	return nil
}

func (w *world) close(c *conn) {
	c.queue, c.closed = append(c.queue, &message{kind: closing, sent: w.now}), true
}

// reset ends a connection at both ends, and loses what was on its way.
func (w *world) reset(c *conn) {
	c.queue, c.stalledUntil = nil, time.Time{}
	w.close(c)
	w.read(c)
}

func (w *world) deliver(n *node) {
	for _, c := range slices.Clone(w.conns) {
		if c.to == n && c.accepted.IsZero() {
			c.accepted = w.clock()
		}
		switch {
		case c.to != n || len(c.queue) == 0:
		case n.deaf:
			c.stalledUntil = w.now.Add(w.upTo(min(step+w.now.Sub(c.queue[0].sent), 8*time.Second)))
		case !w.now.Before(c.stalledUntil):
			w.read(c)
		}
	}
}

func (w *world) read(c *conn) {
	for _, m := range c.queue {
		if w.now.Sub(m.sent) > time.Second {
			w.counts["late message"]++
		}
		c.to.replica.read(c, m, w.clock())
		w.onRead(c, m)
	}
	if c.queue = nil; c.closed {
		w.conns = slices.DeleteFunc(w.conns, func(other *conn) bool { return other == c })
	}
}
