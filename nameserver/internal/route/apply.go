package route

import (
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// topicPlan is what a registration does to its group's topics.
type topicPlan struct {
	// speaks is set for the master, or for a slave that leads a group without one.
	speaks bool
	// visits is unset if going through the topics would change nothing.
	visits bool
	// renews ends the edits of the topics named.
	renews bool
	// repeats is set if the broker says just what it said last time. That only restores what is missing.
	repeats bool
	rules   rules
}

type rules struct{ prune, readOnly bool }

// application is the state in which a member's last report left its group.
type application struct {
	generation uint64
	rules      rules
	// inForce is unset if the report's values may have given way to another member's.
	inForce bool
}

func planTopics(g *group, known *member, r *Registration) topicPlan {
	isMaster := r.ID == protocol.MasterID
	isLed := g.memberThat(func(m *member) bool { return m.ID < r.ID && m.Addr != r.Addr }) != nil
	if !isMaster && (isLed || !r.MayLead) {
		return topicPlan{}
	}
	plan := topicPlan{speaks: true, visits: true, renews: true}
	plan.rules = rules{prune: r.Prune && len(r.Mappings) == 0, readOnly: !isMaster && r.ActingMaster}
	if known == nil || known.group != g || known.ID != r.ID {
		return plan
	}

	// A borrowed member's version may be ahead of the topics that came with it.
	plan.renews = r.Version != known.Version || known.table == Fingerprint{} && r.Version != g.version
	if known.table == r.Fingerprint {
		plan.repeats = !plan.renews
		untouched := known.applied.generation == g.generation && known.applied.rules == plan.rules
		plan.visits = !untouched || plan.renews && (g.edited > 0 || !known.applied.inForce)
	}
	return plan
}

func (t *Table) applyTopics(m *member, r *Registration, plan topicPlan, now time.Time) {
	m.table = r.Fingerprint
	if !plan.speaks {
		m.applied = application{}
		return
	}
	g := m.group
	generation := g.generation
	inForce := m.applied.inForce
	if plan.visits {
		t.visitTopics(g, r.Topics, plan)
		inForce = !plan.repeats
	}
	g.putMappings(r.Mappings)
	m.applied = application{g.generation, plan.rules, inForce}
	g.version, g.asOf, g.lender = r.Version, now, ""
	if g.confirmingSince.IsZero() {
		g.confirmingSince = now
	}
	if g.generation != generation {
		t.revise()
	}
}

const topicsBetweenLookups = 1024

func (t *Table) visitTopics(g *group, topics []Topic, plan topicPlan) {
	pass, shapes, current := t.topics.newPass(), shapes{}, new(topic)
	for i, reported := range topics {
		if (i+1)%topicsBetweenLookups == 0 {
			t.admitLookups()
		}
		if plan.rules.readOnly {
			reported.Queues.Perm &^= protocol.PermWrite
		}
		current = t.topics.ensureAfter(current, reported.Name)
		current.namedBy = pass
		old, exists := current.settingOn(g)
		if setting := plan.settle(old, exists, reported.Queues); setting != old {
			current.put(g, shapes.of(setting))
		}
	}
	if plan.rules.prune {
		t.topics.drop(g, func(topic *topic) bool { return topic.namedBy != pass })
	}
}

// settle decides between what the broker reports and what the table has.
func (p *topicPlan) settle(old Setting, exists bool, reported Queues) Setting {
	switch {
	case !exists || p.renews:
	case p.repeats:
		old.borrowed = false
		return old
	case old.Edited && (!old.WasReported || old.Reported == reported):
		return Setting{Queues: old.Queues, Reported: reported, WasReported: true, Edited: true}
	}
	return Setting{Queues: reported, Reported: reported, WasReported: true}
}
