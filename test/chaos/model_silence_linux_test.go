package chaos_test

import (
	"slices"
	"time"
)

func (m *model) judgeIsolation(a answer) {
	if m.isolated(a.replica, a.since(grace+noticeCut+margin+m.slack(a.to))) {
		m.blame(a, "serves though it has long heard nobody")
	}
}

func (m *model) judgeReadiness(a answer) {
	switch {
	case a.err != nil:
	case a.text == ready:
		m.judgeIsolation(a)
	case m.awake(a.replica, a.span):
		m.counts["probes of a cold replica"]++
	}
}

// judgeSilence judges a lookup that got no answer.
func (m *model) judgeSilence(a answer) {
	r, told := a.replica, a.since(m.news(a.to))
	if !m.awake(r, a.span) {
		m.counts["lookups at a dead or paused replica"]++
		return
	}
	m.counts["hang-ups"]++
	warmPeer := func(peer host) bool {
		return m.linked(r, peer, told) && m.hearsBrokers(peer, told) && m.answered(peer, span{told.from - time.Second, told.from})
	}
	wholePeer := func(peer host) bool { return warmPeer(peer) && !m.mayRestOnRoster(peer, told) }
	nearby := span{a.from - time.Second, a.to + time.Second}
	switch {
	case m.hearsBrokers(r, told.since(grace)):
		m.blame(a, "is silent though brokers have long reached it")
	case m.awake(r, told) && slices.ContainsFunc(r.peers(), wholePeer):
		m.blame(a, "is silent beside a whole peer")
	case m.hearsBrokers(r, a.since(period)) && m.answered(r, span{nearby.from, a.from}) &&
		!slices.ContainsFunc(r.peers(), func(peer host) bool { return m.answered(peer, nearby) }):
		m.blame(a, "falls silent though it hears brokers and no other answers")
	case m.awake(r, told) && slices.ContainsFunc(r.peers(), warmPeer):
		m.excuse("silence beside a peer that rests on its roster")
	}
}

// mayRestOnRoster reports that a replica has lately been cold after a start. It lends as whole only once brokers have had a period.
func (m *model) mayRestOnRoster(r host, during span) bool {
	lately := during.since(grace)
	return slices.ContainsFunc(m.answers, func(a answer) bool {
		return a.replica == r && a.err != nil && lately.touches(a.span) && m.awake(r, a.span) && m.down[r].touch(a.since(grace))
	})
}

func (m *model) answered(r host, during span) bool {
	return slices.ContainsFunc(m.answers, func(a answer) bool {
		return during.covers(a.span) && a.replica == r && a.question == members && a.err == nil
	})
}
