package membership

import (
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

// audit gives the broker the last word: with peers, a topic that it no longer names is deleted.
// Otherwise a deletion that every replica missed would be handed on for ever.
//
// A partial registration looks like a whole one, so an audit adds up all that a broker names
// on one connection in its longest period. It runs only while some topic is unnamed.
type audit struct {
	hold *hold
	conn *connection
	// from is the stamp of the report that began it, and began is when that arrived.
	from, began stamp.Stamp
}

// auditTime allows for a registration that is a little late, or comes in several parts.
const auditTime = longestPeriod + 2*time.Second

func (a *audit) isOf(h *hold) bool { return h != nil && a.hold == h && a.conn == h.conn }

// concludeAudit waits for a request past the longest period, which shows that none is still on its way.
func (r *Replica) concludeAudit(g *group, now time.Time) {
	a := g.topics.audit
	if !a.isOf(g.leader().claim.hold) {
		g.topics.audit = audit{}
		return
	}
	if min(a.hold.heard, a.conn.settled) < a.began.Add(longestPeriod) || r.clock.At(now) < a.began.Add(auditTime) || r.Epoch().IsCold() {
		return
	}
	g.topics.audit, a.hold.applied = audit{}, application{}
	r.deleteWhere(g, a.from-1, now, func(b route.Basis) bool { return b.NamedAt < a.from && b.PutAt == 0 })
}
