package nameserver_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A broker's lease", func() {
	It("is renewed by a registration that is refused for one topic too many", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.MaxTopics = len(Broker("a").Topics) })
		broker := registerOn(replica, "a", "heartbeatTimeoutMillis", "2000")
		Consistently(func(g Gomega) {
			g.Expect(broker.Call(With(Registration("a", "one-more"), "heartbeatTimeoutMillis", "2000"))).To(BeAnswered(protocol.SystemError, "maxTopics"))
			g.Expect(replica.Routed()).To(ConsistOf(addressA))
		}, 3*time.Second, 50*time.Millisecond).Should(Succeed())
	})

	DescribeTable("is said to have ended when the broker hangs, though its connection times out first", func(idleSeconds int, lease string) {
		replica := StartReplica(func(c *nameserver.Config) {
			c.ServerChannelMaxIdleTimeSeconds, c.ScanNotActiveBrokerInterval = idleSeconds, 60_000
		})
		registerOn(replica, "a", "heartbeatTimeoutMillis", lease)
		Eventually(replica.Log("Broker left")).Should(ConsistOf(HaveSuffix("reason=lease_expired")))
	},
		Entry("at the same time, as by default", 1, "1000"),
		Entry("well before", 1, "120000"),
	)

	It("keeps a replica warm by heartbeats alone, while another borrowed broker lapses", func() {
		set := StartSet(2, func(c *nameserver.Config) { c.RegistrationPeriodSeconds = 1 })
		registerOn(set[0], "a", "heartbeatTimeoutMillis", "5000")
		registerOn(set[0], "b", "heartbeatTimeoutMillis", "5000")
		expectRouted(set, addressA, addressB)
		set[0].Stop()

		heartbeats := Dial(set[1].Address)
		Eventually(func() ([]string, error) {
			Expect(heartbeats.Call(BrokerRequest(protocol.BrokerHeartbeat, "a"))).To(BeAccepted())
			Expect(set[1].Get("/readyz")).To(Equal("200 ok\n"))
			return set[1].Routed()
		}).Should(ConsistOf(addressA))
	})
})
