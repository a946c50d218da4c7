package membership

import (
	"cmp"
	"fmt"

	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// Mapping is a static topic's mapping on one group, and when it was reported.
type Mapping struct {
	protocol.Mapping
	At stamp.Stamp
}

// compareContent is in no useful order, but in the same one on every replica.
func (m Mapping) compareContent(other Mapping) int {
	return cmp.Compare(fmt.Sprint(m.Mapping), fmt.Sprint(other.Mapping))
}

// mergeMapping keeps the later of two mappings, and reports whether that changed the routes.
func (r *Replica) mergeMapping(g *group, topic string, m Mapping) (changed bool) {
	t := g.topics
	old, exists := t.mappings[topic]
	content := m.compareContent(old)
	if m.At <= t.edits.voidThrough(topic) || cmp.Or(cmp.Compare(m.At, old.At), content) <= 0 {
		return false
	}
	if t.mappings == nil {
		t.mappings = map[string]Mapping{}
	}
	t.mappings[topic], t.latest = m, max(t.latest, m.At)
	if changed = !exists || content != 0; changed {
		r.routes.SetMapping(g.name, topic, m.Mapping)
	}
	return changed
}
