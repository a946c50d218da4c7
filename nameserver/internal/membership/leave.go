package membership

import "time"

// Unregister records that a broker says it is leaving. That is always believed.
func (r *Replica) Unregister(conn Conn, name, addr string) {
	now := r.lock()
	defer r.unlock()
	c := r.groups[name].claimAt(addr)
	if c == nil {
		return
	}
	via := r.contact(conn, now)
	if hasMovedOn := c.hold != nil && c.hold.conn != via && via.registered[c.key()]; hasMovedOn {
		return
	}
	r.lose(c, Unregistered, now)
	r.witness(c, via, now)
	c.Revoked = max(c.Revoked, c.witnessed.through)
	r.review(c.group, now)
}

// Disconnect records that a connection has closed, and so its brokers have gone.
func (r *Replica) Disconnect(conn ConnID) {
	r.close(conn, func(c *claim, now time.Time) {
		switch {
		case r.Epoch().isReadingBacklog(now):
			r.release(c, now) // the broker may only have given up on a replica that did not answer
		case c.hold.closeGrace > 0:
			c.leavesAt = now.Add(c.hold.closeGrace)
			r.release(c, now)
		default:
			r.lose(c, Disconnected, now)
		}
	})
}

// TimeOut records that this replica closed a connection because nothing came on it: its brokers have hung.
func (r *Replica) TimeOut(conn ConnID) {
	r.close(conn, func(c *claim, now time.Time) {
		if c.hold.leaseEnded(now) {
			r.lose(c, Expired, now)
		} else {
			r.lose(c, Idle, now)
		}
	})
}

// Release records that this replica closed a connection for reasons of its own. Its brokers stay, as if borrowed.
func (r *Replica) Release(conn ConnID) { r.close(conn, r.release) }

func (r *Replica) close(conn ConnID, each func(*claim, time.Time)) {
	now := r.lock()
	defer r.unlock()
	held := r.heldOn(conn)
	for _, c := range held {
		each(c, now)
	}
	delete(r.connections, conn)
	for _, c := range held {
		r.review(c.group, now)
	}
}

// release makes a broker borrowed.
func (r *Replica) release(c *claim, now time.Time) {
	c.hold, c.HeldAt = nil, now
	r.news.publish()
}

// lose records that this replica has lost a broker. Others may still hold it.
func (r *Replica) lose(c *claim, reason Reason, now time.Time) {
	if reason == Expired && c.Lost.At >= c.Seen {
		reason = c.Lost.Reason // the peer whose loss this hold refuted was right
	}
	c.Lost, c.leavesAt = Loss{r.clock.Next(), reason}, time.Time{}
	if c.hold != nil {
		if reason != Expired {
			r.witness(c, c.hold.conn, now)
		}
		r.release(c, now)
	}
	r.news.publish()
}

// witness notes which signs of life a broker's farewell speaks against. If it may have come late,
// it says nothing against a broker that has started again since.
func (r *Replica) witness(c *claim, via *connection, now time.Time) {
	sent := via.last
	if r.options.HasPeers && (!r.isInformed(now) || c.wasHeardPast(via)) {
		sent = via.settled
	}
	c.witnessed = witnessed{c.Lost.At, min(c.Lost.At, sent.Add(settleTime))}
}

// expire ends the holds whose time has run out.
func (r *Replica) expire(now time.Time) {
	if r.Epoch().isReadingBacklog(now) {
		return
	}
	for _, c := range r.claims {
		switch h := c.hold; {
		case h != nil && h.leaseEnded(now):
			r.lose(c, Expired, now)
			if len(r.heldOn(h.conn.id)) == 0 {
				r.announce(func(l Listener) { l.Abandoned(h.conn.id) })
			}
		case !c.leavesAt.IsZero() && now.After(c.leavesAt):
			r.lose(c, Disconnected, now)
		}
	}
}
