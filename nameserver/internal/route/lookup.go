package route

import (
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/protocol"
)

// membershipPrefix starts the topics from which brokers read their group's real ids.
const membershipPrefix = "rmq_sys_SYNC_BROKER_MEMBER_"

// Query asks for a topic's route.
type Query struct {
	Topic   []byte
	Dialect Dialect
	// ActingMaster shows a slave as the master of a group that has lost its own.
	ActingMaster bool
	// Zone, if set, leaves out the groups of other zones, unless they have no master.
	Zone      string
	OrderConf string
	// At, if set, is kept as the time at which the topic was last asked for.
	At time.Time

	// AppendRoute sets Found to the table's own copy of the topic's name, and Spared to a drained group that it left open.
	Found, Spared string
}

// AppendRoute appends the reply to a lookup, joined from parts that were encoded when they changed.
func (t *Table) AppendRoute(dst []byte, q *Query) (body []byte, found bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	topic := t.topics.byName[string(q.Topic)]
	if topic == nil {
		return dst, false
	}
	if q.Found = topic.name; !q.At.IsZero() {
		topic.use.note(t.secondOf(q.At))
	}
	acting := q.ActingMaster && !strings.HasPrefix(topic.name, membershipPrefix)
	entries := t.withAbsentees(topic)
	if q.Zone != "" {
		entries = inZone(entries, q.Zone, acting)
	}

	dst = append(dst, `{"brokerDatas":[`...)
	for _, e := range entries {
		if acting && e.isPromoted() {
			dst = append(dst, e.group.encoded.promoted[q.Dialect]...)
		} else {
			dst = append(dst, e.group.encoded.brokerData[q.Dialect]...)
		}
	}
	dst = append(laxjson.Close(dst, ']'), `,"filterServerTable":{`...)
	for _, e := range entries {
		if servers := e.group.encoded.filterServers; servers != nil {
			dst = append(dst, servers...)
		}
	}
	dst = laxjson.Close(dst, '}')
	if q.OrderConf != "" {
		dst = laxjson.AppendString(append(dst, `,"orderTopicConf":`...), q.OrderConf)
	}
	dst = append(dst, `,"queueDatas":[`...)
	for _, e := range entries {
		dst = append(append(dst, e.group.encoded.queuesStart...), e.masked(entries, q)...)
	}
	return append(topic.appendMappings(laxjson.Close(dst, ']'), q.Dialect), '}'), true
}

func (e entry) isPromoted() bool {
	return e.group.encoded.promoted[Legacy] != nil && e.shape.Value().Queues.Perm&protocol.PermWrite == 0
}

func inZone(entries []entry, zone string, acting bool) (kept []entry) {
	for _, e := range entries {
		hasMaster := e.group.hasMaster() || acting && e.isPromoted()
		if !hasMaster || strings.EqualFold(e.group.zone, zone) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (t *topic) appendMappings(dst []byte, dialect Dialect) []byte {
	start := len(dst)
	for _, e := range t.placement.entries {
		if len(e.group.mappings) == 0 {
			continue
		}
		if m := e.group.mappings[t.name]; m != nil {
			if len(dst) == start {
				dst = append(dst, `,"topicQueueMappingByBroker":{`...)
			}
			dst = append(dst, m.encoded[dialect]...)
		}
	}
	if len(dst) == start {
		return dst
	}
	return laxjson.Close(dst, '}')
}
