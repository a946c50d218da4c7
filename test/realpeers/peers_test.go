package realpeers_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	cluster   = "DefaultCluster"
	readWrite = protocol.PermRead | protocol.PermWrite

	// Requests to brokers.
	commitOffsetCode      protocol.Code = 15
	createTopicCode       protocol.Code = 17
	createTopicsCode      protocol.Code = 18
	allTopicConfigCode    protocol.Code = 21
	updateConfigCode      protocol.Code = 25
	maxOffsetCode         protocol.Code = 30
	deleteTopicCode       protocol.Code = 215
	createStaticTopicCode protocol.Code = 513
)

// addresses holds the members of broker groups, by name and id.
type addresses map[string]map[int64]string

// observer reads the table of one name server.
type observer struct{ *client.Client }

func observe(server *harness.NameServer) observer { return observeWith(server, nil) }

func observeWith(server *harness.NameServer, config *tls.Config) observer {
	GinkgoHelper()
	reader := must(client.New(context.Background(), client.FromList(server.Addr), client.Options{TLS: config, Timeout: patience}))
	DeferCleanup(reader.Close)
	return observer{reader}
}

func (o observer) brokers() (addresses, error) {
	info, err := o.ClusterInfo(context.Background())
	found := addresses{}
	for name, group := range info.Brokers {
		found[name] = group.Addresses
	}
	return found, err
}

func (o observer) route(topic string) (protocol.Route, error) {
	return o.Route(context.Background(), topic)
}

func (o observer) holders(topic string) (addresses, error) {
	route, err := o.route(topic)
	return holdersIn(route), err
}

func holdersIn(route protocol.Route) addresses {
	found := addresses{}
	for _, group := range route.Brokers {
		found[group.Name] = group.Addresses
	}
	return found
}

func (o observer) queues(topic string) ([]protocol.Queues, error) {
	route, err := o.route(topic)
	return route.Queues, err
}

func (o observer) topics() ([]string, error) { return o.Topics(context.Background(), "") }

func queuesOn(group string, count int32, perm protocol.Perm) protocol.Queues {
	return protocol.Queues{BrokerName: group, Read: count, Write: count, Perm: perm}
}

func startBroker(nameServers string, config ...string) *harness.Server {
	GinkgoHelper()
	return must(lab.Broker(harness.Java{NameServers: nameServers, Config: config}))
}

func startOldBroker(nameServers string, config ...string) *harness.Server {
	GinkgoHelper()
	return must(lab.Broker(harness.Java{Version: harness.V4, NameServers: nameServers, Config: config}))
}

// startActingPair starts "broker-a": a master, and a slave that may act for it. Both live on a 10 s lease.
func startActingPair(nameServers string, config ...string) (master, slave *harness.Server) {
	GinkgoHelper()
	config = append(config, "enableSlaveActingMaster=true", "totalReplicas=2", "skipPreOnline=true", "slaveReadEnable=true")
	// The master registers first, or the slave would rightly act for it meanwhile. Booting is not
	// enough: a 5.x broker that has yet to probe its name servers skips its first registration.
	master = startBroker(nameServers, config...)
	Eventually(master.Logs).Should(ContainSubstring("Registering current broker to name server completed"))
	return master, startBroker(nameServers, append(config, "brokerId=1", "brokerRole=SLAVE")...)
}

// callBroker does what mqadmin would, without the cost of a JVM.
func callBroker(broker *harness.Server, code protocol.Code, fields ...string) *protocol.Command {
	GinkgoHelper()
	request := &protocol.Command{Code: code}
	for field := range slices.Chunk(fields, 2) {
		request.Fields.Set(field[0], field[1])
	}
	return sendToBroker(broker, request)
}

func sendToBroker(broker *harness.Server, request *protocol.Command) *protocol.Command {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn := must(client.Dial(ctx, broker.Addr, client.Options{Timeout: patience}))
	defer conn.Close()
	reply := must(conn.Call(ctx, request))
	Expect(reply.Code).To(Equal(protocol.Success), reply.Remark)
	return reply
}

func createTopic(topic string, queues int, brokers ...*harness.Server) {
	GinkgoHelper()
	for _, broker := range brokers {
		callBroker(broker, createTopicCode, "topic", topic, "defaultTopic", "TBW102", "perm", fmt.Sprint(readWrite),
			"readQueueNums", fmt.Sprint(queues), "writeQueueNums", fmt.Sprint(queues),
			"topicFilterType", "SINGLE_TAG", "topicSysFlag", "0", "order", "false")
	}
}

// exchange has a Java producer and consumer pass 100 messages.
func exchange(java harness.Java, topic string) {
	GinkgoHelper()
	Expect(lab.Messages(java, "exchange", topic, "100", java.Version+"-")).
		To(And(ContainSubstring("sent 100"), ContainSubstring("received 100")))
}
