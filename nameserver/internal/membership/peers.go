package membership

import (
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

// peer is another replica, as its last poll found it. It answers, or is down, or is silent.
type peer struct {
	// latest is set while it answers.
	latest *Bulletin
	says   map[key]testimony
	// silent is set if nothing came back. A peer that is down refuses at once, which shows that the network works.
	silent bool
	// askedAt is when that poll was sent, and answeredAt when the last answer came.
	askedAt, answeredAt time.Time
	// copied is set once this replica has all the topics that latest tells of.
	copied bool
	// excused is set once a poll has timed out that this replica's own stall can explain.
	excused bool
}

// testimony is a peer's own part in a claim.
type testimony struct {
	name                    string
	id                      int64
	routed, held, witnessed bool
}

func (p *peer) answers() bool { return p.latest != nil }

func (p *peer) isSilent() bool { return p.silent }

func (p *peer) isWholeAndCopied() bool { return p.copied && p.latest.Whole }

func (p *peer) answeredSince(moment time.Time) bool {
	return p.answers() && !p.answeredAt.Before(moment)
}

func (r *Replica) anyPeer(matches func(*peer) bool) bool {
	for _, p := range r.peers {
		if matches(p) {
			return true
		}
	}
	return false
}

// isInformed reports whether a peer would have told of anything that makes a message out of date.
func (r *Replica) isInformed(now time.Time) bool {
	return r.anyPeer((*peer).answers) && !r.Epoch().isReadingBacklog(now)
}

// Hear takes in the bulletin with which a peer answered a poll. Wanted then says which topics to fetch.
func (r *Replica) Hear(name string, b *Bulletin, askedAt time.Time) {
	now := r.lock()
	defer r.unlock()
	if askedAt.Before(r.Epoch().resumed) {
		return
	}
	r.clock.Witness(b.Stamp)
	r.touch.peerHeard, r.touch.setHadBrokers = now, r.touch.setHadBrokers || b.HadBrokers
	before, p := r.peers[name], &peer{askedAt: askedAt, answeredAt: now}
	r.peers[name] = p
	if r.isCallingRoll(now) {
		r.expect(b.Awaited)
	}
	if b.State != Starting {
		if p.latest, p.says = b, map[key]testimony{}; b.Partial && before != nil && before.answers() {
			p.says = before.says
		}
		r.mergeStatements(p, now)
	}
	r.reviewAll(now)
}

func (r *Replica) mergeStatements(p *peer, now time.Time) {
	room := r.options.MaxBrokers - r.routed
	for i := range p.latest.Statements {
		s := &p.latest.Statements[i]
		p.says[s.key()] = testimony{s.Name, s.ID, s.Routed, s.Held, s.Witnessed}
		isNew := r.claims[s.key()] == nil
		if isNew {
			takesRoom := s.Routed && r.groups[s.Name].withID(s.ID) == nil
			if s.Aside || s.isForgotten(now) || takesRoom && room <= 0 {
				continue
			}
			room -= oneIf(takesRoom)
		}
		if c := r.mergeClaim(&s.Claim, now); isNew && r.Epoch().IsCold() {
			c.alive = s.Routed // a copy takes the peer's doubts too, which a heartbeat here may settle
		}
		r.touch.brokerHeardElsewhere = times.Later(r.touch.brokerHeardElsewhere, s.HeardAt)
	}
}

// MissPeer records that a poll failed: in silence, or because the peer is down.
// A replica that stalled during the poll blames itself, but not twice in a row.
func (r *Replica) MissPeer(name string, silent bool, askedAt time.Time) {
	now := r.lock()
	defer r.unlock()
	switch p := r.peers[name]; {
	case askedAt.Before(r.Epoch().resumed):
	case silent && p != nil && !p.excused && r.hasStalledSince(askedAt):
		p.excused = true
	default:
		r.peers[name] = &peer{silent: silent, askedAt: askedAt}
		r.reviewAll(now)
	}
}

// ForgetPeer is for a peer that will not be asked again.
func (r *Replica) ForgetPeer(name string) {
	now := r.lock()
	defer r.unlock()
	delete(r.peers, name)
	for _, g := range r.routedGroups() {
		delete(g.topics.copies, name)
	}
	r.reviewAll(now)
}
