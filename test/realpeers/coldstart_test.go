package realpeers_test

import (
	"context"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

// everything is all that a name server tells clients.
type everything struct {
	Brokers map[string]protocol.BrokerGroup
	Routes  map[string]protocol.Route
}

func (o observer) everything() (everything, error) {
	info, err := o.ClusterInfo(context.Background())
	if err != nil {
		return everything{}, err
	}
	all := everything{info.Brokers, map[string]protocol.Route{}}
	topics, err := o.topics()
	for _, topic := range topics {
		route, err := o.route(topic)
		if err != nil {
			return all, err
		}
		all.Routes[topic] = sorted(route)
	}
	return all, err
}

// firstAnswer returns the first route that a replica gives, and reports how long that took.
func firstAnswer(replica *harness.NameServer, topic string, since time.Time) protocol.Route {
	GinkgoHelper()
	Eventually(replica.Output).WithPolling(10 * time.Millisecond).Should(ContainSubstring("Giving routes"))
	route := must(observe(replica).route(topic))
	AddReportEntry("first answer after", time.Since(since).Round(time.Millisecond))
	return sorted(route)
}

func awaitRoster(replicas []*harness.NameServer, brokers ...*harness.Server) {
	GinkgoHelper()
	for _, replica := range replicas {
		for _, broker := range brokers {
			Eventually(os.ReadFile).WithArguments(replica.KVFile() + ".roster").Should(ContainSubstring(broker.Addr))
		}
	}
}

// The replicas move to ports that no broker knows, so all that they route comes from asking.
var _ = Describe("A set that has lost every replica asks stock brokers", Ordered, func() {
	const acting = "--supportActingMaster=true"
	var (
		replicas                   []*harness.NameServer
		master, slave, old, secure *harness.Server
		registered                 everything
	)

	BeforeAll(func() {
		openLab()
		replicas = must(lab.Replicas(3, acting))
		list := harness.AddressList(replicas...)
		enforcing := []string{"tls.server.mode=enforcing", "rocketmq.zone=west"}
		together(
			func() { master, slave = startActingPair(list, "registerNameServerPeriod=10000") },
			func() { old = startOldBroker(list, "brokerName=broker-b") },
			func() {
				secure = must(lab.Broker(harness.Java{NameServers: list, Properties: enforcing, Config: []string{"brokerName=broker-c", "brokerPermission=4"}}))
			},
		)
		createTopic("orders", 4, master, old)
		callBroker(old, createTopicCode, "topic", "write-only", "defaultTopic", "TBW102", "perm", "2", "readQueueNums", "1",
			"writeQueueNums", "1", "topicFilterType", "SINGLE_TAG", "topicSysFlag", "1", "order", "false")
		sendToBroker(old, &protocol.Command{Code: updateConfigCode, Body: []byte("brokerPermission=4\n")})
		sendToBroker(master, staticTopic())

		table := observe(replicas[0])
		Eventually(table.brokers).Should(Equal(addresses{
			"broker-a": {0: master.Addr, 1: slave.Addr}, "broker-b": {0: old.Addr}, "broker-c": {0: secure.Addr},
		}))
		Eventually(table.queues).WithArguments("write-only").Should(ConsistOf(queuesOn("broker-b", 1, protocol.PermRead)))
		Eventually(table.route).WithArguments("static").Should(HaveField("Mappings", HaveKeyWithValue("broker-a", HaveField("QueueIDs", HaveLen(1)))))
		Eventually(func() string { return string(callBroker(slave, allTopicConfigCode).Body) }).Should(ContainSubstring(`"orders"`))
		awaitRoster(replicas, master, slave, old, secure)
		registered = must(table.everything())
		Expect(registered.Brokers["broker-c"].Zone).To(Equal("west"))
	})

	// move returns the first replica's first route of a topic.
	move := func(count int, topic string) protocol.Route {
		GinkgoHelper()
		harness.KillAll(replicas)
		killed := time.Now()
		replicas = must(lab.Move(replicas[:count], acting))
		return firstAnswer(replicas[0], topic, killed)
	}

	DescribeTable("and gives just what they had registered", func(count int) {
		Expect(move(count, "orders")).To(Equal(registered.Routes["orders"]))
		for _, replica := range replicas {
			firstAnswer(replica, "orders", time.Now())
			Expect(observe(replica).everything()).To(Equal(registered))
		}
	}, Entry("with three replicas", 3), Entry("with one", 1))

	It("follows their topics, and keeps them past their lease, though they do not register", func() {
		move(1, "orders")
		table := observe(replicas[0])
		createTopic("later", 2, master)
		Eventually(table.queues).WithArguments("later").Should(ConsistOf(queuesOn("broker-a", 2, readWrite)))
		Expect(replicas[0].Output()).NotTo(ContainSubstring("reason=registered"))
		Consistently(table.route, actingMasterLease+2*time.Second).WithArguments("orders").Should(WithTransform(sorted, Equal(registered.Routes["orders"])))
	})

	It("drops one that dies afterwards", func() {
		move(1, "orders")
		secure.Kill()
		Eventually(observe(replicas[0]).brokers).WithTimeout(registrationPeriod / 2).ShouldNot(HaveKey("broker-c"))
	})

	It("leaves out those that died meanwhile, and lets the slave act, read-only", func() {
		harness.KillAll(replicas)
		master.Kill()
		old.Kill()
		route := move(1, "orders")
		Expect(holdersIn(route)).To(Equal(addresses{"broker-a": {0: slave.Addr}}))
		Expect(route.Queues).To(ConsistOf(queuesOn("broker-a", 4, protocol.PermRead)))
	})
})

// staticTopic has two logical queues. The second has moved on to another broker.
func staticTopic() *protocol.Command {
	home := func(broker, generation, queue string) string {
		return `{"bname":"` + broker + `","gen":` + generation + `,"queueId":` + queue + `,"logicOffset":` + generation + `,"startOffset":0,"endOffset":-1}`
	}
	request := &protocol.Command{Code: createStaticTopicCode, Body: []byte(`{"topic":"static","bname":"broker-a","epoch":7,"totalQueues":2,` +
		`"scope":"__global__","hostedQueues":{0:[` + home("broker-a", "0", "1") + `],1:[` + home("broker-a", "0", "0") + `,` + home("broker-z", "1", "0") + `]}}`)}
	for key, value := range map[string]string{
		"topic": "static", "defaultTopic": "TBW102", "perm": "6", "readQueueNums": "2", "writeQueueNums": "2",
		"topicFilterType": "SINGLE_TAG", "topicSysFlag": "0", "order": "false",
	} {
		request.Fields.Set(key, value)
	}
	return request
}
