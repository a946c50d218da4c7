package client

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"namesrv.dev/operator/nameserver/protocol"
)

// Queue is one queue of a topic.
type Queue struct {
	// Topic, BrokerName and ID name the queue as Java's MessageQueue does.
	// The BrokerName of a static topic's queues is a made-up one, which stays when they move.
	Topic      string
	BrokerName string
	ID         int32
	// Group is the broker group that holds the queue, and Master the address of its master.
	// Either is empty if there is none just now.
	Group, Master string
}

// topicRoute turns a route into queues, by the rules of Java's client.
type topicRoute struct {
	protocol.Route
	topic string
}

func (r topicRoute) publishQueues() (queues []Queue, err error) {
	if r.OrderTopicConf != "" {
		return r.orderedQueues()
	}
	if len(r.Mappings) > 0 {
		return r.staticQueues(), nil
	}
	for _, group := range r.Queues {
		if group.Perm&protocol.PermWrite != 0 && r.master(group.BrokerName) != "" {
			queues = append(queues, r.queuesOf(group.BrokerName, group.Write)...)
		}
	}
	return queues, nil
}

// consumeQueues need no master: slaves serve reads.
func (r topicRoute) consumeQueues() (queues []Queue) {
	if len(r.Mappings) > 0 {
		return r.staticQueues()
	}
	for _, group := range r.Queues {
		if group.Perm&protocol.PermRead != 0 {
			queues = append(queues, r.queuesOf(group.BrokerName, group.Read)...)
		}
	}
	return queues
}

// orderedQueues ignore permissions and outages: a key must keep its queue, or order is lost.
func (r topicRoute) orderedQueues() (queues []Queue, err error) {
	for entry := range strings.SplitSeq(strings.TrimRight(r.OrderTopicConf, ";"), ";") {
		group, text, _ := strings.Cut(entry, ":")
		count, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("ORDER_TOPIC_CONFIG of topic %q: %q is not brokerName:queueCount", r.topic, entry)
		}
		queues = append(queues, r.queuesOf(group, int32(count))...)
	}
	return queues, nil
}

// staticQueues gives each logical queue to the group that claims it in the latest epoch.
func (r topicRoute) staticQueues() (queues []Queue) {
	oldestFirst := slices.SortedFunc(maps.Values(r.Mappings), func(a, b protocol.Mapping) int {
		return cmp.Or(cmp.Compare(a.Epoch, b.Epoch), strings.Compare(a.BrokerName, b.BrokerName))
	})
	byScope := map[string][]Queue{}
	for _, mapping := range oldestFirst {
		if mapping.TotalQueues > int32(len(byScope[mapping.Scope])) {
			byScope[mapping.Scope] = r.queuesOf(logicalBrokerName(mapping.Scope), mapping.TotalQueues)
		}
	}
	for _, mapping := range oldestFirst {
		for id := range mapping.QueueIDs {
			if scope := byScope[mapping.Scope]; id >= 0 && int(id) < len(scope) {
				scope[id].Group, scope[id].Master = mapping.BrokerName, r.master(mapping.BrokerName)
			}
		}
	}
	queues = slices.Concat(slices.Collect(maps.Values(byScope))...)
	slices.SortFunc(queues, func(a, b Queue) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), strings.Compare(a.BrokerName, b.BrokerName))
	})
	return queues
}

func logicalBrokerName(scope string) string {
	if scope == "__global__" {
		scope = "global__"
	}
	return "__syslo__" + scope
}

func (r topicRoute) queuesOf(brokerName string, count int32) (queues []Queue) {
	group := r.group(brokerName)
	for id := range count {
		queues = append(queues, Queue{r.topic, brokerName, id, group.Name, group.Addresses[protocol.MasterID]})
	}
	return queues
}

func (r topicRoute) master(brokerName string) string {
	return r.group(brokerName).Addresses[protocol.MasterID]
}

func (r topicRoute) group(name string) protocol.BrokerGroup {
	for _, group := range r.Brokers {
		if group.Name == name {
			return group
		}
	}
	return protocol.BrokerGroup{}
}
