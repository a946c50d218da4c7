package simulation

import (
	"maps"
	"slices"
	"time"
)

type brokerFacts struct {
	// heard has, for each open connection, the last full registration that was read from it.
	heard map[*conn]hearing
	// shaken is when a live broker last lost a connection, which no replica can tell from its death.
	shaken map[*process]time.Time
	// shakenTwice is when it lost a second within a period. Two witnesses overrule a replica that was away.
	shakenTwice map[*process]time.Time
	// familiar has the brokers that every replica has routed at once.
	familiar map[*process]time.Time
	// witnesses has the replicas that a dead broker's connections closed at, in plain sight.
	witnesses map[*process][]*node
	// lastOpen is when a broker last had a connection. A replica that has one cannot tell a dead broker from one that only it hears.
	lastOpen map[*process]time.Time
	// lateRead is when a dead broker's last message was read.
	lateRead map[*process]time.Time
}

type hearing struct {
	since time.Time // when the broker was first heard in its role
	last  *message
}

func newBrokerFacts() brokerFacts {
	return brokerFacts{
		heard: map[*conn]hearing{}, shaken: map[*process]time.Time{}, familiar: map[*process]time.Time{},
		shakenTwice: map[*process]time.Time{}, witnesses: map[*process][]*node{}, lastOpen: map[*process]time.Time{}, lateRead: map[*process]time.Time{},
	}
}

func (j *judge) noteRead(c *conn, m *message) {
	switch h := j.heard[c]; {
	case m.kind == closing && c.from.lives():
		if j.since(j.shaken[c.from]) <= period {
			j.shakenTwice[c.from] = j.now
		}
		j.shaken[c.from] = j.now
		delete(j.familiar, c.from)
	case m.kind == closing && h.last != nil && j.since(m.sent) < time.Second && !m.sent.After(c.from.ended) && j.since(c.to.hearingSince) > period:
		j.witnesses[c.from] = append(j.witnesses[c.from], c.to)
	case m.kind == registration && len(m.topics) > 1 && (h.last == nil || h.last.broker.id != m.broker.id || j.since(m.sent) > time.Second):
		j.heard[c] = hearing{j.now, m}
	case m.kind == registration && len(m.topics) > 1:
		j.heard[c] = hearing{h.since, m}
	}
	if !c.from.lives() && m.kind != closing && j.since(m.sent) > time.Second {
		j.lateRead[c.from] = j.now
	}
}

func (j *judge) noteDeath(p *process) {
	if !slices.ContainsFunc(j.brokers, func(other *process) bool { return other.lives() && other.name == p.name }) {
		j.voidPermission(p.name)
	}
}

// knowsOfDeath reports whether two replicas saw a broker go, and have been in touch with each other and with n ever since.
func (j *judge) knowsOfDeath(n *node, p *process) bool {
	inTouch := func(a, b *node) bool { return a == b || j.polls(a, b, j.since(p.ended)) }
	return slices.ContainsFunc(j.witnesses[p], func(a *node) bool {
		return inTouch(n, a) && slices.ContainsFunc(j.witnesses[p], func(b *node) bool { return a != b && inTouch(a, b) })
	})
}

// holds returns the last registration of a broker that a replica has heard for a while, on a sound connection.
func (j *judge) holds(n *node, p *process, d time.Duration) *message {
	c := j.connOf(p, n)
	if h := j.heard[c]; h.last != nil && p.lives() && !h.last.sent.Before(p.inRole) && h.last.sent.After(n.hearingSince) &&
		min(j.since(h.since), j.since(n.hearingSince)) >= d && len(c.queue) == 0 {
		return h.last
	}
	return nil
}

func (j *judge) hearsAny(n *node) bool {
	return slices.ContainsFunc(j.brokers, func(p *process) bool { return j.holds(n, p, step) != nil })
}

func (j *judge) hearsAll(n *node) bool {
	return j.hearsAny(n) && !slices.ContainsFunc(j.brokers, func(p *process) bool {
		return p.lives() && j.holds(n, p, catchUpTime) == nil || !p.lives() && !j.isLiveAddress(p.addr) && has(j.views[n].members, p.addr)
	})
}

func has(members map[string]int64, addr string) bool {
	_, routed := members[addr]
	return routed
}

// hears returns the last registration that a replica, or a peer in its reach, has had time to act on.
// The replica itself may have been away: it must catch up before it answers.
func (j *judge) hears(n *node, p *process) *message {
	if m := j.holds(n, p, time.Second); m != nil {
		return m
	}
	for _, peer := range j.peersOf(n) {
		if m := j.holds(peer, p, newsTime); m != nil && j.isInReach(n, peer) {
			return m
		}
	}
	return nil
}

