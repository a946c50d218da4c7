package route

import "time"

// Want is a group whose topics should be fetched from a lender, and given to Adopt.
type Want struct {
	Group      string
	lender     string
	group      *group
	generation uint64
}

func (g *group) want(from string) Want { return Want{g.name, from, g, g.generation} }

func (g *group) isBehindCopy(lent *LentGroup, now time.Time) bool {
	return len(g.topics) < lent.TopicCount || now.Add(-lent.TopicsAge).After(g.asOf)
}

// followTopics reports whether to fetch a lender's topics. Only a lender that hears the
// group's leader has a say.
func (g *group) followTopics(from string, lent *LentGroup, now time.Time) bool {
	ours, theirs, asOf := g.leader(), &lent.Members[0], now.Add(-lent.TopicsAge)
	switch {
	case !theirs.FirstHand || theirs.key() != ours.key():
		return false
	case ours.firstHand() && !g.asOf.IsZero():
		// The broker tells this replica itself, unless a registration has gone missing.
		missed := now.Add(-theirs.RegisteredAge).Sub(ours.registeredAt) > 0 && theirs.RegisteredAge >= settleTime
		return missed && theirs.Version != g.version && (g.digest != lent.Digest || g.edited > 0)
	case g.digest == lent.Digest:
		g.version, g.asOf = theirs.Version, later(g.asOf, asOf)
		return false
	}
	return g.lender == from || asOf.After(g.asOf)
}

// Adopt replaces a group's topics with a lender's. It declines if they have changed here
// since they were wanted, because that change may be the newer.
func (t *Table) Adopt(want Want, lent *LentTopics) (adopted bool, err error) {
	var topics []Topic
	for _, batch := range lent.Batches {
		for _, name := range batch.Names {
			topics = append(topics, Topic{Name: []byte(name)})
		}
	}

	now := t.lock()
	defer t.unlock()
	g := want.group
	if t.groups[g.name] != g || g.generation != want.generation {
		return false, nil
	}
	if !t.hasRoomFor(topics) || len(lent.Mappings) > t.options.MaxTopics {
		return false, t.errTooManyTopics()
	}

	pass, shapes, current := t.topics.newPass(), shapes{}, new(topic)
	for _, batch := range lent.Batches {
		batch.Setting.borrowed = true
		handle := shapes.of(batch.Setting)
		for _, named := range topics[:len(batch.Names)] {
			current = t.topics.ensureAfter(current, named.Name)
			current.namedBy = pass
			current.put(g, handle)
		}
		topics = topics[len(batch.Names):]
	}
	t.topics.drop(g, func(topic *topic) bool { return topic.namedBy != pass })
	for topic := range g.mappings {
		g.dropMapping(topic)
	}
	g.putMappings(lent.Mappings)

	g.version, g.asOf, g.lender, g.confirmingSince = lent.Version, now.Add(-max(lent.Age, 0)), want.lender, time.Time{}
	for _, m := range g.members {
		m.table, m.resync = Fingerprint{}, resyncNeeded
	}
	if leader := g.leader(); leader.firstHand() {
		leader.Version = lent.Version
	}
	t.revise()
	return true, nil
}

// dropUnconfirmed ends the borrowed topics that the broker has had every chance to name.
// Otherwise a deletion that one replica missed would be handed on for ever.
func (t *Table) dropUnconfirmed(g *group, now time.Time) {
	since, leader := g.confirmingSince, g.leader()
	if g.borrowed == 0 || since.IsZero() || now.Sub(since) < memory || leader.heardHereAt.Sub(since) < longestPeriod {
		return
	}
	t.topics.drop(g, func(topic *topic) bool {
		setting, _ := topic.settingOn(g)
		return setting.borrowed
	})
	t.noteEdit(g, now)
}
