package membership

import (
	"maps"
	"time"

	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/internal/times"
)

// Tick applies the rules that wait on time. Only a replica with peers needs it.
func (r *Replica) Tick() {
	now := r.lock()
	defer r.unlock()
	r.announceEpoch(now)
	r.reviewAll(now)
	r.doubtSelf(now)
	r.warmUp(now)
	r.prove(now)
	for _, g := range r.groups {
		if g.isRouted() && g.topics.audit.hold != nil {
			r.concludeAudit(g, now)
		}
	}
}

// Sweep ends the leases that have run out, and forgets what no replica can still need.
func (r *Replica) Sweep() {
	now := r.lock()
	defer r.unlock()
	r.expire(now)
	r.reviewAll(now)
	for _, c := range r.claims {
		if !c.alive && c.isForgotten(now) {
			r.forget(c)
		}
	}
	longAgo := r.clock.At(now.Add(-retention))
	for _, g := range r.groups {
		if g.isRouted() {
			g.topics.edits.forgetDeletions(longAgo)
		}
	}
	for _, via := range r.connections {
		maps.DeleteFunc(via.registered, func(key key, _ bool) bool { return r.claims[key] == nil })
	}
	r.compact()
}

// compact gives back the room of what has been forgotten, which a Go map would keep.
func (r *Replica) compact() {
	if r.forgotten > len(r.claims) {
		r.claims, r.groups, r.forgotten = maps.Collect(maps.All(r.claims)), maps.Collect(maps.All(r.groups)), 0
	}
	r.routes.Compact()
}

// isForgotten reports that the broker's last lease, wherever it is still routed, is long over.
func (c *Claim) isForgotten(now time.Time) bool {
	return now.Sub(times.Later(c.HeardAt.Add(c.Lease), c.HeldAt)) > retention
}

func (e *Edits) forgetDeletions(before stamp.Stamp) {
	if maps.DeleteFunc(e.Deleted, func(_ string, at stamp.Stamp) bool { return at < before }); len(e.Deleted) == 0 {
		e.Deleted = nil // a map keeps its room
	}
}
