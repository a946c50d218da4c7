package route

import (
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/cespare/xxhash/v2"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// Queues describes a topic's queues on one broker group.
type Queues struct {
	Read    int32         `json:"read"`
	Write   int32         `json:"write"`
	Perm    protocol.Perm `json:"perm"`
	SysFlag int32         `json:"sysFlag"`
}

// Setting is what is known of a topic on one group.
type Setting struct {
	// Queues is what clients are told.
	Queues Queues `json:"queues"`
	// Reported is what the broker last said, if it has. It differs from Queues only under an edit.
	Reported    Queues `json:"reported"`
	WasReported bool   `json:"wasReported"`
	Edited      bool   `json:"edited"`
	// borrowed is set until the broker names the topic to this replica.
	borrowed bool
}

// shape is a Setting with its part of a reply. Millions of entries share a handful of shapes.
type shape struct {
	Setting
	encoded string
	hash    uint64
}

// shapes interns settings, sparing the shared table for the ones that an operation repeats.
type shapes map[Setting]unique.Handle[shape]

func (s shapes) of(setting Setting) unique.Handle[shape] {
	handle, seen := s[setting]
	if !seen {
		encoded := laxjson.AppendInt(nil, `"perm":`, int32(setting.Queues.Perm))
		encoded = laxjson.AppendInt(encoded, `,"readQueueNums":`, setting.Queues.Read)
		encoded = laxjson.AppendInt(encoded, `,"topicSysFlag":`, setting.Queues.SysFlag)
		encoded = append(laxjson.AppendInt(encoded, `,"writeQueueNums":`, setting.Queues.Write), "},"...)
		handle = unique.Make(shape{setting, string(encoded), xxhash.Sum64(encoded)})
		s[setting] = handle
	}
	return handle
}

// entry places a topic on a group, in two words.
type entry struct {
	group *group
	shape unique.Handle[shape]
}

type topic struct {
	name    string
	entries []entry // by broker name
	hash    uint64
	// namedBy is the last pass that named this topic: a set that needs no memory of its own.
	namedBy pass
	// next followed this topic when it was last named. Brokers keep their order, so it is a good guess.
	next *topic
}

type pass uint64

func (t *topic) find(g *group) (int, bool) {
	if len(t.entries) <= 16 { // comparing pointers is faster, as long as they are few
		if i := slices.IndexFunc(t.entries, func(e entry) bool { return e.group == g }); i >= 0 {
			return i, true
		}
	}
	return slices.BinarySearchFunc(t.entries, g.name, func(e entry, name string) int {
		return strings.Compare(e.group.name, name)
	})
}

func (t *topic) settingOn(g *group) (Setting, bool) {
	if i, found := t.find(g); found {
		return t.entries[i].shape.Value().Setting, true
	}
	return Setting{}, false
}

// put adds or replaces the topic's entry for g.
func (t *topic) put(g *group, handle unique.Handle[shape]) {
	if i, found := t.find(g); found {
		g.tally(t, t.entries[i].shape.Value(), -1)
		t.entries[i].shape = handle
	} else {
		t.entries = slices.Insert(t.entries, i, entry{g, handle})
		g.topics = append(g.topics, t)
	}
	g.tally(t, handle.Value(), +1)
}

// topicIndex holds each topic, and so each name, once.
type topicIndex struct {
	byName   map[string]*topic
	deleted  int // from byName, since it was built
	lastPass pass
}

func (x *topicIndex) newPass() pass {
	x.lastPass++
	return x.lastPass
}

// ensure returns the topic of that name. If it is new, the caller must put an entry in it.
func (x *topicIndex) ensure(name []byte) *topic {
	t := x.byName[string(name)]
	if t == nil {
		t = &topic{name: string(name), hash: xxhash.Sum64(name)}
		x.byName[t.name] = t
	}
	return t
}

// ensureAfter is ensure for the name that follows previous in a list. It mostly spares the map,
// whose every read misses the processor's cache.
func (x *topicIndex) ensureAfter(previous *topic, name []byte) *topic {
	if guess := previous.next; guess == nil || len(guess.entries) == 0 || guess.name != string(name) {
		previous.next = x.ensure(name)
	}
	return previous.next
}

// drop takes g out of those of its topics that match, and forgets the topics that are left empty.
func (x *topicIndex) drop(g *group, matches func(*topic) bool) {
	g.topics = slices.DeleteFunc(g.topics, func(t *topic) bool {
		if !matches(t) {
			return false
		}
		i, _ := t.find(g)
		g.tally(t, t.entries[i].shape.Value(), -1)
		g.dropMapping(t.name)
		if t.entries = slices.Delete(t.entries, i, i+1); len(t.entries) == 0 {
			delete(x.byName, t.name)
			x.deleted++
			t.next = nil // or one guess could keep a whole list alive
		}
		return true
	})
}

// compactTopics gives back the room of topics that have gone, which a Go map would keep.
// It waits for an eighth of them, so that each pays a fixed share of the copy.
func (t *Table) compactTopics() {
	if t.topics.deleted <= len(t.topics.byName)/8 {
		return
	}
	t.mu.Unlock() // lookups go on; changes wait on t.changing
	compact := maps.Collect(maps.All(t.topics.byName))
	t.mu.Lock()
	t.topics.byName, t.topics.deleted = compact, 0
}
