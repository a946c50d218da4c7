package route

import (
	"cmp"
	"math"
	"slices"
	"unique"

	"namesrv.dev/operator/nameserver/protocol"
)

// Drain steers producers away from a group. It is a mask over replies: settings and digests stay as they are.
type Drain struct {
	// Turn orders drains, from 1. If all writable groups of a topic are drained, the last in turn keeps it.
	Turn int
	// KeepsRoute leaves the group in its topics' routes, read-only, once it has gone. Consumers then keep their queues.
	KeepsRoute bool
}

// Fate is what a drain does to one topic of its group.
type Fate string

// The fates. All but the first two are reasons for which a topic is spared.
const (
	Moved         Fate = "moved"
	NotWritable   Fate = "not_writable"
	OnlyHere      Fate = "only_here"
	OthersDrained Fate = "others_drained"
	StaticTopic   Fate = "static"
	OrderedTopic  Fate = "ordered"
)

// IsSpared reports whether producers go on sending to the drained group.
func (f Fate) IsSpared() bool { return f != Moved && f != NotWritable && f != "" }

// absentee is a drained group that has gone, with the closed shape of each topic that it had.
type absentee struct {
	*group
	shapes map[string]unique.Handle[shape]
}

// SetDrains replaces all drains. It may run beside the writer.
func (t *Table) SetDrains(drains map[string]Drain) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drains = drains
	for name, g := range t.groups {
		g.drain = drains[name]
	}
	t.absentees = slices.DeleteFunc(t.absentees, func(a absentee) bool { return !drains[a.name].KeepsRoute })
}

func (t *Table) keepAbsent(g *group) {
	a, closed := absentee{g, map[string]unique.Handle[shape]{}}, shapes{}
	for topic := range t.topics.of(g) {
		if g.mappings[topic.name] == nil {
			a.shapes[topic.name] = closed.of(Setting{Queues: topic.entryOn(g).shape.Value().Queues.closed()})
		}
	}
	t.absentees = append(t.absentees, a)
}

func (t *Table) withAbsentees(topic *topic) []entry {
	entries := topic.placement.entries
	for _, a := range t.absentees {
		if shape, hadIt := a.shapes[topic.name]; hadIt {
			at, _ := findEntry(entries, a.name)
			entries = slices.Insert(slices.Clip(entries), at, entry{a.group, shape})
		}
	}
	return entries
}

// masked returns the entry's part of a reply, closed if a drain moves the topic away.
func (e entry) masked(all []entry, q *Query) string {
	if e.group.drain.Turn != 0 {
		switch e.fate(q.Found, all, q.OrderConf != "") {
		case Moved:
			return e.shape.Value().closed
		case OnlyHere, OthersDrained:
			q.Spared = e.group.name
		}
	}
	return e.shape.Value().encoded
}

func (e entry) isWritable() bool {
	queues := e.shape.Value().Queues
	return e.group.hasMaster() && queues.Perm&protocol.PermWrite != 0 && queues.Write > 0
}

// fate takes a group that is not drained for the next to be. Producers of static and ordered topics ignore permissions.
func (e entry) fate(topic string, all []entry, isOrdered bool) Fate {
	switch {
	case !e.isWritable():
		return NotWritable
	case isOrdered:
		return OrderedTopic
	case e.group.mappings[topic] != nil:
		return StaticTopic
	}
	fate, turn := OnlyHere, cmp.Or(e.group.drain.Turn, math.MaxInt)
	for _, other := range all {
		if other.group == e.group || !other.isWritable() {
			continue
		}
		if theirs := other.group.drain.Turn; theirs == 0 || theirs > turn {
			return Moved
		}
		fate = OthersDrained
	}
	return fate
}

// Fates says what a drain of a group does, or would do, to each of its topics. It is nil for a group that is not there.
func (t *Table) Fates(name string, isOrdered func(topic string) bool) map[string]Fate {
	t.mu.RLock()
	defer t.mu.RUnlock()
	g := t.groups[name]
	if g == nil {
		return nil
	}
	fates := make(map[string]Fate, len(g.topics))
	for topic := range t.topics.of(g) {
		fates[topic.name] = topic.entryOn(g).fate(topic.name, topic.placement.entries, isOrdered(topic.name))
	}
	return fates
}

// FatesOf returns a topic's fate on each drained group, and the names of those that have gone and are kept in its route.
func (t *Table) FatesOf(name string, isOrdered bool) (fates map[string]Fate, absent []string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	topic := t.topics.byName[name]
	if topic == nil {
		return nil, nil
	}
	fates = map[string]Fate{}
	for _, e := range t.withAbsentees(topic) {
		switch {
		case t.groups[e.group.name] == nil:
			absent = append(absent, e.group.name)
		case e.group.drain.Turn != 0:
			fates[e.group.name] = e.fate(name, topic.placement.entries, isOrdered)
		}
	}
	return fates, absent
}
