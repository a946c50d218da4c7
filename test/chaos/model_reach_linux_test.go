package chaos_test

import (
	"slices"
	"time"
)

// news is how long anything may take to cross a whole link, even one that has only just healed.
func (m *model) news(now time.Duration) time.Duration { return returnTime + time.Second + m.slack(now) }

func (m *model) awake(r host, during span) bool {
	return !m.down[r].touch(during) && !m.paused[r].touch(during)
}

func (m *model) linked(a, b host, during span) bool {
	return !m.severed[a][b].touch(during) && !m.severed[b][a].touch(during)
}

// open reports whether brokers had an unhindered way to a replica.
func (m *model) open(r host, during span) bool {
	return m.awake(r, during) && !m.backlog[r].touch(during) && !m.gaveUp[r].touch(during)
}

// hindrances are the times when what brokers sent to some replica may have been waiting on its way.
func (m *model) hindrances() spans {
	return slices.Concat(slices.Concat(m.backlog[:]...), slices.Concat(m.paused[:]...), slices.Concat(m.gaveUp[:]...))
}

// calm reports that nothing befell the replicas but kills and restarts.
func (m *model) calm(during span) bool {
	return !m.hindrances().touch(during) && m.linked(r0, r1, during) && m.linked(r0, r2, during) && m.linked(r1, r2, during)
}

// holds reports whether a replica had a broker's full registration, sent after a time, on a sound connection throughout.
func (m *model) holds(r host, s *seat, sentAfter time.Duration, during span) bool {
	for _, sent := range slices.Backward(s.registrations) {
		if sent.replica == r && sent.full && sent.accepted && sent.to <= during.from {
			return sent.from > sentAfter && s.to > during.to && m.open(r, span{sent.from, during.to})
		}
	}
	return false
}

// hears reports whether a replica, or a peer in its reach, has held a broker for long enough.
// The replica itself may have been away: it must catch up before it answers.
func (m *model) hears(r host, s *seat, sentAfter time.Duration, at span) bool {
	told := at.since(m.news(at.to))
	return m.holds(r, s, sentAfter, at.since(time.Second+m.slack(at.to))) ||
		slices.ContainsFunc(r.peers(), func(peer host) bool { return m.linked(r, peer, told) && m.holds(peer, s, sentAfter, told) })
}

func (m *model) hearsBrokers(r host, during span) bool {
	return slices.ContainsFunc(m.seats, func(s *seat) bool { return m.holds(r, s, -1, during) })
}

// isolated reports that nothing from a broker or a peer could reach a replica.
func (m *model) isolated(r host, during span) bool {
	return m.severed[brokers][r].cover(during) && !slices.ContainsFunc(r.peers(), func(peer host) bool {
		return !m.severed[peer][r].cover(during) && !m.paused[peer].cover(during)
	})
}

// spread works out when each replica must know of an edit: from when it took it, or has been in touch
// with one that knew, until it dies, unless the edit is stored.
func (m *model) spread(e *edit) {
	const step = 250 * time.Millisecond
	learn := func(r host, now time.Duration) {
		known := span{now, never}
		for _, down := range m.down[r] {
			if !e.stored && down.from >= now {
				known.to = min(known.to, down.from)
			}
		}
		e.known[r] = append(e.known[r], known)
	}
	for _, r := range e.takers {
		learn(r, e.to)
	}
	for now := e.to; now < m.end; now += step {
		told := span{now - m.news(now), now}
		for _, r := range replicas {
			if !e.known[r].cover(span{now, now}) && m.awake(r, told) && slices.ContainsFunc(r.peers(), func(peer host) bool {
				return e.known[peer].cover(told) && m.awake(peer, told) && m.linked(r, peer, told)
			}) {
				learn(r, now)
			}
		}
	}
}

// master returns the seat of a group's master throughout a time, or nil.
func (m *model) master(group string, during span) *seat {
	for _, s := range m.seats {
		if s.group == group && s.id == 0 && s.covers(during) {
			return s
		}
	}
	return nil
}
