package simulation

import "time"

// tell makes up some minutes of faults and changes, which overlap.
func (s *story) tell() {
	for range 16 {
		s.act()
		s.wait([]time.Duration{0, step, time.Second + s.upTo(5*time.Second), s.upTo(40 * time.Second)}[s.random.IntN(4)])
	}
	s.finish()
}

func (s *story) someNode() *node { return s.nodes[s.random.IntN(len(s.nodes))] }

// someTime is a moment, seconds, or more than a lease.
func (s *story) someTime() time.Duration {
	limit := []time.Duration{3 * time.Second, 15 * time.Second, 15 * time.Second, time.Minute, 4 * time.Minute}[s.random.IntN(5)]
	return step + s.upTo(limit).Truncate(step)
}

func (s *story) act() {
	n, name := s.someNode(), groupNames[s.random.IntN(len(groupNames))]
	actions := []func(){
		func() { s.restart(n, 0) },
		func() { s.restart(n, s.someTime()) },
		func() { s.pause(n, s.someTime()) },
		func() { s.isolate(n, s.someTime()) },
		func() { s.cutFromBrokers(n, s.someTime()) },
		func() { s.cutFromPeers(n, s.someTime()) },
		func() { s.cutOneWay(n, s.someNode(), s.someTime()) },
		func() { s.resetSomeConn(n) },
	}
	if master := s.member(name, 0); master != nil {
		actions = append(actions, s.actionsOn(master)...)
	}
	if s.asks && s.oneIn(5) {
		s.blackOut(s.someBrokerChange(name))
		return
	}
	actions[s.random.IntN(len(actions))]()
}

func (s *story) someBrokerChange(name string) func() {
	return func() {
		switch master, slave, dice := s.member(name, 0), s.member(name, 1), s.random.IntN(4); {
		case master == nil, dice == 0:
		case slave != nil && dice == 1:
			s.swapRoles(master, slave)
		case dice == 2:
			s.createTopic(master)
		default:
			s.replace(master, []death{killed, killed, hung}[s.random.IntN(3)], time.Second+s.someTime(), s.oneIn(2))
		}
	}
}

func (s *story) actionsOn(master *process) []func() {
	how := []death{killed, killed, stopped, hung}[s.random.IntN(4)]
	at := [][]*node{s.nodes, {s.someNode()}}[s.random.IntN(2)]
	actions := []func(){
		func() { s.replace(master, how, time.Second+s.someTime(), s.oneIn(2)) },
		func() {
			s.inTurn(0, func() { s.registerAll(master) }, func() { s.replace(master, how, time.Second, true) })
		},
		func() {
			s.inTurn(step, func() { s.restart(s.someNode(), 0) }, func() { s.replace(master, how, time.Minute, true) })
		},
		func() {
			s.inTurn(3*time.Second, func() { s.setWritable(master.name, false, at...) }, func() { s.replace(master, how, time.Minute, true) })
		},
		func() { s.createTopic(master) },
		func() { s.deleteTopic(master, at[:s.random.IntN(len(at)+1)]...) },
		func() { s.setWritable(master.name, false, at...) },
		func() { s.setWritable(master.name, s.oneIn(2), at...) },
	}
	if slave := s.member(master.name, 1); slave != nil {
		actions = append(actions, func() { s.swapRoles(master, slave) }, func() { s.replace(slave, how, time.Second+s.someTime(), s.oneIn(2)) })
	}
	return actions
}

// inTurn makes likely a pair of events that chance would seldom put so close.
func (s *story) inTurn(gap time.Duration, first, second func()) {
	first()
	s.wait(gap)
	second()
}

func (s *story) resetSomeConn(n *node) {
	for _, i := range s.random.Perm(len(s.conns)) {
		if c := s.conns[i]; c.to == n && n.serves() && !n.deaf && c.from.lives() {
			s.note("reset", c.from.addr, n.name)
			s.reset(c)
			return
		}
	}
}
