package peer

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// story is a random run of events in a world, and the record of what must then be true.
type story struct {
	*world
	// stormy stories have network faults. In calm ones, every answer must be exactly right.
	stormy bool
	// lingering are dead brokers whose end no replica could see. They may stay for their lease.
	lingering map[string]bool
	dead      map[string]*process // the last of each group, whose disk its successor gets
	// wiped holds each group's read-only topics.
	wiped map[string]map[string]bool
	// unsure names the groups of which some replica has missed news, so that it may hold too much.
	unsure     map[string]bool
	quietUntil time.Time
}

var groupNames = []string{"plain", "paired"}

func newStory(seed uint64) *story {
	s := &story{
		world: newWorld(seed, 2+int(seed/2%2), int(seed/4%2)), stormy: seed%2 == 1,
		lingering: map[string]bool{}, dead: map[string]*process{}, wiped: map[string]map[string]bool{}, unsure: map[string]bool{},
	}
	s.registered = s.noteRegistration
	for _, n := range s.nodes {
		s.start(n)
	}
	s.launch("plain", 0, nil)
	s.launch("paired", 1, s.launch("paired", 0, nil))
	return s
}

// launch starts a broker at a new address, with the topics of another if one is given.
func (s *story) launch(name string, id int64, like *process) *process {
	p := &process{
		Broker: route.Broker{Cluster: "c", Name: name, ID: id, Addr: fmt.Sprint("host-", s.serial()), Lease: longLease},
		topics: map[string]bool{"shared": true, name: true}, conns: map[*Replica]route.ConnID{}, cutFrom: map[*node]bool{},
		nextPeriod: s.now.Add(time.Duration(1+s.random.IntN(30)) * time.Second),
	}
	p.Version.Timestamp = int64(s.serial())
	if name == "paired" {
		p.ActingMaster, p.Lease = true, actingLease
	}
	if like != nil {
		p.topics, p.Version.StateVersion = like.topics, like.Version.StateVersion
	}
	s.note("launch", name, fmt.Sprint(id), p.Addr)
	s.brokers = append(s.brokers, p)
	s.registerAll(p)
	return p
}

func (s *story) noteRegistration(p *process, topics []string) {
	if p.Version != p.sent && p.ID == protocol.MasterID {
		for _, topic := range topics {
			delete(s.wiped[p.Name], topic)
		}
	}
	p.sent = p.Version
}

func pick[Item *node | *process | string | func()](s *story, items []Item) Item {
	return items[s.random.IntN(len(items))]
}

func (s *story) master(name string) *process {
	if i := slices.IndexFunc(s.brokers, func(p *process) bool { return p.Name == name && p.ID == protocol.MasterID }); i >= 0 {
		return s.brokers[i]
	}
	return nil
}

// act does one random thing.
func (s *story) act() {
	name := pick(s, groupNames)
	actions := []func(){s.restartReplica, s.restartReplica, s.restartReplica, s.stopOrStartReplica, s.rarely(s.killAllReplicas)}
	if master := s.master(name); master == nil {
		actions = append(actions, func() { s.relaunch(name) }, func() { s.relaunch(name) })
	} else {
		actions = append(actions, func() { s.createTopic(master) }, func() { s.deleteTopic(master) },
			func() { s.wipe(master) }, s.rarely(func() { s.killBroker(master) }), s.rarely(func() { s.depose(master) }))
	}
	if s.stormy {
		actions = append(actions, s.cutBroker, s.cutBroker, s.cutPeers, s.heal)
	}
	pick(s, actions)()
}

func (s *story) rarely(action func()) func() {
	return func() {
		if s.random.IntN(3) == 0 {
			action()
		}
	}
}

func (s *story) restartReplica() {
	n := pick(s, s.nodes)
	s.stop(n)
	if s.random.IntN(2) == 0 {
		s.exchange(true)
	}
	s.start(n)
}

func (s *story) stopOrStartReplica() {
	if n := pick(s, s.nodes); n.replica == nil {
		s.start(n)
	} else {
		s.stop(n)
	}
}

func (s *story) stop(n *node) {
	s.kill(n)
	if !slices.ContainsFunc(s.running(), func(n *node) bool { return !n.replica.Table.IsCold() }) {
		clear(s.wiped) // edits live in memory only
	}
}

