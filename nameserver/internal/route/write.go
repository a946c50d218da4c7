package route

import (
	"iter"
	"slices"
	"time"
)

// Put adds topics to a group or changes them, and returns how many settings changed.
// It asks settle once for all the topics that are alike. Settle never returns the zero Setting.
func (t *Table) Put(name string, topics []Topic, settle func(old Setting, queues Queues) Setting) (changed int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g, previous, added := t.groups[name], new(topic), -t.secondOf(time.Now())
	mover := newMover(t, g, settle)
	defer mover.finish()
	if len(g.topics) == 0 {
		g.topics = make([]topicID, 0, len(topics))
	}
	for n, named := range topics {
		if (n+1)%topicsBetweenLookups == 0 {
			t.writing.YieldWith(&t.mu) // a lookup sees its topic as it was, or as it will be
		}
		current := t.topics.after(previous, named.Name)
		if current == nil {
			current = t.topics.add(named.Name)
			current.use.note(added)
		}
		previous.next, previous = current, current
		before, after := mover.apply(current, named.Queues)
		if before == noShape {
			g.topics = append(g.topics, current.id)
		}
		if before != after {
			changed++
		}
	}
	return changed
}

func asAsked(_, asked Setting) Setting { return asked }

// Rewrite changes all of a group's topics at once, and removes those for which rewrite returns the zero Setting.
func (t *Table) Rewrite(name string, rewrite func(topic string, old Setting) Setting) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.rewrite(t.groups[name], func(topic *topic, g *group) Setting {
		return rewrite(topic.name, topic.entryOn(g).shape.Value().Setting)
	})
}

func (t *Table) rewrite(g *group, settingOf func(*topic, *group) Setting) {
	mover := newMover(t, g, asAsked)
	defer mover.finish()
	g.topics = slices.DeleteFunc(g.topics, func(id topicID) bool {
		topic := t.topics.byID[id]
		_, after := mover.apply(topic, settingOf(topic, g))
		return after == noShape
	})
}

// Remove takes a topic off the groups of one cluster, or of all if cluster is empty. It returns their names.
func (t *Table) Remove(name, cluster string) (groups []string) {
	removed := t.topics.byName[name] // only the writer changes what is read here without the lock
	if removed == nil {
		return nil
	}
	leaving := slices.DeleteFunc(slices.Clone(removed.placement.entries), func(e entry) bool { return cluster != "" && !e.group.isIn(cluster) })
	places := make([]int, len(leaving))
	for i, e := range leaving {
		t.writing.Yield()
		places[i], groups = slices.Index(e.group.topics, removed.id), append(groups, e.group.name)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	for i, e := range leaving {
		g, last := e.group, len(e.group.topics)-1
		g.topics[places[i]] = g.topics[last]
		g.topics = g.topics[:last]
		g.retally(removed, e.shape, noShape)
		removed.placement = t.placements.with(removed.placement, g, noShape)
	}
	if removed.placement == nil {
		t.topics.forget(removed)
	}
	return groups
}

// Settings goes through a group's topics. Only the writer may call it, and so it stops no lookup.
func (t *Table) Settings(name string) iter.Seq2[string, Setting] {
	return func(yield func(string, Setting) bool) {
		g := t.groups[name]
		for topic := range t.topics.of(g) {
			if !yield(topic.name, topic.entryOn(g).shape.Value().Setting) {
				return
			}
		}
	}
}
