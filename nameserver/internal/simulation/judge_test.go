package simulation

import (
	"fmt"
	"slices"
	"time"
)

const (
	// newsTime is how long anything may take to reach a replica that is in touch, even one that has only just returned.
	newsTime = 5 * time.Second
	// catchUpTime is how long a cold replica may take once it can reach a whole peer.
	catchUpTime = 2*time.Second + step
)

// judge compares what replicas would answer with the truth. It knows what each could have heard, and nothing of how they work.
type judge struct {
	*world
	// wrongs has the first example of each kind of wrong answer.
	wrongs map[string]string
	// calmSince is set once the faults have ended.
	calmSince, lastAgreed time.Time
	// lastBlindWait is when no replica had the routes, and one that waited for brokers was cut off from them. It cannot tell.
	lastBlindWait time.Time

	blackout *blackout
	views    map[*node]*view
	brokerFacts
	editFacts
}

// view is what the judge remembers of one run of a replica.
type view struct {
	of *replica
	// warmSince is zero while it is cold.
	warmSince time.Time
	members   map[string]int64
	// dropped has the dead brokers that it has answered without.
	dropped map[*process]bool
	// isolatedWith is what it routed when it lost touch with everyone.
	isolatedWith map[string]int64
	isolatedAt   time.Time
}

func newJudge(w *world) *judge {
	j := &judge{world: w, wrongs: map[string]string{}, views: map[*node]*view{}, brokerFacts: newBrokerFacts(), editFacts: newEditFacts()}
	w.onRead = j.noteRead
	return j
}

func (j *judge) blame(n *node, kind, subject string) {
	if _, known := j.wrongs[kind]; !known {
		j.wrongs[kind] = fmt.Sprint(j.now.Sub(beginning), " ", n.name, " ", kind, ": ", subject)
	}
}

func (j *judge) since(moment time.Time) time.Duration { return j.now.Sub(moment) }

// polls reports whether a replica has been able to poll a peer for a while.
func (j *judge) polls(n, peer *node, d time.Duration) bool {
	return n != peer && j.since(n.pollingSince[peer]) >= d
}

func (j *judge) watch() {
	for _, n := range j.nodes {
		if v := j.views[n]; v == nil || v.of != n.replica {
			j.views[n] = &view{of: n.replica, dropped: map[*process]bool{}}
		}
	}
	for _, c := range j.conns {
		j.lastOpen[c.from] = j.now
	}
	hasRoutes := func(n *node) bool { return n.answers() && len(j.views[n].members) > 0 }
	isBlind := func(n *node) bool { return n.serves() && (n.deaf || j.since(j.lastBlindWait) <= step) }
	if !slices.ContainsFunc(j.nodes, hasRoutes) && slices.ContainsFunc(j.nodes, isBlind) {
		j.lastBlindWait = j.now
	}
	j.spreadEdits()
	for _, n := range j.nodes {
		switch v := j.views[n]; {
		case n.answers():
			if v.members = n.replica.members(); v.warmSince.IsZero() {
				v.warmSince = j.now
			}
			j.counts["answer"]++
			j.judgeBrokers(n, v)
			j.judgeEdits(n)
			j.judgeStart(n, v)
		case n.serves():
			j.counts["cold replica"]++
			j.judgeSilence(n, v)
			j.judgeSlowStart(n)
			fallthrough
		default:
			v.warmSince = time.Time{}
		}
	}
	j.judgeAgreement()
}

func (j *judge) judgeSilence(n *node, v *view) {
	isWhole := func(peer *node) bool {
		warmSince := j.views[peer].warmSince
		restsOnRoster := j.asks && j.since(peer.started) <= 2*grace+catchUpTime
		return peer.answers() && !restsOnRoster && !warmSince.IsZero() && j.since(warmSince) > catchUpTime && j.hearsAll(peer) && j.since(j.lastBlindWait) > 2*grace
	}
	switch {
	case slices.ContainsFunc(j.nodes, func(peer *node) bool { return j.polls(n, peer, catchUpTime) && isWhole(peer) }):
		j.blame(n, "is silent beside a whole peer", "")
	case !v.warmSince.IsZero() && j.hearsAny(n) && j.since(n.resumed) > time.Second:
		j.blame(n, "falls silent though it hears brokers", "")
	case j.hearsAny(n) && min(j.since(n.hearingSince), j.since(n.joined)) > period+grace+newsTime:
		j.blame(n, "stays silent though brokers have long reached it", "")
	}
}

// judgeAgreement wants the replicas to agree within 5 s of the last fault, and never to differ for longer.
func (j *judge) judgeAgreement() {
	if j.calmSince.IsZero() {
		return
	}
	answering := slices.DeleteFunc(slices.Clone(j.nodes), func(n *node) bool { return !n.answers() })
	i := slices.IndexFunc(answering, func(n *node) bool { return n.replica.digest() != answering[0].replica.digest() })
	if i < 0 {
		j.lastAgreed = j.now
	} else if min(j.since(j.lastAgreed), j.since(j.calmSince)) > newsTime {
		j.blame(answering[i], "disagrees after the faults have ended", "with "+answering[0].name)
	}
}

// conclude wants the exact truth, once every lease and audit has had its time.
func (j *judge) conclude() {
	for _, n := range j.nodes {
		if !n.answers() {
			j.blame(n, "is silent in the end", "")
			continue
		}
		members := n.replica.members()
		for _, p := range j.brokers {
			if id, routed := members[p.addr]; p.lives() && (!routed || id != p.id) || routed && !j.isLiveAddress(p.addr) {
				j.blame(n, "has the wrong brokers in the end", p.addr)
			}
		}
		for _, d := range j.deletions {
			if n.replica.has(d.subject) && slices.ContainsFunc(j.brokers, func(p *process) bool { return p.lives() && p.name == d.group }) {
				j.blame(n, "routes a topic that its broker has long stopped naming", d.subject)
			}
		}
	}
}
