package simulation

import "time"

func (s *story) restart(n *node, downFor time.Duration) {
	if n.replica != nil {
		s.kill(n)
		s.after(downFor, func() { s.start(n) })
	}
}

// blackOut kills every replica. Meanwhile happens when none is left to see it.
func (s *story) blackOut(meanwhile func()) {
	s.wait(step)
	s.note("blackout")
	s.judge.noteBlackout()
	for _, n := range s.nodes {
		s.restart(n, step+s.upTo(2*time.Second))
	}
	meanwhile()
}

func (s *story) pause(n *node, d time.Duration) {
	if paused := n.replica; n.serves() {
		s.note("pause", n.name, d.String())
		n.paused, n.pausedAt = true, s.now
		s.after(d, func() {
			if n.replica == paused {
				s.resume(n)
			}
		})
	}
}

// resume lets a client in before anything that has waited is read. The timers may fire first.
func (s *story) resume(n *node) {
	n.paused, n.resumed = false, s.now
	if s.oneIn(2) {
		s.tick(n)
	}
	s.judge.watch()
}

func (s *story) cutFromBrokers(n *node, d time.Duration) {
	if !n.deaf {
		s.note("cut from brokers", n.name, d.String())
		n.deaf = true
		s.after(d, func() { n.deaf = false })
	}
}

func (s *story) cutOneWay(n, peer *node, d time.Duration) {
	if n != peer && !n.cutFrom[peer] {
		s.note("cut from a peer", n.name, peer.name, d.String())
		n.cutFrom[peer] = true
		s.after(d, func() { delete(n.cutFrom, peer) })
	}
}

func (s *story) cutFromPeers(n *node, d time.Duration) {
	for _, peer := range s.nodes {
		s.cutOneWay(n, peer, d)
		s.cutOneWay(peer, n, d)
	}
}

func (s *story) isolate(n *node, d time.Duration) {
	s.cutFromBrokers(n, d)
	s.cutFromPeers(n, d)
}
