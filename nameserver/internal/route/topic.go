package route

import (
	"iter"
	"maps"

	"github.com/cespare/xxhash/v2"
)

type topic struct {
	name string
	// placement is nil once the topic has gone.
	placement *placement
	hash      uint64
	id        topicID
	use       use
	// next followed this topic when it was last named. Brokers keep their order, so it is a good guess.
	next *topic
}

// topicID is how a group lists a topic. Millions of pointers would take twice the room, and most of the collector's time.
type topicID uint32

// entryOn returns the topic's entry for a group that holds it.
func (t *topic) entryOn(g *group) entry { return entry{g, t.placement.shapeOn(g)} }

// topicIndex holds each topic, and so each name, once.
type topicIndex struct {
	byName  map[string]*topic
	byID    []*topic
	freeIDs []topicID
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

// add returns a new topic, which the caller must place.
func (x *topicIndex) add(name []byte) *topic {
	t := &topic{name: string(name), hash: xxhash.Sum64(name), id: topicID(len(x.byID))}
	if last := len(x.freeIDs) - 1; last >= 0 {
		t.id, x.freeIDs = x.freeIDs[last], x.freeIDs[:last]
	} else {
		x.byID = append(x.byID, nil)
	}
	x.byName[t.name], x.byID[t.id] = t, t
	return t
}

// of goes through a group's topics.
func (x *topicIndex) of(g *group) iter.Seq[*topic] {
	return func(yield func(*topic) bool) {
		for _, id := range g.topics {
			if !yield(x.byID[id]) {
				return
			}
		}
	}
}

func (x *topicIndex) forget(t *topic) {
	x.byID[t.id], x.freeIDs = nil, append(x.freeIDs, t.id)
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
