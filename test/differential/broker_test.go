package differential_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	readWrite = protocol.PermRead | protocol.PermWrite

	v3_0_10 = protocol.V3_0_11 - 1
	v4_5_2  = protocol.Version(317) // what the Go client announces
	v4_9_7  = protocol.Version(407)
)

// broker makes up the requests of one broker process.
type broker struct {
	cluster, group, addr string
	id                   int64
	release              protocol.Version
	compress             bool
	zone                 string
	actingMaster         bool

	version       protocol.DataVersion
	topics        map[string]protocol.TopicConfig
	mappings      map[string]protocol.Mapping
	filterServers []string
}

var serial int

// unique returns a name that no spec has used. Java never forgets some things.
func unique(prefix string) string {
	serial++
	return fmt.Sprint(prefix, "-", serial)
}

// newBroker returns a 5.5.0 broker with a new address, and four queues of each topic.
func newBroker(cluster, group string, id int64, topics ...string) *broker {
	serial++
	b := &broker{
		cluster: cluster, group: group, id: id, release: protocol.CurrentVersion,
		addr:     fmt.Sprintf("127.%d.%d.%d:%d", serial/62500, serial/250%250, 1+serial%250, silentPort),
		version:  protocol.DataVersion{Counter: 1, Timestamp: 1_700_000_000_000},
		topics:   map[string]protocol.TopicConfig{},
		mappings: map[string]protocol.Mapping{},
	}
	for _, topic := range topics {
		b.setQueues(topic, 4)
	}
	return b
}

func (b *broker) setQueues(topic string, queues int32) {
	b.topics[topic] = protocol.TopicConfig{Name: topic, ReadQueues: queues, WriteQueues: queues, Perm: readWrite}
}

func (b *broker) makeStatic(topic string, epoch int64) {
	b.setQueues(topic, 2)
	b.mappings[topic] = protocol.Mapping{
		Topic: topic, BrokerName: b.group, Epoch: epoch, Scope: "__global__", TotalQueues: 4, QueueIDs: map[int32]int32{0: 0, 3: 1},
	}
}

func (b *broker) topicNames() []string { return slices.Sorted(maps.Keys(b.topics)) }

func (b *broker) request(code protocol.Code) *protocol.Command {
	command := request(code, "clusterName", b.cluster, "brokerName", b.group, "brokerAddr", b.addr, "brokerId", fmt.Sprint(b.id))
	command.Version = b.release
	return command
}

func (b *broker) unregistration() *protocol.Command { return b.request(protocol.UnregisterBroker) }

func (b *broker) versionQuery() *protocol.Command {
	return withBody(b.request(protocol.QueryDataVersion), must(json.Marshal(b.version)))
}

// registration names every topic.
func (b *broker) registration() *protocol.Command { return b.partialRegistration(b.topicNames()...) }

func (b *broker) partialRegistration(topics ...string) *protocol.Command {
	body := b.registrationBody(topics)
	command := with(withBody(b.request(protocol.RegisterBroker), body),
		"haServerAddr", "ha-of-"+b.addr, "compressed", fmt.Sprint(b.compress), "bodyCrc32", fmt.Sprint(protocol.Checksum(body)))
	if b.release >= protocol.V5_0_0 {
		with(command, "enableActingMaster", fmt.Sprint(b.actingMaster))
	}
	if b.zone != "" {
		with(command, "__ZONE_NAME", b.zone)
	}
	return command
}

func (b *broker) registrationBody(topics []string) []byte {
	serial++
	registration := protocol.Registration{
		DataVersion:        b.version,
		MappingDataVersion: protocol.DataVersion{Timestamp: int64(serial)},
		FilterServers:      b.filterServers,
	}
	for _, topic := range topics {
		registration.Topics = append(registration.Topics, b.topics[topic])
		if mapping, static := b.mappings[topic]; static {
			registration.Mappings = append(registration.Mappings, mapping)
		}
	}
	switch {
	case b.release < protocol.V3_0_11:
		var body struct{ TopicConfigSerializeWrapper json.RawMessage }
		must(0, json.Unmarshal(registration.Encode(), &body))
		return body.TopicConfigSerializeWrapper
	case b.compress:
		return registration.EncodeCompressed()
	default:
		return registration.Encode()
	}
}

// topicRegistration is what a broker with enableSingleTopicRegister sends for a new or changed topic.
func topicRegistration(topic protocol.TopicConfig, groups ...string) *protocol.Command {
	var route protocol.Route
	for _, group := range groups {
		route.Queues = append(route.Queues, protocol.Queues{
			BrokerName: group, Perm: topic.Perm, Read: topic.ReadQueues, Write: topic.WriteQueues, SysFlag: topic.SysFlag,
		})
	}
	return withBody(request(protocol.RegisterTopic, "topic", topic.Name), must(json.Marshal(route)))
}
