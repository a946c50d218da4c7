package clientspecs

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

func (w *world) describeRegistrar() {
	DescribeTable("registers, sends a change, and unregisters on close",
		func(ctx context.Context, options client.RegistrarOptions, topics int) {
			broker, registrar := w.broker("a", 0), w.registrar(options)
			broker.Topics = broker.Topics[:topics]
			Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
			Eventually(w.queues).WithContext(ctx).Should(ConsistOf(protocol.Queues{BrokerName: broker.Name, Read: 8, Write: 8, Perm: readWrite}))

			broker.Topics[0].WriteQueues = 3
			Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
			Eventually(w.queues).WithContext(ctx).Should(ConsistOf(HaveField("Write", int32(3))))

			Expect(registrar.Close(ctx)).To(Succeed())
			Eventually(w.routeError).WithContext(ctx).Should(MatchError(client.ErrNotFound))
		},
		Entry("plain", client.RegistrarOptions{}, 2),
		Entry("compressed", client.RegistrarOptions{Compress: true}, 2),
		Entry("one-way", client.RegistrarOptions{OneWay: true}, 2),
		Entry("with a single topic", client.RegistrarOptions{}, 1),
		Entry("one-way with a single topic", client.RegistrarOptions{OneWay: true}, 1),
	)

	It("masks the topics' permission with the broker's", func(ctx context.Context) {
		broker := w.broker("a", 0)
		broker.Perm = new(protocol.PermRead)
		w.register(ctx, broker)
		Expect(w.queues(ctx)).To(ConsistOf(HaveField("Perm", protocol.PermRead)))
		Expect(broker.Topics[0].Perm).To(Equal(readWrite), "the caller's topics are left alone")
	})

	It("hands back the master's addresses and the ordered topics", func(ctx context.Context) {
		master := w.broker("a", 0)
		w.register(ctx, master)
		Expect(w.admin.PutKV(ctx, "ORDER_TOPIC_CONFIG", w.topic, master.Name+":2")).To(HaveLen(1))

		registered, err := w.registrar(client.RegistrarOptions{}).Register(ctx, w.broker("a", 1))
		Expect(err).NotTo(HaveOccurred())
		Expect(registered.MasterAddress).To(Equal(master.Address))
		Expect(registered.MasterHAAddress).To(Equal(master.HAAddress))
		Expect(registered.OrderTopics).To(HaveKeyWithValue(w.topic, master.Name+":2"))
	})

	It("learns of a later master at a periodic registration", func(ctx context.Context) {
		answers := make(chan client.Registered, 1000)
		slave := w.registrar(client.RegistrarOptions{Period: often, OnRegistered: func(r client.Registered) { answers <- r }})
		Expect(slave.Register(ctx, w.broker("a", 1))).To(HaveField("MasterAddress", ""))

		master := w.broker("a", 0)
		w.register(ctx, master)
		Eventually(answers).Should(Receive(HaveField("MasterAddress", master.Address)))
	})

	It("when told to ask first, registers again only once the server has lost the broker", func(ctx context.Context) {
		broker, answers := w.broker("a", 0), make(chan client.Registered, 1000)
		registrar := w.registrar(client.RegistrarOptions{
			Period: often, QueryFirst: true, OnRegistered: func(r client.Registered) { answers <- r },
		})
		Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
		Consistently(answers, 5*often).ShouldNot(Receive())

		Expect(w.register(ctx, broker).Close(ctx)).To(Succeed())
		Eventually(answers).Should(Receive())
		Eventually(w.queues).WithContext(ctx).Should(HaveLen(1))
	})
}

func (w *world) describeRelease5() {
	It("registers a zone and the acting-master flag", func(ctx context.Context) {
		broker := w.broker("a", 0)
		broker.Zone, broker.ActingMaster = "zone-1", true
		w.register(ctx, broker)
		Expect(w.admin.Route(ctx, w.topic)).To(HaveField("Brokers", ConsistOf(protocol.BrokerGroup{
			Cluster: w.cluster, Name: broker.Name, Zone: "zone-1", ActingMaster: true, Addresses: map[int64]string{0: broker.Address},
		})))
	})

	It("outlives a short lease on heartbeats, and not without", func(ctx context.Context) {
		const lease = 2 * time.Second
		beating := w.broker("beating", 0)
		Expect(w.registrar(client.RegistrarOptions{Lease: lease, Heartbeat: often}).Register(ctx, beating)).Error().NotTo(HaveOccurred())
		Expect(w.registrar(client.RegistrarOptions{Lease: lease}).Register(ctx, w.broker("silent", 0))).Error().NotTo(HaveOccurred())
		Eventually(w.queues).WithContext(ctx).Should(ConsistOf(HaveField("BrokerName", beating.Name)))
	})

	It("resolves a static topic, plain or compressed, to its logical queues", func(ctx context.Context) {
		a, b := w.broker("a", 0), w.broker("b", 0)
		mapping := func(broker client.Broker, epoch int64, ids map[int32]int32) []protocol.Mapping {
			return []protocol.Mapping{{Topic: w.topic, Scope: "__global__", TotalQueues: 3, BrokerName: broker.Name, Epoch: epoch, QueueIDs: ids}}
		}
		a.Mappings, b.Mappings = mapping(a, 1, map[int32]int32{0: 0, 1: 1}), mapping(b, 2, map[int32]int32{1: 0})
		w.register(ctx, a)
		Expect(w.registrar(client.RegistrarOptions{Compress: true}).Register(ctx, b)).Error().NotTo(HaveOccurred())

		logical := []client.Queue{
			{Topic: w.topic, BrokerName: "__syslo__global__", ID: 0, Group: a.Name, Master: a.Address},
			{Topic: w.topic, BrokerName: "__syslo__global__", ID: 1, Group: b.Name, Master: b.Address},
			{Topic: w.topic, BrokerName: "__syslo__global__", ID: 2},
		}
		resolver := w.resolver(client.ResolverOptions{})
		Expect(resolver.PublishQueues(ctx, w.topic)).To(Equal(logical))
		Expect(resolver.ConsumeQueues(ctx, w.topic)).To(Equal(logical))
		Expect(resolver.Pick(ctx, w.topic, logical[0])).To(Equal(logical[1]))
	})
}
