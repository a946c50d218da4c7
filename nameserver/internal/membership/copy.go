package membership

import (
	"cmp"
	"maps"
	"time"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// Topics is all that a replica knows of one group's topics.
type Topics struct {
	// Generation is that of the bulletin's Group, or a later one.
	Generation uint64
	Edits      Edits
	Batches    []Batch
	Mappings   map[string]Mapping
	// Version is the leader's, and ChangedAt the last report or edit. Only the first wire format has them.
	Version   protocol.DataVersion
	ChangedAt time.Time
}

// Batch names the topics that share a setting. Only its basis is merged.
type Batch struct {
	Setting route.Setting
	Names   []string
}

// Topics returns a group's topics for a peer, or nil if the group is not routed.
func (r *Replica) Topics(name string) *Topics {
	r.lock()
	defer r.unlock()
	g := r.groups[name]
	if !g.isRouted() {
		return nil
	}
	t := g.topics
	lent := &Topics{Generation: t.generation, Edits: t.edits, Mappings: maps.Clone(t.mappings), Version: g.leader().Version, ChangedAt: t.changedAt}
	lent.Edits.Deleted = maps.Clone(t.edits.Deleted)
	batchOf := map[route.Setting]int{}
	for topic, setting := range r.routes.Settings(name) {
		i, seen := batchOf[setting]
		if !seen {
			i, batchOf[setting] = len(lent.Batches), len(lent.Batches)
			lent.Batches = append(lent.Batches, Batch{Setting: setting})
		}
		lent.Batches[i].Names = append(lent.Batches[i].Names, topic)
	}
	return lent
}

// MergeTopics takes in a group's topics from a peer, all or none.
func (r *Replica) MergeTopics(from, name string, lent *Topics) error {
	var named []route.Topic
	for _, batch := range lent.Batches {
		for _, topic := range batch.Names {
			named = append(named, route.Topic{Name: []byte(topic)})
		}
	}

	now := r.lock()
	defer r.unlock()
	g, p := r.groups[name], r.peers[from]
	if !g.isRouted() || p == nil || p.latest == nil {
		return nil
	}
	if limit := r.options.MaxTopics; !r.routes.HasRoomFor(named, limit) || len(lent.Mappings) > limit || len(lent.Edits.Deleted) > limit {
		return r.errTooManyTopics()
	}
	if err := r.reserve(name, named, len(lent.Mappings), memory.Borrowed); err != nil {
		g.topics.copyAt(from).refusedAt = now
		return err
	}
	t, before := g.topics, r.routes.Summary(name).TopicsDigest
	edited := t.edits.merge(&lent.Edits)
	// Topics first, so that none that stays is missing for a moment.
	for _, batch := range lent.Batches {
		r.mergeTopics(g, named[:len(batch.Names)], func(route.Queues) route.Basis { return batch.Setting.Basis }, now)
		named = named[len(batch.Names):]
	}
	for topic, m := range lent.Mappings {
		if r.mergeMapping(g, topic, m) {
			r.changed(g, now)
		}
	}
	if edited {
		r.rederive(g, now)
	}
	*t.copyAt(from) = peerCopy{boot: p.latest.Boot, merged: lent.Generation}
	if edited || r.routes.Summary(name).TopicsDigest != before {
		g.askForTopics()
		r.news.publish()
	}
	return nil
}

// askForTopics has the broker's next report applied in full, since what it said last may have been overruled.
func (g *group) askForTopics() {
	if h := g.leader().claim.hold; h != nil {
		h.table, h.resync = route.Fingerprint{}, max(h.resync, resyncNeeded)
	}
}

// mergeTopics merges facts about some of a group's topics, which have the same stamps.
func (r *Replica) mergeTopics(g *group, named []route.Topic, basisOf func(route.Queues) route.Basis, now time.Time) {
	t := g.topics
	// Put needs topics that are alike, and one that was once deleted is not.
	byVoid := map[stamp.Stamp][]route.Topic{t.edits.Cleared: named}
	if len(t.edits.Deleted) > 0 {
		clear(byVoid)
		for _, topic := range named {
			void := max(t.edits.Cleared, t.edits.Deleted[string(topic.Name)])
			byVoid[void] = append(byVoid[void], topic)
		}
	}
	for void, alike := range byVoid {
		if b := without(basisOf(route.Queues{}), void); b.NamedAt == 0 && b.PutAt == 0 {
			continue
		}
		changed := r.routes.Put(g.name, alike, func(old route.Setting, queues route.Queues) route.Setting {
			b := mergeBases(old.Basis, basisOf(queues))
			t.latest = max(t.latest, b.NamedAt, b.PutAt, b.EditsEnded)
			return cmp.Or(t.derive(b, void), old)
		})
		if changed > 0 {
			r.changed(g, now)
		}
	}
}
