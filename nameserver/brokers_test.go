package nameserver_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A broker", func() {
	var replica *Replica
	BeforeEach(func() { replica = StartReplica() })

	DescribeTable("comes and goes with one log line each", func(reason string, leave func(broker *Wire)) {
		registerOn(replica, "b")
		broker := registerOn(replica, "a")
		Expect(broker.Call(Registration("a"))).To(BeAccepted())
		Expect(replica.Routed()).To(ConsistOf(addressA, addressB))

		leave(broker)
		Eventually(replica.Routed).ShouldNot(ContainElement(addressA))
		Expect(replica.Routed()).To(ContainElement(addressB))
		Eventually(replica.Metric(fmt.Sprintf("namesrv_broker_removals_total{reason=%q}", reason))).Should(BeEquivalentTo(1))
		Expect(replica.Log("address=" + addressA)()).To(HaveExactElements(
			HaveSuffix(`"Broker joined" cluster=east broker=a id=0 address=a.invalid:10911 reason=registered`),
			HaveSuffix(`"Broker left" cluster=east broker=a id=0 address=a.invalid:10911 reason=`+reason)))
	},
		Entry("when it unregisters", "unregistered", func(broker *Wire) { broker.Send(BrokerRequest(protocol.UnregisterBroker, "a")) }),
		Entry("when its connection closes", "connection_closed", func(broker *Wire) { broker.Close() }),
		Entry("when it sends a bad frame", "connection_closed", func(broker *Wire) { broker.SendBytes(frame(7, "{}")) }),
		Entry("when it falls silent, which also closes its connection", "lease_expired", func(broker *Wire) {
			Expect(broker.Call(With(Registration("a"), "heartbeatTimeoutMillis", "200"))).To(BeAccepted())
			broker.ExpectClosed()
		}),
		Entry("when another address takes its place", "replaced", func(*Wire) { registerOn(replica, "a", "brokerAddr", "moved.invalid:1") }),
	)

	It("outlives its lease on either kind of heartbeat", func() {
		a, b := registerOn(replica, "a", "heartbeatTimeoutMillis", "1500"), registerOn(replica, "b", "heartbeatTimeoutMillis", "1500")
		registerOn(replica, "silent", "heartbeatTimeoutMillis", "1700")
		Eventually(func() ([]string, error) {
			a.Send(oneWay(BrokerRequest(protocol.BrokerHeartbeat, "a")))
			b.Send(oneWay(WithBody(BrokerRequest(protocol.QueryDataVersion, "b"), "{}")))
			return replica.Routed()
		}).WithPolling(50 * time.Millisecond).Should(ConsistOf(addressA, addressB))
	})

	It("goes with all others of its connection", func() {
		container := registerOn(replica, "a")
		Expect(container.Call(Registration("b"))).To(BeAccepted())
		Expect(container.Close()).To(Succeed())
		Eventually(replica.Routed).Should(BeEmpty())
	})

	It("leaves nothing behind if it closes before it has read the reply", func() {
		broker := Dial(replica.Address)
		broker.Send(Registration("a", Names(1000)...))
		Expect(broker.Close()).To(Succeed())
		Eventually(replica.Log("Broker left")).Should(HaveLen(1))
		Expect(replica.Metric("namesrv_topics")()).To(BeZero())
	})

	DescribeTableSubtree("that has registered again", func(address string) {
		var old, current *Wire
		BeforeEach(func() { old, current = registerOn(replica, "a"), registerOn(replica, "a", "brokerAddr", address) })

		It("is not removed by a late close of its old connection", func() {
			Expect(old.Close()).To(Succeed())
			Eventually(replica.Metric("namesrv_connections")).Should(BeEquivalentTo(1))
			Expect(replica.Routed()).To(ConsistOf(address))
			Expect(current.Close()).To(Succeed())
			Eventually(replica.Routed).Should(BeEmpty())
		})

		It("is not removed by a late unregistration on its old connection", func() {
			Expect(old.Call(BrokerRequest(protocol.UnregisterBroker, "a"))).To(BeAccepted())
			Expect(replica.Routed()).To(ConsistOf(address))
		})
	},
		Entry("from the same address", addressA),
		Entry("from a new address", "moved.invalid:10911"),
	)

	It("may unregister over a new connection", func() {
		registerOn(replica, "a")
		Expect(Dial(replica.Address).Call(BrokerRequest(protocol.UnregisterBroker, "a"))).To(BeAccepted())
		Expect(replica.Routed()).To(BeEmpty())
	})

	It("may compress a body and flag it as plain, as 5.x does", func() {
		Expect(Dial(replica.Address).Call(With(compressed("a", "orders", "new"), "compressed", "false"))).To(BeAccepted())
		Expect(replica.Routed()).To(ConsistOf(addressA))
	})
})
