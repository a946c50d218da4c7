package simulation

import "time"

const (
	pollTime   = 2 * time.Second
	answerTime = 1500 * time.Millisecond
)

// poll is one request for a peer's bulletin.
type poll struct {
	to    *node
	asked time.Time
	// last is the bulletin, from the run seenOf, after which the poll waits for news.
	seenOf *replica
	last   *bulletin

	answer  *bulletin
	from    *replica
	arrives time.Time
	// ended is set once it has an answer, or has failed: in silence, or by a refusal.
	ended, silent bool
}

// pollPeers moves each of a replica's followers on.
func (w *world) pollPeers(n *node) {
	var ended []*poll
	for _, peer := range w.peersOf(n) {
		if n.polls[peer] == nil {
			n.polls[peer] = &poll{to: peer, asked: w.clock()}
		}
		if p := n.polls[peer]; w.carry(n, p) {
			ended = append(ended, p)
		}
	}
	reach := func(p *poll) *replica {
		if p.to.replica != p.from || p.to.paused || n.cutFrom[p.to] {
			return nil
		}
		return p.from
	}
	if n.joined.IsZero() {
		if len(ended) == len(n.polls) && w.oneIn(3) { // the copy takes a while
			n.replica.join(ended, reach)
			n.joined = w.now
			clear(n.polls)
		}
		return
	}
	for _, p := range ended {
		next := &poll{to: p.to}
		if p.answer == nil {
			n.replica.miss(p.to.name, p.silent, p.asked)
		} else if n.replica.follow(p.to.name, p.answer, p.asked, reach(p)) {
			next.last, next.seenOf = p.answer, p.from
		}
		next.asked, n.polls[p.to] = w.clock(), next
	}
}

// carry reports whether a poll has ended.
func (w *world) carry(n *node, p *poll) bool {
	peer, waited, timeout := p.to, w.now.Sub(p.asked), answerTime
	if p.seenOf != nil {
		timeout += pollTime
	}
	switch {
	case p.ended:
	case p.answer != nil && !n.cutFrom[peer] && !w.now.Before(p.arrives):
		p.ended = true
	case waited >= timeout:
		p.answer, p.ended, p.silent = nil, true, true
	case p.answer != nil, n.cutFrom[peer], peer.paused:
	case peer.replica == nil, p.seenOf != nil && p.seenOf != peer.replica:
		p.ended = true
	case p.seenOf == nil, p.last.Revision != peer.replica.revision(), waited >= pollTime:
		p.answer, p.from, p.ended = peer.replica.bulletinAfter(p.last), peer.replica, !w.oneIn(8)
		if !p.ended {
			w.counts["late bulletin"]++
			p.arrives = w.now.Add(w.upTo(2 * step))
		}
	}
	return p.ended
}
