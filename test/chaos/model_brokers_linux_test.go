package chaos_test

import (
	"slices"
	"strings"
	"time"
)

func (m *model) judgeMembers(a answer) {
	// An address can take the same place again, and then only its latest time there counts.
	latest := map[string]*seat{}
	for _, s := range m.seats {
		if s.from <= a.to {
			latest[s.String()] = s
		}
	}
	for word := range strings.FieldsSeq(a.text) {
		if latest[word] == nil {
			m.blame(a, "invents "+word)
		}
	}
	for word, s := range latest {
		presence, revived := m.follow(a, word, s.to)
		switch {
		case s.covers(a.span) && !presence.shown:
			m.judgeOmission(a, s)
		case s.to < a.from && presence.shown:
			m.judgeGhost(a, s, presence, revived)
		}
	}
}

// owes reports whether a replica that answers must have a live broker.
func (m *model) owes(a answer, s *seat) bool {
	if settled := a.since(period + m.news(a.to)); m.hears(a.replica, s, -1, a.span) || s.covers(settled) && m.calm(settled) {
		return true
	}
	// One that is cut off from everything has no grounds to remove anybody.
	for _, cut := range m.severed[brokers][a.replica] {
		before := span{cut.from - time.Millisecond, cut.from - time.Millisecond}
		if cut.covers(a.span) && m.isolated(a.replica, span{cut.from, a.to}) && m.holds(a.replica, s, -1, before.since(time.Second)) {
			return s.to > a.to
		}
	}
	return false
}

func (m *model) judgeOmission(a answer, s *seat) {
	switch {
	case !m.owes(a, s) && s.from > a.from-m.news(a.to):
		m.excuse("a new broker, still news")
	case !m.owes(a, s):
		m.excuse("a live broker that nobody in reach held")
	case m.mayBeDisplaced(a, s):
		m.excuse("a place taken by a late registration")
	default:
		m.blame(a, "omits the live broker "+s.String())
	}
}

// mayBeDisplaced reports whether the answer gives a broker's place to a predecessor whose registration may just have arrived.
func (m *model) mayBeDisplaced(a answer, s *seat) bool {
	return slices.ContainsFunc(m.seats, func(old *seat) bool {
		return old != s && old.place() == s.place() && a.has(old.String()) && m.mayArriveLate(old.span, a.since(period+m.news(a.to)))
	})
}

// mayArriveLate reports whether something that was sent in one stretch of time may have been read in a later one.
func (m *model) mayArriveLate(sent, read span) bool {
	all := m.hindrances()
	for _, hindrance := range all {
		if hindrance.touches(sent) && all.clearAfter(hindrance.from, time.Second) >= read.from {
			return true
		}
	}
	return false
}

// judgeGhost judges an answer that has a broker which is gone.
func (m *model) judgeGhost(a answer, s *seat, p *presence, revived bool) {
	news := m.news(a.to)
	seen := m.seenToGo(s, news)
	leaseEnd := append(m.hindrances(), m.down[a.replica]...).clearAfter(s.to, max(s.lease, grace)+news)
	switch {
	case revived && m.mayArriveLate(s.span, a.since(news)):
		p.returns--
		m.excuse("a dead broker's late registration")
	case revived && (seen || p.returns > 1):
		m.blame(a, "revives the dead broker "+s.String())
	case a.from < s.to+news && !revived:
		m.excuse("a death, still news")
	case seen || a.from > leaseEnd:
		m.blame(a, "keeps the dead broker "+s.String())
	case revived:
		m.excuse("a dead broker's one return")
	default:
		m.excuse("a dead broker on its lease")
	}
}

// seenToGo reports whether all of a broker's connections closed in plain sight, at a replica that lived to tell.
func (m *model) seenToGo(s *seat, news time.Duration) bool {
	last := span{s.to - time.Millisecond, s.to - time.Millisecond}
	return m.calm(span{s.to - period, s.to + news}) && slices.ContainsFunc(replicas, func(r host) bool {
		return m.holds(r, s, -1, last) && m.awake(r, span{s.to, s.to + news})
	})
}

// judgeRoute leaves ids to judgeMembers, since a route may show a slave as acting for its master.
func (m *model) judgeRoute(a answer) {
	for _, s := range m.seats {
		switch {
		case !s.covers(a.span) || s.id != 0:
		case a.value(s.group) == "" && m.owes(a, s):
			m.blame(a, "omits the queues of "+s.String())
		case a.has(s.String()) && m.hears(a.replica, s, -1, a.span):
			m.judgePermission(a, s)
		}
	}
}
