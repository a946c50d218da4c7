package peer

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	period      = 30 * time.Second
	grace       = period + 5*time.Second
	longLease   = 120 * time.Second
	actingLease = 10 * time.Second
)

// world runs real tables and replicas on a fake clock, with a network that is only function calls.
type world struct {
	random     *rand.Rand
	now        time.Time
	nodes      []*node
	brokers    []*process // the live ones
	lastSerial int
	hadBrokers bool
	peerCuts   map[[2]*node]bool
	relayedBy  map[string]time.Time // by when a cut-off replica has a group's latest news
	diary      []string
	// registered hears of each registration that a broker sends.
	registered func(*process, []string)
}

// node is a replica's place in the world. It outlives the replica's restarts.
type node struct {
	name string
	// listed is unset for a replica that was added after the brokers read their address list.
	listed  bool
	replica *Replica // nil while down
	links   map[*node]*link
	// excused names the groups of which the network has kept news from this replica.
	excused map[string]bool
}

// link is a follower's view of one peer.
type link struct {
	seen     string
	polledAt time.Time
	warm     bool      // in its last report
	inFlight *Bulletin // an answer that is delayed
}

// process is one run of a broker.
type process struct {
	route.Broker
	topics     map[string]bool
	conns      map[*Replica]route.ConnID
	cutFrom    map[*node]bool
	nextPeriod time.Time
	sent       protocol.DataVersion // in its last registration
}

func newWorld(seed uint64, listed, unlisted int) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0), peerCuts: map[[2]*node]bool{}}
	w.relayedBy = map[string]time.Time{}
	for i := range listed + unlisted {
		w.nodes = append(w.nodes, &node{name: fmt.Sprint("replica-", i), listed: i < listed, excused: map[string]bool{}})
	}
	return w
}

func (w *world) note(what string, subjects ...string) {
	w.diary = append(w.diary, fmt.Sprint(w.now.Sub(time.Unix(1e9, 0)), " ", what, " ", subjects))
}

func (w *world) serial() int {
	w.lastSerial++
	return w.lastSerial
}

// clock creeps, since no two events in a real process happen at one instant.
func (w *world) clock() time.Time {
	w.now = w.now.Add(time.Microsecond)
	return w.now
}

func (w *world) running() []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return n.replica == nil })
}

func (w *world) linked(a, b *node) bool {
	return a != b && a.replica != nil && b.replica != nil && !w.peerCuts[[2]*node{a, b}] && !w.peerCuts[[2]*node{b, a}]
}

func (w *world) newReplica() *Replica {
	events := &nodeEvents{world: w}
	table := route.New(route.Options{Now: w.clock, Listener: events, Grace: grace, MaxBrokers: 100, MaxTopics: 1000, HasPeers: true})
	events.replica = NewReplica(ReplicaOptions{Table: table, Now: w.clock, HadBrokers: func() bool { return w.hadBrokers }})
	return events.replica
}

func (w *world) start(n *node) {
	w.note("start", n.name)
	n.replica, n.links, n.excused = w.newReplica(), map[*node]*link{}, map[string]bool{}
	reports := map[string]*Bulletin{}
	for _, peer := range w.nodes {
		n.links[peer] = &link{}
		if w.linked(n, peer) {
			reports[peer.name] = peer.replica.Bulletin()
			maps.Copy(n.excused, peer.excused)
		}
	}
	n.replica.Join(context.Background(), reports, w.fetch)
}

func (w *world) kill(n *node) {
	w.note("kill", n.name)
	n.replica = nil
	for name, by := range w.relayedBy {
		if w.now.Before(by) { // the news may have died with it
			w.excuseAll(name)
		}
	}
}

func (w *world) excuseAll(name string) {
	for _, n := range w.nodes {
		n.excused[name] = true
	}
}

func (w *world) fetch(_ context.Context, peer, group string) (*route.LentTopics, error) {
	replica := w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.name == peer })].replica
	if replica == nil {
		return nil, errors.New("connection refused")
	}
	if topics, found := replica.Table.LendTopics(group); found {
		return &topics, nil
	}
	return nil, nil
}

// exchange has each follower take one step, and reports whether any had something to do.
// An answer may be left in flight, to arrive after whatever happens next.
func (w *world) exchange(mayDelay bool) (busy bool) {
	for _, i := range w.random.Perm(len(w.nodes) * len(w.nodes)) {
		n, peer := w.nodes[i/len(w.nodes)], w.nodes[i%len(w.nodes)]
		if n != peer && n.replica != nil {
			busy = w.follow(n, peer, mayDelay) || busy
		}
	}
	return busy
}

func (w *world) follow(n, peer *node, mayDelay bool) bool {
	l := n.links[peer]
	if !w.linked(n, peer) {
		*l = link{}
		n.replica.Table.LoseLender(peer.name)
		return false
	}
	report := l.inFlight
	if l.inFlight = nil; report == nil || report.Boot != peer.replica.boot {
		revision, _ := peer.replica.Table.Revision()
		if l.seen == seenToken(peer.replica.boot, revision) && w.now.Sub(l.polledAt) < pollTime {
			return false
		}
		report = peer.replica.Bulletin()
		if mayDelay && w.random.IntN(3) == 0 {
			l.inFlight = report
			return true
		}
	}
	if n.replica.Table.IsCold() {
		maps.Copy(n.excused, peer.excused)
	}
	l.seen, l.polledAt, l.warm = "", w.now, report.State == Warm
	if caughtUp, _ := n.replica.Follow(context.Background(), peer.name, report, w.fetch); caughtUp {
		l.seen = seenToken(report.Boot, report.Revision)
	}
	return true
}

