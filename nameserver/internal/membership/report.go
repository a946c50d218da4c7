package membership

import (
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// report is what a registration does to its group's topics.
type report struct {
	late bool
	// speaks is set for the master, or for a slave that leads a group without one.
	speaks bool
	// visits is unset if going through the topics would change nothing.
	visits bool
	// renews ends the edits of the topics named. As in Java, it takes a new data version or a new broker.
	renews bool
	// repeats is set if the broker says just what it said last time. That only restores what is missing.
	repeats bool
	rules   rules
}

type rules struct{ prune, readOnly bool }

// application is the state in which a broker's last report left its group.
type application struct {
	generation uint64
	rules      rules
	renewed    bool
}

func (r *Replica) planReport(known *claim, reg *Registration, via *connection, now time.Time) report {
	g := r.groups[reg.Name]
	plan := report{late: r.options.HasPeers && known != nil && r.isLate(known, reg, via, now)}
	if plan.speaks = speaksFor(g, &reg.Broker, reg.MayLead); !plan.speaks {
		return plan
	}
	plan.visits, plan.renews = true, !plan.late && isNewTo(known, reg, via)
	plan.rules = rules{
		prune:    reg.Prune && len(reg.Mappings) == 0,
		readOnly: reg.ID != protocol.MasterID && reg.ActingMaster && !r.options.HasPeers, // see guardWrites
	}
	if known != nil && known.routed && known.hasRoleOf(&reg.Broker) && known.hold != nil && known.hold.table == reg.Fingerprint {
		last := known.hold.applied
		plan.repeats = !plan.renews
		plan.visits = last.generation != g.topics.generation || last.rules != plan.rules || plan.renews && !last.renewed
	}
	return plan
}

func speaksFor(g *group, b *Broker, mayLead bool) bool {
	isLed := g != nil && slices.ContainsFunc(g.members, func(m member) bool { return m.ID < b.ID && m.Addr != b.Addr })
	return b.ID == protocol.MasterID || mayLead && !isLed
}

func isNewTo(known *claim, reg *Registration, via *connection) bool {
	if known == nil || !known.routed {
		return true
	}
	last := &known.Broker
	if known.hold != nil && known.hold.conn == via {
		last = &known.hold.broker // a peer may have read this very registration first
	}
	return !last.hasRoleOf(&reg.Broker) || last.Version != reg.Version
}

func (r *Replica) applyReport(c *claim, reg *Registration, plan *report, now time.Time) {
	g, h := c.group, c.hold
	last := h.applied
	h.table, h.applied = reg.Fingerprint, application{}
	if !plan.speaks || !c.routed || !c.hasRoleOf(&reg.Broker) {
		return
	}
	t, digest := g.topics, r.routes.Summary(g.name).TopicsDigest
	if plan.late {
		r.applyLateReport(g, h, reg, now)
	} else {
		at := max(h.conn.settled, t.latest+1)
		if plan.visits {
			r.visit(g, h, reg.Topics, plan, at, now)
			last.renewed = plan.renews
		}
		r.mergeMappings(g, reg.Mappings, at, now)
		h.applied = application{t.generation, plan.rules, last.renewed}
	}
	if t.changedAt = now; r.routes.Summary(g.name).TopicsDigest != digest {
		r.news.publish()
	}
}

// visit applies a report whose stamp is later than every fact about the group.
func (r *Replica) visit(g *group, h *hold, named []route.Topic, plan *report, at stamp.Stamp, now time.Time) {
	t := g.topics
	t.latest = at
	count := r.routes.Put(g.name, named, func(old route.Setting, reported route.Queues) route.Setting {
		if plan.rules.readOnly {
			reported.Perm &^= protocol.PermWrite
		}
		return t.derive(plan.settle(old, reported, at, t.edits.Last), t.edits.Cleared)
	})
	r.changed(g, now)
	switch {
	case count == r.routes.Summary(g.name).Topics:
		t.audit = audit{}
	case plan.rules.prune:
		r.deleteWhere(g, at, now, func(b route.Basis) bool { return b.NamedAt != at })
	case r.options.HasPeers && !t.audit.isOf(h):
		t.audit = audit{hold: h, conn: h.conn, from: at, began: h.heard}
	}
}

// settle decides between what the broker reports and what the table has.
// A report ends only the edits that this replica knows of: the others may be later.
func (p *report) settle(old route.Setting, reported route.Queues, at, lastEdit stamp.Stamp) route.Basis {
	b, isNew := old.Basis, old == route.Setting{}
	wasReported := b.NamedAt != 0
	if b.NamedAt = at; p.repeats && wasReported {
		return b
	}
	if p.renews || isNew || wasReported && b.Reported != reported {
		b.EditsEnded = max(b.EditsEnded, lastEdit)
	}
	b.Reported = reported
	return b
}

// applyLateReport merges a report as the old fact that it may be, and asks for a fresh one.
func (r *Replica) applyLateReport(g *group, h *hold, reg *Registration, now time.Time) {
	at := h.conn.settled
	r.mergeTopics(g, reg.Topics, func(reported route.Queues) route.Basis { return route.Basis{Reported: reported, NamedAt: at} }, now)
	r.mergeMappings(g, reg.Mappings, at, now)
	h.table, h.resync, g.topics.audit = route.Fingerprint{}, resyncNeeded, audit{}
}

func (r *Replica) mergeMappings(g *group, mappings map[string]protocol.Mapping, at stamp.Stamp, now time.Time) {
	for topic, m := range mappings {
		if r.mergeMapping(g, topic, Mapping{m, at}) {
			r.changed(g, now)
		}
	}
}
