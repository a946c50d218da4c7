package harness

import (
	"bytes"
	"fmt"
	"net"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// What a name server asks a broker.
const (
	GetAllTopicConfig protocol.Code = 21
	GetBrokerConfig   protocol.Code = 26
)

// BrokerSecret is in every BrokerConfig, as keys are in a real one.
const BrokerSecret = "a-secret-of-the-broker"

// BrokerConfig is a stand-in's reply to GetBrokerConfig. It is as long as a stock 5.5.0 broker's.
func BrokerConfig(b client.Broker) []byte {
	host, port, _ := net.SplitHostPort(b.Address)
	permission := protocol.PermRead | protocol.PermWrite
	if b.Perm != nil {
		permission = *b.Perm
	}
	config := fmt.Appendf(nil, "brokerClusterName=%s\nbrokerName=%s\nbrokerId=%d\nbrokerIP1=%s\nbrokerIP2=%[4]s\nlistenPort=%s\n"+
		"haListenPort=10912\nbrokerPermission=%d\nenableSlaveActingMaster=%t\nbrokerNotActiveTimeoutMillis=10000\n"+
		"innerClientAuthenticationCredentials={\"secretKey\":%q}\n",
		b.Cluster, b.Name, b.ID, host, port, permission, b.ActingMaster, BrokerSecret)
	for i := range 560 {
		config = fmt.Appendf(config, "anotherSettingOfItsOwn%d=10000\n", i)
	}
	return config
}

// AllTopicConfig is a stand-in's reply to GetAllTopicConfig: a registration's topics, without what is around them.
func AllTopicConfig(registration protocol.Registration) []byte {
	return TopicsIn(registration.Encode())
}

// TopicsIn is AllTopicConfig for a body that is already encoded.
func TopicsIn(registration []byte) []byte {
	_, topics, _ := bytes.Cut(registration, []byte(`"topicConfigSerializeWrapper":`))
	return bytes.TrimSuffix(topics, []byte("}"))
}
