package realpeers_test

import (
	"context"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A 5.5.0 master with a slave, beside a 4.9.7 broker", Ordered, ContinueOnFailure, func() {
	var (
		server             *harness.NameServer
		table              observer
		master, slave, old *harness.Server
	)

	BeforeAll(func() {
		openLab()
		server = must(lab.NameServer("--supportActingMaster=true", "--notifyMinBrokerIdChanged=true"))
		table = observe(server)
		together(
			func() { master, slave = startActingPair(server.Addr) },
			func() { old = startOldBroker(server.Addr, "brokerName=broker-b") },
		)
		createTopic("orders", 4, master, old)
		createTopic("go-orders", 4, master, old)
		createTopic("replicated", 1, master)
	})

	It("is routed whole", func() {
		whole := addresses{"broker-a": {0: master.Addr, 1: slave.Addr}, "broker-b": {0: old.Addr}}
		Eventually(table.brokers).Should(Equal(whole))
		Eventually(table.holders).WithArguments("orders").Should(Equal(whole))
		Expect(table.queues("orders")).To(ConsistOf(queuesOn("broker-a", 4, readWrite), queuesOn("broker-b", 4, readWrite)))
	})

	It("carries the messages of both Java clients", func() {
		together(
			func() { exchange(harness.Java{Version: harness.V5, NameServers: server.Addr}, "orders") },
			func() { exchange(harness.Java{Version: harness.V4, NameServers: server.Addr}, "orders") },
		)
	})

	It("carries the messages of the Go client, which must tell the master from the slave", func() {
		sent, taken := sendWithGo(server.Addr, "go-orders", 96)
		Expect(taken).To(Equal(map[string]int{"broker-a": 48, "broker-b": 48}))
		Eventually(receiveWithGo(server.Addr, "go-orders")).Should(ConsistOf(sent))
	})

	It("tells the slave where to replicate from", func() {
		sendWithGo(server.Addr, "replicated", 10)
		Eventually(func() (int, error) {
			return strconv.Atoi(callBroker(slave, maxOffsetCode, "topic", "replicated", "queueId", "0").Fields.Get("offset"))
		}).Should(Equal(10))
	})

	It("carries messages through the 5.5.0 proxy", func() {
		createTopic("proxied", 2, master)
		proxy := must(lab.Proxy(harness.Java{NameServers: server.Addr}))
		defer proxy.Kill()
		reader := must(client.New(context.Background(), client.FromList(proxy.Addr), client.Options{Timeout: patience}))
		defer reader.Close()
		Eventually(observer{reader}.holders).WithArguments("proxied").
			Should(HaveKeyWithValue("broker-a", HaveKeyWithValue(int64(0), proxy.Addr)))
		exchange(harness.Java{NameServers: proxy.Addr}, "proxied")
	})

	It("loses a broker that shuts down", func() {
		Expect(old.Stop()).To(Succeed())
		Eventually(table.brokers).ShouldNot(HaveKey("broker-b"))
		Expect(table.queues("orders")).To(ConsistOf(queuesOn("broker-a", 4, readWrite)))
	})

	It("notifies the slave of its master's death, and routes readers to it", func() {
		Eventually(func() string { // the slave copies topics from its master every few seconds
			return string(callBroker(slave, allTopicConfigCode).Body)
		}).Should(ContainSubstring(`"replicated"`))
		master.Kill()
		Eventually(table.holders).WithArguments("replicated").Should(Equal(addresses{"broker-a": {0: slave.Addr}}))
		Expect(table.queues("replicated")).To(ConsistOf(queuesOn("broker-a", 1, protocol.PermRead)))
		Expect(table.brokers()).To(Equal(addresses{"broker-a": {1: slave.Addr}}))
		Eventually(slave.Logs).Should(MatchRegexp(`min broker id changed, prev \d, new 1`), "logged for a notice only")
		Expect(lab.Messages(harness.Java{NameServers: server.Addr}, "receive", "replicated", "10")).To(ContainSubstring("received 10"))
	})

	It("hands the group back to the master when it returns", Label("slow"), func() {
		master.Kill()
		Expect(master.Start()).To(Succeed())
		Eventually(table.holders).WithArguments("replicated").Should(Equal(addresses{"broker-a": {0: master.Addr, 1: slave.Addr}}))
		Eventually(table.queues).WithArguments("replicated").Should(ConsistOf(queuesOn("broker-a", 1, readWrite)))
		exchange(harness.Java{NameServers: server.Addr}, "replicated")
	})
})