// settle lets the replicas talk until they have nothing more to say.
func (w *world) settle() error {
	for range 20 {
		w.now = w.now.Add(time.Duration(w.random.IntN(20)) * time.Millisecond)
		if !w.exchange(false) {
			return nil
		}
	}
	return errors.New("the replicas never stop talking")
}

// each visits the replicas that a broker reaches, in some order, while they talk among themselves.
func (w *world) each(p *process, visit func(*node)) (reached []*node) {
	for _, i := range w.random.Perm(len(w.nodes)) {
		if n := w.nodes[i]; n.replica != nil && n.listed && !p.cutFrom[n] {
			visit(n)
			reached = append(reached, n)
			if w.random.IntN(4) == 0 {
				w.exchange(true)
			}
		}
	}
	return reached
}

// register sends some of a broker's topics to every replica that it reaches.
func (w *world) register(p *process, topics []string) {
	w.hadBrokers = true
	w.registered(p, topics)
	hash := fnv.New64()
	report := route.TopicTable{}
	for _, name := range topics {
		hash.Write([]byte(name + " "))
		report.Topics = append(report.Topics, route.Topic{Name: []byte(name), Queues: route.Queues{Read: 4, Write: 4, Perm: 6}})
	}
	report.Fingerprint = route.Fingerprint{Size: 1, Hash: hash.Sum64(), Count: len(topics)}

	reached := w.each(p, func(n *node) {
		if p.conns[n.replica] == 0 {
			p.conns[n.replica] = route.ConnID(w.serial())
		}
		// A replica that does not know the broker refuses a single topic, and waits for them all.
		_, _ = n.replica.Table.Register(&route.Registration{
			Broker: p.Broker, TopicTable: report, Conn: p.conns[n.replica], Received: w.clock(), MayLead: true,
		})
	})
	w.excuseUnreached(p, reached)
	if len(p.cutFrom) > 0 {
		// A replica that thinks it has the broker's connection first waits for its own copy.
		w.relayedBy[p.Name] = w.now.Add(time.Second + pollTime + 100*time.Millisecond)
	}
}

// excuseUnreached lets off the replicas that neither heard a broker nor could learn of it from one that did.
func (w *world) excuseUnreached(p *process, reached []*node) {
	for _, n := range w.running() {
		if !slices.ContainsFunc(reached, func(direct *node) bool { return direct == n || w.linked(n, direct) }) {
			n.excused[p.Name] = true
		}
	}
}

func (w *world) registerAll(p *process) { w.register(p, slices.Sorted(maps.Keys(p.topics))) }

func (w *world) membersOf(name string) []*process {
	return slices.DeleteFunc(slices.Clone(w.brokers), func(p *process) bool { return p.Name != name })
}

func (w *world) closeConn(p *process, n *node) {
	if conn := p.conns[n.replica]; conn != 0 {
		n.replica.Table.Disconnect(conn)
		delete(p.conns, n.replica)
	}
}

// tick moves time on, and does what brokers and replicas do by the clock.
func (w *world) tick(d time.Duration) error {
	w.now = w.now.Add(d)
	for _, p := range w.brokers {
		if p.ActingMaster {
			w.excuseUnreached(p, w.each(p, func(n *node) { n.replica.Table.Heartbeat(p.Cluster, p.Addr) }))
		}
		if !w.now.Before(p.nextPeriod) {
			p.nextPeriod = p.nextPeriod.Add(period)
			w.note("periodic registration", p.Name, p.Addr)
			w.registerAll(p)
		}
	}
	if err := w.settle(); err != nil {
		return err
	}
	for _, n := range w.running() {
		n.replica.Table.Sweep()
		w.exchange(true)
	}
	return w.settle()
}

func (n *node) lookUp(topic string) protocol.Route {
	body, found := n.replica.Table.AppendRoute(nil, &route.Query{Topic: []byte(topic)})
	if !found {
		return protocol.Route{}
	}
	answer, err := protocol.DecodeRoute(body)
	if err != nil {
		panic(err)
	}
	return answer
}

// nodeEvents does for a simulated replica what the server does for a real one.
type nodeEvents struct {
	world   *world
	replica *Replica
}

func (*nodeEvents) Joined(route.Broker, bool)       {}
func (*nodeEvents) Left(route.Broker, route.Reason) {}
func (*nodeEvents) LeaderChanged(route.Notice)      {}
func (*nodeEvents) Stranded()                       {}

func (e *nodeEvents) Abandoned(conn route.ConnID) {
	e.replica.Table.Disconnect(conn)
	for _, p := range e.world.brokers {
		if p.conns[e.replica] == conn {
			delete(p.conns, e.replica)
		}
	}
}
