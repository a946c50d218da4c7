package realpeers_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A broker's way to register", func() {
	BeforeEach(openLab)

	// The restart leaves the server empty, so that only a periodic registration can refill it.
	DescribeTable("brings every topic, at once and again after the server restarts",
		func(version string, config ...string) {
			server := must(lab.NameServer())
			table := observe(server)
			broker := must(lab.Broker(harness.Java{
				Version: version, NameServers: server.Addr, Config: append(config, "registerNameServerPeriod=10000"),
			}))
			Eventually(table.topics).Should(ContainElements("TBW102", cluster, "broker-a"))
			var created []string
			for i := range 7 {
				created = append(created, fmt.Sprint("topic-", i))
				createTopic(created[i], i+1, broker)
			}
			expectAll := func() {
				for i, topic := range created {
					Eventually(table.queues).WithArguments(topic).Should(ConsistOf(queuesOn("broker-a", int32(i+1), readWrite)))
				}
			}
			expectAll()
			server.Kill()
			Expect(server.Start()).To(Succeed())
			expectAll()
		},
		Entry("compressed and split, by 5.5.0", harness.V5, "compressedRegister=true", "enableSplitRegistration=true", "splitRegistrationSize=3"),
		Entry("compressed, by 5.5.0", Label("slow"), harness.V5, "compressedRegister=true"),
		Entry("compressed, by 4.9.7", Label("slow"), harness.V4, "compressedRegister=true"),
		Entry("split", Label("slow"), harness.V5, "enableSplitRegistration=true", "splitRegistrationSize=3"),
		Entry("only when the data version differs", Label("slow"), harness.V5, "forceRegister=false"),
	)

	It("can start with a few new topics, from a broker that sends the rest only when asked", Label("slow"), func() {
		server := must(lab.NameServer("--registrationPeriodSeconds=10"))
		table := observe(server)
		broker := startBroker(server.Addr, "forceRegister=false", "registerNameServerPeriod=10000")
		Eventually(table.topics).Should(ContainElement("TBW102"))

		// This is repeated if the broker's periodic query happens to come first.
		Eventually(func(g Gomega) {
			server.Kill()
			g.Expect(server.Start()).To(Succeed())
			sendToBroker(broker, &protocol.Command{Code: createTopicsCode, Body: []byte(`{"topicConfigList":[{"topicName":"a"},{"topicName":"b"}]}`)})
			g.Eventually(table.topics, 5*time.Second).Should(ConsistOf("a", "b"))
		}).Should(Succeed())
		Eventually(table.topics).Should(ContainElements("a", "b", "TBW102"))
	})

	It("can be topic by topic, with the server dropping what the broker deletes", func() {
		server := must(lab.NameServer("--deleteTopicWithBrokerRegistration=true"))
		table := observe(server)
		// Without its timer wheel, a broker cannot delete a topic.
		broker := startBroker(server.Addr, "enableSingleTopicRegister=true", "registerNameServerPeriod=10000", "timerWheelEnable=true")
		createTopic("kept", 2, broker)
		createTopic("deleted", 2, broker)
		createTopic("kept", 3, broker)
		Eventually(table.queues).WithArguments("kept").Should(ConsistOf(queuesOn("broker-a", 3, readWrite)))
		Expect(table.topics()).To(ContainElements("deleted", "TBW102"))

		callBroker(broker, deleteTopicCode, "topic", "deleted")
		Eventually(func() error { _, err := table.route("deleted"); return err }).Should(MatchError(client.ErrNotFound))
		Expect(table.topics()).To(ContainElements("kept", "TBW102"))
	})
})

var _ = Describe("Brokers under a Java controller", Label("slow"), func() {
	BeforeEach(openLab)

	It("are routed through a fail-over, and through the old master's return as a slave", func() {
		server := must(lab.NameServer())
		table, java := observe(server), harness.Java{NameServers: server.Addr}
		controller := must(lab.Controller(harness.Java{}))
		config := []string{
			"enableControllerMode=true", "controllerAddr=" + controller.Addr, "brokerId=-1", "brokerRole=SLAVE", "allAckInSyncStateSet=true",
		}
		first := startBroker(server.Addr, config...)
		Eventually(table.brokers).Should(Equal(addresses{"broker-a": {0: first.Addr}}))
		second := startBroker(server.Addr, config...)
		createTopic("orders", 4, first, second)
		Eventually(table.holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {0: first.Addr, 2: second.Addr}}))
		admin := must(lab.Admin(java))
		Eventually(admin.Run).WithArguments("getSyncStateSet", "-a", controller.Addr, "-c", cluster).
			Should(MatchRegexp(`#SyncStateSetNums\s+2`))
		Expect(admin.Run("getBrokerEpoch", "-c", cluster)).To(ContainSubstring(first.Addr))
		Expect(lab.Messages(java, "send", "orders", "50", "before")).To(ContainSubstring("sent 50"))

		first.Kill()
		Eventually(table.holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {protocol.MasterID: second.Addr}}))
		Eventually(table.queues).WithArguments("orders").Should(ConsistOf(queuesOn("broker-a", 4, readWrite)))
		Expect(lab.Messages(java, "send", "orders", "50", "after")).To(ContainSubstring("sent 50"))
		Expect(lab.Messages(java, "receive", "orders", "100")).To(ContainSubstring("received 100"))

		Expect(first.Start()).To(Succeed())
		Eventually(table.holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {0: second.Addr, 1: first.Addr}}))
	})
})
