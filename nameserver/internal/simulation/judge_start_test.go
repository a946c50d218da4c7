package simulation

import (
	"maps"
	"slices"
	"time"
)

// rollCallTime is how long a set may stay cold after the loss of every replica, if nothing hinders its questions.
const rollCallTime = 4 * time.Second

// blackout is what was true when the last replica died.
type blackout struct {
	at time.Time
	// routed has the brokers that some replica then routed in their role, and topics all that their masters had.
	routed []*process
	topics map[*process][]string
	// isClean is set if a roster stood, and every broker on it could be asked.
	isClean bool
}

func (j *judge) noteBlackout() {
	b := &blackout{at: j.now, topics: map[*process][]string{}, isClean: j.roster != nil && j.secretive == ""}
	for _, p := range j.brokers {
		routes := func(n *node) bool {
			return n.answers() && has(j.views[n].members, p.addr) && j.views[n].members[p.addr] == p.id
		}
		if p.lives() && slices.ContainsFunc(j.nodes, routes) {
			b.routed, b.topics[p] = append(b.routed, p), slices.Collect(maps.Keys(p.topics))
		}
	}
	j.blackout = b
}

// judgeStart wants all that was routed before a blackout from a replica that has not waited a period, and nothing that died in it.
func (j *judge) judgeStart(n *node, v *view) {
	b := j.blackout
	if b == nil || j.since(b.at) >= period || !j.isUncutSince(b.at) {
		return
	}
	j.counts["answer soon after a blackout"]++
	for _, p := range b.routed {
		switch {
		case !p.lives() && p.ended.Equal(b.at) && has(v.members, p.addr) && j.lastAt(p.addr) == p:
			j.blame(n, "routes a broker that died in a blackout", p.addr)
		case !p.lives(), j.shaken[p].After(b.at):
		case !has(v.members, p.addr) && !p.inRole.After(b.at):
			j.blame(n, "omits a broker after a blackout", p.addr)
		case p.inRole.Equal(b.at) && v.members[p.addr] != p.id:
			j.blame(n, "misses an election in a blackout", p.addr)
		case p.id == 0 && !p.inRole.After(b.at) && slices.ContainsFunc(b.topics[p], func(topic string) bool { return p.topics[topic] && !n.replica.has(topic) }):
			j.blame(n, "omits a topic after a blackout", p.addr)
		}
	}
}

func (j *judge) judgeSlowStart(n *node) {
	b := j.blackout
	if b == nil || !b.isClean || j.since(b.at) >= period || !j.isUncutSince(b.at) || j.since(n.started) < rollCallTime {
		return
	}
	isHindered := slices.ContainsFunc(j.nodes, func(n *node) bool { return n.paused || n.pausedAt.After(b.at) || j.since(n.started) < rollCallTime }) ||
		slices.ContainsFunc(j.brokers, func(p *process) bool { return p.death == hung })
	if !isHindered {
		j.blame(n, "stays silent after a blackout, though every broker can be asked", "")
	}
}
