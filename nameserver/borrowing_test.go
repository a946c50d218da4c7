package nameserver_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const borrowed = `namesrv_brokers{origin="borrowed"}`

// stock registers a broker with some replicas, and not again within a spec.
func stock(broker client.Broker, replicas ...*Replica) *client.Registrar {
	GinkgoHelper()
	connections := Connect(client.Options{}, Addresses(replicas)...)
	return Register(connections, broker, client.RegistrarOptions{Period: time.Hour})
}

func expectRouted(set []*Replica, addresses ...string) {
	GinkgoHelper()
	for _, replica := range set {
		Eventually(replica.Routed).Should(ConsistOf(addresses), replica.Address)
	}
}

var _ = Describe("A set of replicas", func() {
	It("serves at once at a first install", func() {
		for _, replica := range StartSet(3) {
			Expect(replica.Get("/readyz")).To(Equal("200 ok\n"))
			Expect(replica.Routed()).To(BeEmpty())
			Eventually(replica.Metric(`namesrv_peers{state="warm"}`)).Should(BeEquivalentTo(2))
		}
	})

	It("grows from 1 to 3 and 5, and shrinks again, with a broker that knows only the first", func(ctx context.Context) {
		set, broker := NewSet(5, peerSecret("a-secret-of-this-set")), Broker("a")
		set[0].Start()
		registrar := stock(broker, set[0])
		whole, err := set[0].Route("orders")
		Expect(err).NotTo(HaveOccurred())
		var readers []*Reader
		for _, replica := range set {
			readers = append(readers, replica.Read(Equal(whole)))
		}
		expectToFollow := func(size int, topic string) {
			broker.Topics = append(broker.Topics, Topics(topic)...)
			Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
			for i, replica := range set[:size] {
				Eventually(replica.Route).WithArguments(topic).Should(HaveField("Brokers", whole.Brokers))
				readers[i].AwaitAnswer()
			}
		}

		set[1].Start()
		set[2].Start()
		expectToFollow(3, "at-three")
		set[3].Start()
		set[4].Start()
		expectToFollow(5, "at-five")
		Expect(set[4].Metric(borrowed)()).To(BeEquivalentTo(1))
		Expect(set[4].Log("Broker joined", "reason=borrowed")()).To(HaveLen(1))

		Expect(Connect(client.Options{}, set[0].Address).DeleteTopic(ctx, "at-three", "")).To(HaveLen(1))
		Eventually(Dial(set[4].Address).Call).WithArguments(Lookup("at-three")).Should(BeAnswered(protocol.TopicNotExist, ""))

		set[4].Stop()
		set[3].Stop()
		expectToFollow(3, "at-three-again")
	})

	Describe("with a broker", func() {
		var set []*Replica
		BeforeEach(func() { set = StartSet(3) })

		It("that is cut off from one, keeps it routed there until it leaves the others", func() {
			connections := []*Wire{registerOn(set[0], "a"), registerOn(set[1], "a"), registerOn(set[2], "a")}
			// A replica that has seen the second broker has seen what its peer held before.
			registerOn(set[0], "b")
			expectRouted(set, addressA, addressB)
			reader := set[2].Read(HaveField("Brokers", HaveLen(2)))

			Expect(connections[2].Close()).To(Succeed())
			Eventually(set[2].Metric(borrowed)).Should(BeEquivalentTo(2))
			Expect(connections[0].Call(Registration("a", "new"))).To(BeAccepted())
			Expect(connections[1].Call(Registration("a", "new"))).To(BeAccepted())
			Eventually(set[2].Route).WithArguments("new").Should(HaveField("Brokers", HaveLen(1)))
			reader.AwaitAnswer()
			reader.Stop()

			Expect(connections[0].Close()).To(Succeed())
			Expect(connections[1].Close()).To(Succeed())
			expectRouted(set, addressB)
		})

		DescribeTable("that two of them hear, drops it everywhere", func(reason, lease string, leave func(*Wire)) {
			first, second := registerOn(set[0], "a", "heartbeatTimeoutMillis", lease), registerOn(set[1], "a", "heartbeatTimeoutMillis", lease)
			Eventually(set[2].Log("Broker joined")).Should(HaveLen(1))
			leave(first)
			leave(second)
			expectRouted(set)
			for _, replica := range set {
				// A feed that was on its way may lend the broker once more, until the next one.
				Eventually(replica.Log("Broker left")).Should(HaveEach(HaveSuffix("reason=" + reason)))
				Expect(replica.Get("/readyz")).To(Equal("200 ok\n"))
			}
		},
			Entry("when its connections close", "connection_closed", "120000", func(w *Wire) { w.Close() }),
			Entry("when it unregisters", "unregistered", "120000", func(w *Wire) { w.Send(BrokerRequest(protocol.UnregisterBroker, "a")) }),
			Entry("when its lease ends", "lease_expired", "1500", func(*Wire) {}),
		)

		It("that asks before it registers, has it register with a replica that restarted", func() {
			broker := Connect(client.Options{}, Addresses(set)...)
			Register(broker, Broker("a"), client.RegistrarOptions{QueryFirst: true, Period: 100 * time.Millisecond})
			set[0].Stop()
			set[0].Start()
			Eventually(set[0].Metric(`namesrv_brokers{origin="first_hand"}`)).Should(BeEquivalentTo(1))
		})

		It("spreads an edit that is sent to one replica", func(ctx context.Context) {
			stock(Broker("a"), set...)
			Expect(Connect(client.Options{}, set[0].Address).WipeWritePerm(ctx, "a")).To(HaveLen(1))
			for _, replica := range set {
				Eventually(replica.Route).WithArguments("orders").Should(HaveField("Queues", HaveEach(HaveField("Perm", protocol.PermRead))))
				Eventually(replica.Metric("namesrv_disagreeing_peers")).Should(BeZero())
			}
		})
	})

	It("spreads a key-value write to the file of a replica that was down", func() {
		set := StartSet(2)
		set[1].Stop()
		Expect(Dial(set[0].Address).Call(PutKV("missed", "value"))).To(BeAccepted())
		set[1].Start()
		Expect(Content(set[1].Config.KVConfigPath)).To(ContainSubstring(`"missed":"value"`))
	})

	DescribeTable("shows a disagreement that one replica's limit keeps up", func(limit Setting, change *protocol.Command) {
		set := NewSet(2)
		limit(&set[1].Config)
		set[0].Start()
		set[1].Start()
		registerOn(set[0], "a")
		expectRouted(set, addressA)
		Expect(Dial(set[0].Address).Call(change)).To(BeAccepted())
		Eventually(set[0].Metric("namesrv_disagreeing_peers")).Should(BeEquivalentTo(1))
		Consistently(set[0].Metric("namesrv_disagreeing_peers"), time.Second).Should(BeEquivalentTo(1))
	},
		Entry("on brokers", func(c *nameserver.Config) { c.MaxBrokers = 1 }, Registration("b")),
		Entry("on the key-value config", func(c *nameserver.Config) { c.MaxKVBytes = 1024 }, PutKV("large", strings.Repeat("v", 2000))),
	)
})
