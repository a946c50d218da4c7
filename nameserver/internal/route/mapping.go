package route

import (
	"maps"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// mapping is a static topic's mapping on one group, with its member of a reply.
type mapping struct {
	encoded [len(dialects)][]byte
	hash    uint64
}

func newMapping(from protocol.Mapping) *mapping {
	m := new(mapping)
	for _, dialect := range dialects {
		text := append(laxjson.AppendString(nil, from.BrokerName), `:{"bname":`...)
		text = append(laxjson.AppendString(text, from.BrokerName), `,"currIdMap":{`...)
		for _, id := range slices.Sorted(maps.Keys(from.QueueIDs)) {
			text = append(laxjson.AppendInt(dialect.appendKey(text, int64(id)), "", from.QueueIDs[id]), ',')
		}
		text = strconv.AppendBool(append(laxjson.Close(text, '}'), `,"dirty":`...), from.Dirty)
		text = laxjson.AppendInt(text, `,"epoch":`, from.Epoch)
		text = laxjson.AppendString(append(text, `,"scope":`...), from.Scope)
		text = laxjson.AppendString(append(text, `,"topic":`...), from.Topic)
		m.encoded[dialect] = append(laxjson.AppendInt(text, `,"totalQueues":`, from.TotalQueues), "},"...)
	}
	m.hash = xxhash.Sum64(m.encoded[Legacy])
	return m
}

// SetMapping gives a static topic its mapping on a group.
func (t *Table) SetMapping(name, topic string, to protocol.Mapping) {
	m := newMapping(to)
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.groups[name]
	g.removeMapping(topic)
	if g.mappings == nil {
		g.mappings = map[string]*mapping{}
	}
	g.mappings[topic] = m
	g.tally(xxhash.Sum64String(topic), m.hash, +1)
}

// RemoveMapping undoes SetMapping.
func (t *Table) RemoveMapping(name, topic string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.groups[name].removeMapping(topic)
}

func (g *group) removeMapping(topic string) {
	if m := g.mappings[topic]; m != nil {
		g.tally(xxhash.Sum64String(topic), m.hash, -1)
		delete(g.mappings, topic)
	}
}
