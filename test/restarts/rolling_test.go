package restarts_test

import (
	"context"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = DescribeTableSubtree("Through rolling restarts", func(signal syscall.Signal) {
	var replicas set
	BeforeEach(func() { replicas = startSet() })
	expectNoChange := func() {
		GinkgoHelper()
		replicas.expectAnswers(Equal(replicas.route()), func() { replicas.roll(signal) })
	}

	It("every answer is the whole route", func() {
		for _, name := range []string{"a", "b", "c", "d"} {
			master := Broker(name)
			master.Topics = append(master.Topics, Topics(Names(2000)...)...)
			replicas.register(master, client.RegistrarOptions{})
			replicas.register(slaveOf(master), client.RegistrarOptions{})
		}
		Expect(replicas[0].Routed()).To(HaveLen(8))
		expectNoChange()
		for _, replica := range replicas {
			Expect(replica.Metric("namesrv_topics")()).To(BeEquivalentTo(2002))
			Expect(replica.Log("Broker left")()).To(BeEmpty())
		}
	})

	It("a wiped write permission stays wiped, when its broker registers again too", func(ctx context.Context) {
		broker := Connect(client.Options{}, replicas[0].Address, replicas[1].Address, replicas[2].Address)
		for result := range broker.Broadcast(ctx, Registration("a")) {
			Expect(result.Err).NotTo(HaveOccurred())
		}
		Expect(replicas.connect().WipeWritePerm(ctx, "a")).To(HaveLen(3))
		expectNoChange()
		for result := range broker.Broadcast(ctx, Registration("a")) {
			Expect(result.Err).NotTo(HaveOccurred())
		}
		Expect(replicas.route().Queues).To(ConsistOf(HaveField("Perm", protocol.PermRead)))
	})

	It("a topic that was deleted while a replica was down does not come back", func(ctx context.Context) {
		broker := Broker("a")
		change := replicas.register(broker, client.RegistrarOptions{})
		replicas[2].End(signal)
		broker.Topics = Topics("orders", "other")
		change(broker)
		Expect(replicas[:2].connect().DeleteTopic(ctx, "payments", "")).To(HaveLen(2))
		replicas[2].Start()
		expectNoChange()
		for _, replica := range replicas {
			Expect(replica.Route("payments")).Error().To(MatchError(client.ErrNotFound))
		}
	})

	DescribeTable("the successor keeps its place", func(stateVersion int64) {
		old := Broker("a")
		again := replicas.register(old, client.RegistrarOptions{})
		successor := old
		successor.Address, successor.StateVersion = "successor.invalid:10911", stateVersion
		// The last replica never hears of it first-hand, and keeps the old one's connection.
		replicas[:2].register(successor, client.RegistrarOptions{})
		Eventually(replicas[2].Routed).Should(ConsistOf(successor.Address))
		expectNoChange()
		if stateVersion > 0 {
			again(old)
		}
		Expect(replicas.route().Brokers).To(ConsistOf(HaveField("Addresses", ConsistOf(successor.Address))))
	},
		Entry("of a broker's old address", int64(0)),
		Entry("of a deposed master, even if that registers again", int64(1)),
	)
},
	Entry("by SIGTERM", syscall.SIGTERM),
	Entry("by SIGKILL", syscall.SIGKILL),
)

var _ = It("keeps acting-master brokers on heartbeats alone, and sets no slave acting until its master is silent", func() {
	replicas := startSet(shortPeriod, func(c *nameserver.Config) { c.SupportActingMaster = true })
	options := client.RegistrarOptions{Period: time.Hour, Lease: 3 * time.Second, Heartbeat: 200 * time.Millisecond}
	master, masterConnections := Broker("a"), replicas.connect()
	master.ActingMaster = true
	Register(masterConnections, master, options)
	replicas.register(slaveOf(master), options)
	Expect(replicas[0].Routed()).To(HaveExactElements(master.Address, slaveOf(master).Address))

	replicas.expectAnswers(Equal(replicas.route()), func() {
		replicas.roll(syscall.SIGTERM)
		replicas.roll(syscall.SIGKILL)
		Consistently(replicas[0].Metric(`namesrv_brokers{origin="borrowed"}`), 7*time.Second, time.Second).Should(BeEquivalentTo(2))
	})

	Expect(masterConnections.Close()).To(Succeed())
	// No replica holds the slave's registration either, so the master's lapse looks like the loss of all lenders.
	replicas.register(slaveOf(master), options)
	Eventually(replicas.route).Should(HaveField("Brokers", ConsistOf(HaveField("Addresses", Equal(map[int64]string{0: slaveOf(master).Address})))))
})
