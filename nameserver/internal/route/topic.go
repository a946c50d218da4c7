package route

import "maps"

type topic struct {
	name string
	// placement is nil once the topic has gone.
	placement *placement
	hash      uint64
	use       use
	// next followed this topic when it was last named. Brokers keep their order, so it is a good guess.
	next *topic
}

// entryOn returns the topic's entry for a group that holds it.
func (t *topic) entryOn(g *group) entry { return entry{g, t.placement.shapeOn(g)} }

// topicIndex holds each topic, and so each name, once.
type topicIndex struct {
	byName  map[string]*topic
	deleted int // from byName, since it was built
}

// after returns the topic of a name that follows previous in a list, or nil. It mostly spares the map,
// whose every read misses the processor's cache.
func (x *topicIndex) after(previous *topic, name []byte) *topic {
	if guess := previous.next; guess != nil && guess.placement != nil && guess.name == string(name) {
		return guess
	}
	return x.byName[string(name)]
}

func (x *topicIndex) forget(t *topic) {
	delete(x.byName, t.name)
	x.deleted++
	t.next = nil // or one guess could keep a whole list alive
}

// Compact gives back the room of topics that have gone, which a Go map would keep.
// It waits for an eighth of them, so that each pays a fixed share of the copy.
func (t *Table) Compact() {
	if t.topics.deleted <= len(t.topics.byName)/8 {
		return
	}
	// While lookups go on: only the writer changes them.
	byName, placed := maps.Collect(maps.All(t.topics.byName)), maps.Collect(maps.All(t.placements))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.topics.byName, t.topics.deleted, t.placements = byName, 0, placed
}