func (s *story) killAllReplicas() {
	for _, n := range s.nodes {
		s.stop(n)
	}
	for _, n := range s.nodes {
		s.start(n)
	}
}

func (s *story) createTopic(p *process) {
	topic := fmt.Sprint("topic-", s.serial())
	s.note("create", topic, p.Name)
	p.topics[topic] = true
	p.Version.Counter++
	s.register(p, []string{topic})
}

func (s *story) deleteTopic(p *process) {
	topic := pick(s, slices.Sorted(maps.Keys(p.topics)))
	if topic == "shared" || topic == p.Name {
		return
	}
	s.note("delete", topic)
	delete(p.topics, topic)
	p.Version.Counter++
	s.administer(func(table *route.Table) { table.DeleteTopic(topic, "") })
}

func (s *story) wipe(p *process) {
	if slices.ContainsFunc(s.running(), func(n *node) bool { return n.replica.Table.IsCold() }) || len(s.running()) == 0 {
		return
	}
	s.note("wipe", p.Name)
	s.wiped[p.Name] = maps.Clone(p.topics)
	s.administer(func(table *route.Table) { table.WipeWritePerm(p.Name) })
}

// administer goes to each replica in turn, as mqadmin does.
func (s *story) administer(edit func(*route.Table)) {
	for _, n := range s.running() {
		edit(n.replica.Table)
		s.exchange(true)
	}
}

func (s *story) retire(p *process) {
	s.brokers = slices.DeleteFunc(s.brokers, func(other *process) bool { return other == p })
	delete(s.wiped, p.Name)
}

func (s *story) isHeld(p *process) bool {
	return slices.ContainsFunc(s.running(), func(n *node) bool { return p.conns[n.replica] != 0 && !p.cutFrom[n] && n.holds(p) })
}

func (n *node) holds(p *process) bool {
	return n.replica.Table.HoldsBroker(p.conns[n.replica], p.Name, p.Addr)
}

func (s *story) killBroker(p *process) {
	silently := s.random.IntN(3) == 0
	s.note("kill broker", p.Name, p.Addr, fmt.Sprint("silently=", silently))
	s.retire(p)
	s.dead[p.Name] = p
	s.lingering[p.Addr] = silently || !s.isHeld(p)
	if !silently {
		s.each(p, func(n *node) { s.closeConn(p, n) })
	}
}

func (s *story) relaunch(name string) {
	like := s.dead[name]
	if members := s.membersOf(name); len(members) > 0 {
		like = members[0]
	}
	s.launch(name, 0, like)
}

// depose replaces a master whose connections stay open: by its slave, or by itself at a new address.
func (s *story) depose(p *process) {
	s.note("depose", p.Name, p.Addr)
	s.retire(p)
	members := s.membersOf(p.Name)
	if len(members) == 0 {
		s.launch(p.Name, 0, p)
		return
	}
	heir := members[0]
	heir.ID, heir.Version.StateVersion = 0, p.Version.StateVersion+1
	s.registerAll(heir)
	s.launch(p.Name, 1, heir)
}

func (s *story) cutBroker() {
	p, n := pick(s, s.brokers), pick(s, s.nodes)
	reset := s.random.IntN(2) == 0 && n.replica != nil
	s.note("cut", p.Addr, n.name, fmt.Sprint("reset=", reset))
	p.cutFrom[n] = true
	if !reset {
		return
	}
	s.closeConn(p, n)
	// A reset looks like the broker's death, unless a peer goes on saying that it holds it.
	if !s.isHeld(p) || len(s.peerCuts) > 0 {
		s.excuseAll(p.Name)
	}
	s.quietUntil = s.now.Add(2 * pollTime)
}

func (s *story) cutPeers() {
	a, b := pick(s, s.nodes), pick(s, s.nodes)
	s.note("cut", a.name, b.name)
	s.peerCuts[[2]*node{a, b}] = true
}

func (s *story) heal() {
	s.note("heal")
	clear(s.peerCuts)
	for _, p := range s.brokers {
		clear(p.cutFrom)
	}
}
