package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"namesrv.dev/operator/nameserver/protocol"
)

const readWrite = protocol.PermRead | protocol.PermWrite

// topic is one of a cluster's.
type topic struct {
	protocol.TopicConfig
	messageType string
	// lacking has a bit for each master, modulo 64, that does not hold it.
	lacking uint64
}

// cluster has topics in the proportions of one in production, where consumer groups far outnumber the topics that they read.
type cluster struct {
	name string
	// topics are in the order of a Java hash map, but for the last, which is the one that changes.
	topics []topic
	// asked are those that clients look up: all but the dead letters.
	asked []string
	texts [][]byte
}

// encoded returns the text of each topic.
func (c *cluster) encoded() [][]byte {
	for len(c.texts) < len(c.topics) {
		c.texts = append(c.texts, c.topics[len(c.texts)].appendTo(nil))
	}
	return c.texts
}

type clusterKey struct{ number, topics int }

// clusters spares the memory and the time of making one for each server.
var clusters = map[clusterKey]*cluster{}

func clusterOf(number, topics int) *cluster {
	key := clusterKey{number, topics}
	if clusters[key] != nil {
		return clusters[key]
	}
	c, dice := &cluster{name: fmt.Sprint("cluster-", number)}, rand.New(rand.NewPCG(uint64(number), 0))
	for n := topics - 1; n >= 0; n-- {
		t := newTopic(number, n, dice)
		if c.topics = append(c.topics, t); !strings.HasPrefix(t.Name, "%DLQ%") {
			c.asked = append(c.asked, t.Name)
		}
	}
	slices.SortFunc(c.topics[:topics-1], func(a, b topic) int { return cmp.Compare(javaBucket(a.Name), javaBucket(b.Name)) })
	clusters[key] = c
	return c
}

// newTopic makes 20% ordinary topics, 55% for retries and 25% for dead letters. A broker has one of those only if a message died there.
func newTopic(cluster, n int, dice *rand.Rand) topic {
	service := []string{"orders", "payments", "inventory-sync", "notification", "risk", "customer-profile-events"}[dice.IntN(6)]
	t := topic{TopicConfig: protocol.TopicConfig{ReadQueues: 1, WriteQueues: 1, Perm: readWrite}}
	switch kind := n % 20; {
	case kind < 4:
		t.Name = fmt.Sprintf("%s-region-%02d-topic-%d", service, cluster, n)
		t.ReadQueues = []int32{1, 2, 4, 4, 8, 8, 8, 16, 16, 32, 64}[dice.IntN(11)]
		t.WriteQueues, t.messageType = t.ReadQueues, []string{"", "", "NORMAL", "NORMAL", "NORMAL", "FIFO", "DELAY", "TRANSACTION"}[dice.IntN(8)]
		if dice.IntN(50) == 0 {
			t.Perm = protocol.PermRead
		}
	case kind < 15:
		t.Name = fmt.Sprintf("%%RETRY%%GID_%s_region_%02d_consumer_%d", service, cluster, n)
	default:
		t.Name = fmt.Sprintf("%%DLQ%%GID_%s_region_%02d_consumer_%d", service, cluster, n)
		t.lacking = dice.Uint64() & dice.Uint64() &^ 1 // a quarter of the masters, and never the first
	}
	return t
}

func javaBucket(name string) uint16 {
	var hash uint32
	for _, c := range name {
		hash = 31*hash + uint32(c)
	}
	return uint16(hash ^ hash>>16)
}

// appendTo writes the topic as a 5.x broker does.
func (t *topic) appendTo(table []byte) []byte {
	attributes := ""
	if t.messageType != "" {
		attributes = `"message.type":"` + t.messageType + `"`
	}
	return fmt.Appendf(table, `"%s":{"attributes":{%s},"order":%t,"perm":%d,"readQueueNums":%d,"topicFilterType":"SINGLE_TAG","topicName":"%[1]s","topicSysFlag":0,"writeQueueNums":%[6]d}`,
		t.Name, attributes, t.messageType == "FIFO", t.Perm, t.ReadQueues, t.WriteQueues)
}
