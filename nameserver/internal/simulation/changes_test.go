package simulation

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// What brokers do.

func (s *story) member(name string, id int64) *process {
	if i := slices.IndexFunc(s.brokers, func(p *process) bool { return p.lives() && p.name == name && p.id == id }); i >= 0 {
		return s.brokers[i]
	}
	return nil
}

// launch starts a broker at a new address.
func (s *story) launch(name string, id int64, topics map[string]bool, stateVersion int64) {
	s.launchAt(fmt.Sprint("host-", s.serial()), name, id, topics, stateVersion)
}

func (s *story) launchAt(addr, name string, id int64, topics map[string]bool, stateVersion int64) {
	p := &process{topics: topics, inRole: s.now, nextPeriod: s.now.Add(time.Second + s.upTo(period-time.Second))}
	p.broker = broker{name: name, addr: addr, id: id, lease: 120 * time.Second, version: protocol.DataVersion{StateVersion: stateVersion}}
	if name == "acting" {
		p.acting, p.lease = true, 10*time.Second
	}
	s.note("launch", name, fmt.Sprint(id), addr)
	s.brokers = append(s.brokers, p)
	s.revise(p)
	s.registerAll(p)
}

func (s *story) revise(p *process) {
	p.version.Counter++
	p.version.Timestamp = s.now.UnixMilli()
	s.judge.voidPermission(p.name)
}

type death string

const (
	killed  death = "broker is killed"
	stopped death = "broker unregisters"
	hung    death = "broker hangs"
)

func (s *story) end(p *process, how death) {
	s.note(string(how), p.name, p.addr)
	if how == stopped {
		s.send(p, unregistration, nil)
	}
	for _, c := range s.conns {
		if c.from == p && !c.closed && how != hung {
			s.close(c)
		}
	}
	p.ended, p.death = s.now, how
	s.judge.noteDeath(p)
}

// replace ends a broker, and starts another in its place: at a new address, or at the same.
func (s *story) replace(p *process, how death, after time.Duration, moves bool) {
	s.end(p, how)
	s.after(after, func() {
		switch {
		case s.member(p.name, p.id) != nil:
		case moves || how == hung:
			s.launch(p.name, p.id, p.topics, s.stateVersion(p.name))
		default:
			s.launchAt(p.addr, p.name, p.id, p.topics, s.stateVersion(p.name))
		}
	})
}

func (s *story) stateVersion(name string) (highest int64) {
	for _, p := range s.brokers {
		if p.name == name {
			highest = max(highest, p.version.StateVersion)
		}
	}
	return highest
}

// swapRoles elects the slave.
func (s *story) swapRoles(master, slave *process) {
	s.note("roles swap", slave.name, slave.addr)
	elected := s.stateVersion(slave.name) + 1
	master.id, slave.id = slave.id, master.id
	for _, p := range []*process{slave, master} {
		p.version.StateVersion, p.inRole = elected, s.now
		s.revise(p)
		s.registerAll(p)
	}
}

func (s *story) createTopic(master *process) {
	topic := fmt.Sprint(master.name, "-", s.serial())
	s.note("create", topic)
	master.topics[topic] = true
	s.revise(master)
	s.send(master, registration, []string{topic})
}

// What admins do.

// deleteTopic deletes at the broker, and then at some replicas, or at none.
func (s *story) deleteTopic(master *process, at ...*node) {
	topics := slices.DeleteFunc(slices.Sorted(maps.Keys(master.topics)), func(topic string) bool { return topic == "shared" || topic == master.name })
	if len(topics) == 0 {
		return
	}
	topic := topics[s.random.IntN(len(topics))]
	delete(master.topics, topic)
	s.revise(master)
	takers := s.administer("delete", topic, at, func(r *replica) { r.DeleteTopic(topic, "") })
	s.judge.noteDeletion(master.name, topic, takers)
}

func (s *story) setWritable(name string, writable bool, at ...*node) {
	what, edit := "wipe", (*replica).WipeWritePerm
	if writable {
		what, edit = "restore", (*replica).AddWritePerm
	}
	s.judge.notePermission(name, writable, s.administer(what, name, at, func(r *replica) { edit(r, name) }))
}

// administer returns the replicas that took an edit of a topic which they routed.
func (s *story) administer(what, topic string, at []*node, edit func(*replica)) (takers []*node) {
	subjects := []string{topic}
	for _, n := range at {
		if n.answers() && n.replica.has(topic) {
			edit(n.replica)
			takers, subjects = append(takers, n), append(subjects, n.name)
		}
	}
	s.note(what, subjects...)
	return takers
}
