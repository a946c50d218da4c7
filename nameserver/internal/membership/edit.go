package membership

import (
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// WipeWritePerm makes a group's topics read-only, and returns how many it has.
// Like every edit, it lasts until a registration with a new data version names the topic.
func (r *Replica) WipeWritePerm(name string) int {
	return r.editPerms(name, func(e *Edits) *stamp.Stamp { return &e.Wiped })
}

// AddWritePerm makes a group's topics readable and writable, and returns how many it has.
func (r *Replica) AddWritePerm(name string) int {
	return r.editPerms(name, func(e *Edits) *stamp.Stamp { return &e.Restored })
}

func (r *Replica) editPerms(name string, kind func(*Edits) *stamp.Stamp) int {
	now := r.lock()
	defer r.unlock()
	g := r.groups[name]
	if !g.isRouted() {
		return 0
	}
	r.editGroup(g, kind(&g.topics.edits), now)
	return r.routes.Summary(name).Topics
}

func (r *Replica) editGroup(g *group, kind *stamp.Stamp, now time.Time) {
	*kind = r.stampEdit(g)
	r.rederive(g, now)
}

// stampEdit returns the stamp for a new edit of a group, and tells the peers.
func (r *Replica) stampEdit(g *group) stamp.Stamp {
	r.clock.Witness(g.topics.latest)
	g.topics.edits.Last = r.clock.Next()
	r.news.publish()
	return g.topics.edits.Last
}

// DeleteTopic removes a topic from one cluster, or from all if cluster is empty.
// A broker that still has it brings it back with its next registration.
func (r *Replica) DeleteTopic(topic, cluster string) {
	now := r.lock()
	defer r.unlock()
	for _, name := range r.routes.Remove(topic, cluster) {
		g := r.groups[name]
		r.noteDeletion(g, topic, r.stampEdit(g))
		r.changed(g, now)
	}
}

// deleteWhere deletes some of a group's topics, as of a stamp that is later than their facts.
func (r *Replica) deleteWhere(g *group, at stamp.Stamp, now time.Time, matches func(route.Basis) bool) {
	var deleted []string
	r.routes.Rewrite(g.name, func(topic string, old route.Setting) route.Setting {
		if !matches(old.Basis) {
			return old
		}
		deleted = append(deleted, topic)
		return route.Setting{}
	})
	for _, topic := range deleted {
		r.noteDeletion(g, topic, at)
	}
	if len(deleted) > 0 {
		r.changed(g, now)
		r.news.publish()
	}
}

// noteDeletion sees to what is left of a topic that has gone from a group's routes.
func (r *Replica) noteDeletion(g *group, topic string, at stamp.Stamp) {
	t := g.topics
	if _, mapped := t.mappings[topic]; mapped {
		delete(t.mappings, topic)
		r.routes.RemoveMapping(g.name, topic)
	}
	if r.options.HasPeers && len(t.edits.Deleted) < r.options.MaxTopics {
		t.edits.delete(topic, max(at, t.edits.Deleted[topic]))
	}
}

// PutTopic adds or changes a topic on the groups named. If one is unknown, it changes nothing.
func (r *Replica) PutTopic(topic string, placements []protocol.Queues) error {
	now := r.lock()
	defer r.unlock()
	if slices.ContainsFunc(placements, func(q protocol.Queues) bool { return !r.groups[q.BrokerName].isRouted() }) {
		return nil // as Java does: the broker's first registration is still to come
	}
	named := []route.Topic{{Name: []byte(topic)}}
	if !r.routes.HasRoomFor(named, r.options.MaxTopics) {
		return r.errTooManyTopics()
	}
	for _, q := range placements {
		if err := r.reserve(q.BrokerName, named, 0, memory.New); err != nil {
			return err
		}
	}
	for _, q := range placements {
		g := r.groups[q.BrokerName]
		at := r.stampEdit(g)
		put := route.Topic{Name: []byte(topic), Queues: route.Queues{Read: q.Read, Write: q.Write, Perm: q.Perm, SysFlag: q.SysFlag}}
		r.mergeTopics(g, []route.Topic{put}, func(queues route.Queues) route.Basis { return route.Basis{Put: queues, PutAt: at} }, now)
		r.changed(g, now)
	}
	return nil
}
