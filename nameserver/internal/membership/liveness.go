package membership

import "time"

// judge decides whether a broker is alive, and reports whether anything changed.
func (r *Replica) judge(c *claim, now time.Time) (changed bool) {
	r.testify(c, now)
	if end := r.endOf(c, now); end != c.end {
		c.end, c.endedAt, changed = end, now, true
	}
	r.confirmLoss(c)
	r.noteOthersHeard(c, now)
	wasAlive := c.alive
	c.alive = c.end == "" || c.alive && !r.believesEnd(c, now)
	return changed || c.alive != wasAlive
}

// testify adds what this replica's own hold shows. A connection that is still open
// a while after a peer lost its own refutes that loss.
func (r *Replica) testify(c *claim, now time.Time) {
	if c.Seen > c.witnessed.at {
		c.witnessed = witnessed{}
	}
	h := c.hold
	if h == nil && r.isHeld(c) {
		c.HeldAt = now
	}
	if h == nil || h.leaseEnded(now) {
		return
	}
	h.conn.settle(r.clock.At(now))
	c.Seen, c.HeldAt = max(c.Seen, min(h.heard, h.conn.settled)), now
	isRefutable := c.isLost() && !c.isRevoked() && c.Lost.Reason != Expired
	if isRefutable && c.Lost.At.Add(settleTime) <= r.clock.At(now) && !r.Epoch().IsCold() {
		c.Refuted = r.clock.Next()
		r.news.publish()
	}
}

// endOf says why a broker has gone, by the evidence. It returns "" if it has not.
func (r *Replica) endOf(c *claim, now time.Time) Reason {
	switch {
	case c.deposes(&c.Broker):
		return Replaced
	case c.isRevoked():
		return c.Lost.Reason
	case r.isHeld(c):
		return ""
	case c.isLost() && (c.Lost.Reason != Expired || c.leaseEnded(now)):
		return c.Lost.Reason // silence at one replica says nothing against a heartbeat at another
	case c.leaseEnded(now) && now.Sub(c.HeldAt) > r.options.Grace:
		return Lapsed // it has had a period to find another replica
	}
	return ""
}

// isHeld reports whether this replica, or a peer in reach, holds the broker's connection.
func (r *Replica) isHeld(c *claim) bool {
	return c.hold != nil || r.anyPeer(func(p *peer) bool { return p.says[c.key()].held })
}

// confirmLoss puts this replica's loss past refuting, once a second replica has seen it too
// or none is left that could know better. A replica that was away then cannot revive the broker.
func (r *Replica) confirmLoss(c *claim) {
	if c.end == "" || c.witnessed.through <= c.Revoked {
		return
	}
	hasSecondWitness := r.anyPeer(func(p *peer) bool { return p.says[c.key()].witnessed })
	if hasSecondWitness || r.havePeersHadTheirSay(c) {
		c.Revoked = c.witnessed.through
		r.news.publish()
	}
}

// havePeersHadTheirSay reports that each peer is down, or has answered since a claim ended.
func (r *Replica) havePeersHadTheirSay(c *claim) bool {
	return !r.anyPeer(func(p *peer) bool { return p.silent || p.answers() && !p.answeredSince(c.endedAt) })
}

// believesEnd is the rule to doubt oneself first: a replica that is cut off sees every broker go.
func (r *Replica) believesEnd(c *claim, now time.Time) bool {
	switch {
	case !r.options.HasPeers, c.isRevoked(), c.end == Unregistered, c.end == Replaced:
		return true
	case c.end == Disconnected, c.end == Idle:
		return r.believesClose(c, now)
	}
	return r.believesSilence(c, now)
}

// believesClose wants a sign that the network did not close every connection at once.
func (r *Replica) believesClose(c *claim, now time.Time) bool {
	if r.havePeersHadTheirSay(c) || r.anyPeer(func(p *peer) bool { return p.answeredSince(c.endedAt) }) {
		return true
	}
	// An older close counts only now because the peers that held the broker have gone silent.
	isFresh := c.Lost.At.Add(settleTime) > r.clock.At(c.endedAt)
	othersStayOpen := now.Sub(c.endedAt) >= settleTime && r.anyClaim(func(other *claim) bool { return other.hold != nil })
	return isFresh && othersStayOpen || r.touch.brokerHeard.After(c.endedAt)
}

// believesSilence wants a sign that the broker could have been heard: another was, or every peer missed it too.
func (r *Replica) believesSilence(c *claim, now time.Time) bool {
	if r.Epoch().IsCold() {
		return false
	}
	peersAgree := c.end == Expired && !r.anyPeer((*peer).isSilent) &&
		r.anyPeer(func(p *peer) bool { return p.answeredSince(c.endedAt) && p.latest.State == Warm })
	// If others were heard only after the lease had ended, the network has just healed, and this one may be next.
	othersHeard := !c.othersHeardAt.IsZero() && (!c.leaseEnded(c.othersHeardAt) || now.Sub(c.othersHeardAt) > min(c.Lease, r.options.Grace))
	return peersAgree || othersHeard
}

// noteOthersHeard records when another broker was first heard well into this one's silence.
func (r *Replica) noteOthersHeard(c *claim, now time.Time) {
	switch {
	case !r.touch.anyBrokerHeard(c.HeardAt.Add(max(c.Lease/2, settleTime))):
		c.othersHeardAt = time.Time{}
	case c.othersHeardAt.IsZero():
		c.othersHeardAt = now
	}
}

func (c *claim) isInDoubt() bool { return c.alive && c.end != "" }

func (r *Replica) anyClaim(matches func(*claim) bool) bool {
	for _, c := range r.claims {
		if matches(c) {
			return true
		}
	}
	return false
}
