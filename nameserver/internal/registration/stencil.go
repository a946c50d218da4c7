package registration

import (
	"bytes"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// defaultQueues stands in for whatever a topic leaves out.
var defaultQueues = route.Queues{Read: 16, Write: 16, Perm: protocol.PermRead | protocol.PermWrite}

// stencil is the text around a topic's name. A broker's topics are of a few kinds, and those
// of one kind differ only in their names, so comparing text saves parsing it.
type stencil struct {
	before, after []byte
	queues        route.Queues
}

// stencils holds the kinds of topic seen in a table. A kind moves up a place each time that it fits, so the commonest come first.
type stencils struct {
	kinds [48]stencil
	cut   int
}

func (s *stencils) readTopic(r *laxjson.Reader) route.Topic {
	text := r.Rest()
	for i := range s.cut {
		if kind := &s.kinds[i]; bytes.HasPrefix(text, kind.before) {
			if name, fits := kind.read(r); fits {
				topic := route.Topic{Name: name, Queues: kind.queues}
				if i > 0 {
					s.kinds[i-1], *kind = *kind, s.kinds[i-1]
				}
				return topic
			}
		}
	}
	topic, kind := parseTopic(r)
	if kind.before != nil {
		s.cut = min(s.cut+1, len(s.kinds))
		s.kinds[s.cut-1] = kind
	}
	return topic
}

// read consumes a topic that begins as the stencil does, if the rest fits too.
func (s *stencil) read(r *laxjson.Reader) (name []byte, fits bool) {
	trial := *r
	trial.Advance(len(s.before))
	if trial.Null() {
		return nil, false
	}
	if name = trial.Bytes(); !bytes.HasPrefix(trial.Rest(), s.after) {
		return nil, false
	}
	trial.Advance(len(s.after))
	*r = trial
	return name, true
}

func parseTopic(r *laxjson.Reader) (topic route.Topic, kind stencil) {
	topic.Queues = defaultQueues
	text := r.Rest()
	var fromName, afterName []byte
	for key := range r.Object() {
		switch string(key) {
		case "topicName":
			fromName = r.Rest()
			topic.Name = r.Bytes()
			afterName = r.Rest()
		case "readQueueNums":
			topic.Queues.Read = r.Int32()
		case "writeQueueNums":
			topic.Queues.Write = r.Int32()
		case "perm":
			topic.Queues.Perm = protocol.Perm(r.Int32())
		case "topicSysFlag":
			topic.Queues.SysFlag = r.Int32()
		}
	}
	if fromName == nil {
		return topic, stencil{}
	}
	upTo := func(from, rest []byte) []byte { return from[:len(from)-len(rest)] }
	return topic, stencil{upTo(text, fromName), upTo(afterName, r.Rest()), topic.Queues}
}