func (j *judge) isInReach(n, peer *node) bool {
	wasPaused := j.since(n.resumed) < newsTime && n.resumed.Sub(n.pausedAt) > newsTime
	return j.polls(n, peer, newsTime) || wasPaused && j.isUncutSince(n.pausedAt) && j.hearsAll(peer) && peer.answers()
}

// isUncutSince reports that no link has been cut since a moment.
func (j *judge) isUncutSince(moment time.Time) bool { return j.lastCut.Before(moment) }

func (j *judge) isLiveAddress(addr string) bool {
	return slices.ContainsFunc(j.brokers, func(p *process) bool { return p.addr == addr && p.lives() })
}

func (j *judge) judgeBrokers(n *node, v *view) {
	isolated := n.deaf && !slices.ContainsFunc(j.peersOf(n), func(peer *node) bool { return !n.cutFrom[peer] })
	if !isolated {
		v.isolatedWith = nil
	} else if j.counts["answer while isolated"]++; v.isolatedWith == nil {
		v.isolatedWith, v.isolatedAt = maps.Clone(v.members), j.now
	}
	for i, p := range j.brokers {
		switch {
		case p.lives():
			j.judgeLive(n, v, p)
		case !slices.ContainsFunc(j.brokers[i+1:], func(next *process) bool { return next.addr == p.addr }):
			j.judgeDead(n, v, p)
		}
	}
}

func (j *judge) judgeLive(n *node, v *view, p *process) {
	routedBy := func(members map[string]int64) bool { return has(members, p.addr) && members[p.addr] == p.id }
	if j.familiar[p].Before(p.inRole) && !slices.ContainsFunc(j.nodes, func(n *node) bool { return !n.answers() || !routedBy(j.views[n].members) }) {
		j.familiar[p] = j.now
	}
	last, circumstance := j.hears(n, p), ""
	switch {
	case j.since(n.resumed) < time.Second:
		circumstance = ", after a pause"
	case slices.ContainsFunc(j.brokers, func(old *process) bool { return old.name == p.name && j.since(j.lateRead[old]) < period }):
		circumstance = ", after a late message"
	}
	if routedBy(v.members) {
		j.judgeTopics(n, p, last)
		return
	}
	if !j.shaken[p].IsZero() {
		j.voidPermission(p.name) // it will be heard anew, which ends a wipe in Java too
	}
	switch {
	case j.since(j.shakenTwice[p]) <= grace && !j.isUncutSince(j.shakenTwice[p]):
		j.counts["excused: a broker that lost two connections during a cut"]++
	case last != nil:
		j.blame(n, "omits a broker that it or a peer hears"+circumstance, p.addr)
	case j.since(j.shaken[p]) <= grace:
		j.counts["excused: a broker that lost a connection"]++
	case routedBy(v.isolatedWith) && p.inRole.Before(v.isolatedAt):
		j.blame(n, "drops a broker while it is isolated", p.addr)
	case j.since(j.lastBlindWait) <= 2*grace:
		j.counts["excused: a broker missed in a cut while no replica had the routes"]++
	case !j.familiar[p].Before(p.inRole) && j.since(n.hearingSince) > grace:
		j.blame(n, "omits a broker that could always reach it"+circumstance, p.addr)
	default:
		j.counts["excused: a broker that nobody in reach hears"]++
	}
}

func (j *judge) judgeTopics(n *node, p *process, last *message) {
	if last == nil || p.id != 0 {
		return
	}
	for _, topic := range last.topics {
		if p.topics[topic] && j.since(last.sent) >= newsTime && !n.replica.has(topic) {
			j.blame(n, "omits a topic", topic)
		}
	}
}

func (j *judge) judgeDead(n *node, v *view, p *process) {
	if !has(v.members, p.addr) {
		v.dropped[p] = j.since(p.ended) > 0 && !j.familiar[p].IsZero()
		return
	}
	inTouch := !slices.ContainsFunc(j.peersOf(n), func(peer *node) bool { return !j.polls(n, peer, newsTime) })
	switch {
	case v.dropped[p] && j.knowsOfDeath(n, p):
		j.blame(n, "revives a dead broker", p.addr)
	case v.dropped[p]:
		j.counts["excused: a dead broker's return, on the word of a replica that was away"]++
		v.dropped[p] = false
	case inTouch && len(j.witnesses[p]) > 1 && j.lastKill.Before(p.ended) && j.since(j.lastOpen[p]) > newsTime:
		j.blame(n, "keeps a dead broker", p.addr)
	default:
		j.counts["excused: a dead broker on its lease"]++
	}
}
