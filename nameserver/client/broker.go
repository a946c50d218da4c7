package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"namesrv.dev/operator/nameserver/protocol"
)

// Broker is what a broker tells the name servers about itself.
type Broker struct {
	// Cluster, Name and Address are required, and fixed for the life of a Registrar.
	Cluster, Name, Address string
	// ID is protocol.MasterID for the group's master.
	ID int64
	// HAAddress is where slaves replicate from.
	HAAddress string
	Zone      string
	// ActingMaster lets a slave of this group stand in for a lost master.
	ActingMaster bool
	// StateVersion decides between two addresses that claim one ID: the higher wins.
	StateVersion int64
	// Perm, if set, is the broker's own permission. It masks that of each topic.
	Perm *protocol.Perm

	Topics        []protocol.TopicConfig
	Mappings      []protocol.Mapping
	FilterServers []string
}

// identity is the part of a Broker that never changes.
type identity struct{ cluster, name, address string }

func (b Broker) identity() identity { return identity{b.Cluster, b.Name, b.Address} }

func (b Broker) validate() error {
	if b.Cluster == "" || b.Name == "" || b.Address == "" {
		return errors.New("a broker needs a Cluster, a Name and an Address")
	}
	for _, topic := range b.Topics {
		// The compressed form separates its values with spaces.
		if topic.Name == "" || strings.Contains(topic.Name, " ") {
			return fmt.Errorf("topic name %q is empty or holds a space", topic.Name)
		}
	}
	return nil
}

func (b Broker) maskedTopics() []protocol.TopicConfig {
	const readWrite = protocol.PermRead | protocol.PermWrite
	if b.Perm == nil || *b.Perm&readWrite == readWrite {
		return b.Topics
	}
	topics := slices.Clone(b.Topics)
	for i := range topics {
		topics[i].Perm &= *b.Perm
	}
	return topics
}

// brokerRequests are all the requests for one state of a broker, encoded once.
type brokerRequests struct {
	identity                               identity
	register, query, heartbeat, unregister *protocol.Command
	// introduce is set for a broker with exactly one topic. A server that does not know the broker takes
	// that for a partial update and refuses it, until this registration without topics has come first.
	introduce *protocol.Command
}

func (b Broker) requests(version protocol.DataVersion, options RegistrarOptions) *brokerRequests {
	version.StateVersion = b.StateVersion
	requests := &brokerRequests{
		identity:   b.identity(),
		register:   b.registration(version, options),
		query:      b.query(version),
		heartbeat:  b.query(version), // unlike BrokerHeartbeat, 4.9 understands it too
		unregister: b.request(protocol.UnregisterBroker),
	}
	requests.heartbeat.Flag = protocol.FlagOneWay
	if len(b.Topics) == 1 {
		b.Topics, version.Counter = nil, 0
		requests.introduce = b.registration(version, options)
	} else if options.OneWay {
		requests.register.Flag = protocol.FlagOneWay
	}
	return requests
}

func (b Broker) request(code protocol.Code) *protocol.Command {
	return newRequest(code, fields{
		"clusterName": b.Cluster, "brokerName": b.Name, "brokerAddr": b.Address, "brokerId": strconv.FormatInt(b.ID, 10),
	})
}

func (b Broker) query(version protocol.DataVersion) *protocol.Command {
	request := b.request(protocol.QueryDataVersion)
	request.Body, _ = json.Marshal(version) // three integers always encode
	return request
}

func (b Broker) registration(version protocol.DataVersion, options RegistrarOptions) *protocol.Command {
	body := protocol.Registration{DataVersion: version, Topics: b.maskedTopics(), Mappings: b.Mappings, FilterServers: b.FilterServers}
	request := b.request(protocol.RegisterBroker)
	if options.Compress {
		request.Body = body.EncodeCompressed()
	} else {
		request.Body = body.Encode()
	}
	request.Fields.Set("compressed", strconv.FormatBool(options.Compress))
	request.Fields.Set("bodyCrc32", strconv.Itoa(int(protocol.Checksum(request.Body))))
	request.Fields.Set("haServerAddr", b.HAAddress)
	request.Fields.Set("enableActingMaster", strconv.FormatBool(b.ActingMaster))
	if b.Zone != "" {
		request.Fields.Set("__ZONE_NAME", b.Zone)
	}
	if options.Lease > 0 {
		request.Fields.Set("heartbeatTimeoutMillis", strconv.FormatInt(options.Lease.Milliseconds(), 10))
	}
	return request
}
