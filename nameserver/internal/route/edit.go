package route

import (
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// WipeWritePerm makes a group's topics read-only, and returns how many it has.
// Like every edit, it lasts until a registration with a new data version names the topic.
func (t *Table) WipeWritePerm(name string) int { return t.editPerms(name, withoutWrite) }

// AddWritePerm makes a group's topics readable and writable, and returns how many it has.
func (t *Table) AddWritePerm(name string) int {
	return t.editPerms(name, func(protocol.Perm) protocol.Perm { return protocol.PermRead | protocol.PermWrite })
}

func (t *Table) editPerms(name string, edit func(protocol.Perm) protocol.Perm) int {
	now := t.lock()
	defer t.unlock()
	g := t.groups[name]
	if g == nil {
		return 0
	}
	g.editPerms(edit)
	t.noteEdit(g, now)
	return len(g.topics)
}

func (g *group) editPerms(edit func(protocol.Perm) protocol.Perm) {
	shapes := shapes{}
	for _, topic := range g.topics {
		setting, _ := topic.settingOn(g)
		setting.Queues.Perm = edit(setting.Queues.Perm)
		setting.Edited = !setting.WasReported || setting.Queues != setting.Reported
		topic.put(g, shapes.of(setting))
	}
}

func (t *Table) noteEdit(g *group, now time.Time) {
	g.asOf, g.lender = now, ""
	t.revise()
}

// DeleteTopic removes a topic from one cluster, or from all if cluster is empty.
// A broker that still has it brings it back with its next registration.
func (t *Table) DeleteTopic(name, cluster string) {
	now := t.lock()
	defer t.unlock()
	deleted := t.topics.byName[name]
	if deleted == nil {
		return
	}
	for _, e := range slices.Clone(deleted.entries) {
		if cluster == "" || e.group.isIn(cluster) {
			t.topics.drop(e.group, func(topic *topic) bool { return topic == deleted })
			t.noteEdit(e.group, now)
		}
	}
}

// PutTopic adds or changes a topic on the groups named. If one is unknown, it changes nothing.
func (t *Table) PutTopic(name string, placements []protocol.Queues) error {
	now := t.lock()
	defer t.unlock()
	if slices.ContainsFunc(placements, func(q protocol.Queues) bool { return t.groups[q.BrokerName] == nil }) {
		return nil // as Java does: the broker's first registration is still to come
	}
	if !t.hasRoomFor([]Topic{{Name: []byte(name)}}) {
		return t.errTooManyTopics()
	}
	for _, q := range placements {
		g, topic := t.groups[q.BrokerName], t.topics.ensure([]byte(name))
		setting, _ := topic.settingOn(g)
		setting.Queues, setting.Edited, setting.borrowed = Queues{q.Read, q.Write, q.Perm, q.SysFlag}, true, false
		topic.put(g, shapes{}.of(setting))
		t.noteEdit(g, now)
	}
	return nil
}
