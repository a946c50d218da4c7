package membership

import (
	"fmt"
	"maps"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// About the most that a group with one broker costs, and a static topic's mapping.
const (
	groupBytes   = 8 << 10
	mappingBytes = 2 << 10
)

func (r *Replica) hasRoomFor(known *claim, b *Broker) bool {
	return r.groups[b.Name].withID(b.ID) != nil || known != nil && known.routed || r.routed < r.options.MaxBrokers
}

func (r *Replica) errTooManyBrokers() error {
	return fmt.Errorf("%w: maxBrokers is %d", ErrTooManyBrokers, r.options.MaxBrokers)
}

func (r *Replica) errTooManyTopics() error {
	return fmt.Errorf("%w: maxTopics is %d", route.ErrTooManyTopics, r.options.MaxTopics)
}

// reserve asks for the memory of what is new to a group. Its members cost nothing here, so that a full server
// still follows a restart and a fail-over.
func (r *Replica) reserve(name string, topics []route.Topic, mappings int, share memory.Share) error {
	if r.options.Reserve == nil {
		return nil
	}
	bytes := r.routes.Growth(name, topics)
	if g := r.groups[name]; g.isRouted() {
		mappings -= len(g.topics.mappings)
	} else {
		bytes += groupBytes
	}
	return r.options.Reserve(bytes+max(mappings, 0)*mappingBytes, share)
}

// fit cuts a registration down to what its group already has, if there is no memory for the rest. That is a shortage.
// A new group has nothing to keep, and is refused.
func (r *Replica) fit(reg *Registration, plan *report) (shortage, refusal error) {
	var topics []route.Topic
	if plan.visits {
		topics = reg.Topics
	}
	g, share := r.groups[reg.Name], memory.New
	if g != nil && !g.isRouted() {
		share = memory.Returning
	}
	err := r.reserve(reg.Name, topics, oneIf(plan.speaks)*len(reg.Mappings), share)
	if err == nil || !g.isRouted() {
		return nil, err
	}
	reg.Topics = r.routes.KeepHeld(reg.Name, topics)
	maps.DeleteFunc(reg.Mappings, func(topic string, _ protocol.Mapping) bool {
		_, isHeld := g.topics.mappings[topic]
		return !isHeld
	})
	return fmt.Errorf("the broker's new topics are left out, since %w", err), nil
}
