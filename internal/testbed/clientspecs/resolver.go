package clientspecs

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

func (w *world) describeResolver() {
	It("publishes where there is write permission and a master, and consumes where there is read permission", func(ctx context.Context) {
		open, readOnly, writeOnly, masterless := w.broker("a", 0), w.broker("b", 0), w.broker("c", 0), w.broker("d", 0)
		open.Topics[0].WriteQueues = 2
		readOnly.Perm, writeOnly.Perm = new(protocol.PermRead), new(protocol.PermWrite)
		w.register(ctx, open)
		w.register(ctx, readOnly)
		w.register(ctx, writeOnly)
		leaving := w.register(ctx, masterless)
		w.register(ctx, w.broker("d", 1))
		Expect(leaving.Close(ctx)).To(Succeed())

		resolver := w.resolver(client.ResolverOptions{Period: often})
		Eventually(func() (map[string]int, error) {
			return countByBroker(resolver.PublishQueues(ctx, w.topic))
		}).Should(Equal(map[string]int{open.Name: 2, writeOnly.Name: 8}))
		Expect(countByBroker(resolver.ConsumeQueues(ctx, w.topic))).To(Equal(map[string]int{open.Name: 8, readOnly.Name: 8, masterless.Name: 8}))
	})

	It("takes an ordered topic's queues from its config, whatever the permission", func(ctx context.Context) {
		a, b := w.broker("a", 0), w.broker("b", 0)
		a.Perm = new(protocol.PermRead)
		w.register(ctx, a)
		w.register(ctx, b)
		Expect(w.admin.PutKV(ctx, "ORDER_TOPIC_CONFIG", w.topic, b.Name+":1;"+a.Name+":2;")).To(HaveLen(1))

		resolver := w.resolver(client.ResolverOptions{})
		Expect(resolver.PublishQueues(ctx, w.topic)).To(Equal([]client.Queue{
			{Topic: w.topic, BrokerName: b.Name, ID: 0, Group: b.Name, Master: b.Address},
			{Topic: w.topic, BrokerName: a.Name, ID: 0, Group: a.Name, Master: a.Address},
			{Topic: w.topic, BrokerName: a.Name, ID: 1, Group: a.Name, Master: a.Address},
		}))

		Expect(w.admin.PutKV(ctx, "ORDER_TOPIC_CONFIG", w.topic, "true")).To(HaveLen(1))
		Expect(resolver.Refresh(ctx, w.topic)).To(Succeed())
		Expect(resolver.Pick(ctx, w.topic, client.Queue{})).Error().To(MatchError(ContainSubstring(`"true" is not brokerName:queueCount`)))
	})

	It("tells of a change, and keeps the last good route when the topic goes", func(ctx context.Context) {
		changes := make(chan protocol.Route, 1000)
		resolver := w.resolver(client.ResolverOptions{Period: often, OnChange: func(_ string, route protocol.Route) { changes <- route }})
		w.register(ctx, w.broker("a", 0))
		Expect(resolver.Route(ctx, w.topic)).To(HaveField("Queues", HaveLen(1)))
		Consistently(changes, 4*often).ShouldNot(Receive())

		w.register(ctx, w.broker("b", 0))
		Eventually(changes).Should(Receive(HaveField("Queues", HaveLen(2))))

		Expect(w.admin.DeleteTopic(ctx, w.topic, "")).To(HaveLen(1))
		Expect(resolver.Refresh(ctx, w.topic)).To(MatchError(client.ErrNotFound))
		Expect(resolver.PublishQueues(ctx, w.topic)).To(HaveLen(16))
	})

	It("lets only producers fall back to the default topic, with capped queues, until the topic exists", func(ctx context.Context) {
		resolver := w.resolver(client.ResolverOptions{Period: often})
		Expect(resolver.PublishQueues(ctx, w.topic)).Error().To(MatchError(client.ErrNotFound))

		broker := w.broker("a", 0)
		broker.Topics[0].Name = "TBW102"
		registrar := w.register(ctx, broker)
		Expect(resolver.PublishQueues(ctx, w.topic)).To(And(HaveLen(4), HaveEach(HaveField("Topic", w.topic))))
		Expect(w.resolver(client.ResolverOptions{DefaultQueues: 100}).PublishQueues(ctx, w.topic)).To(HaveLen(8))
		Expect(resolver.ConsumeQueues(ctx, w.topic)).Error().To(MatchError(client.ErrNotFound))

		broker.Topics[1] = protocol.TopicConfig{Name: w.topic, ReadQueues: 6, WriteQueues: 6, Perm: readWrite}
		Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
		Eventually(resolver.PublishQueues).WithContext(ctx).WithArguments(w.topic).Should(HaveLen(6))
	})

	It("picks every queue in turn, and avoids the group that just failed while there is another", func(ctx context.Context) {
		a, b := w.broker("a", 0), w.broker("b", 0)
		w.register(ctx, a)
		w.register(ctx, b)
		resolver := w.resolver(client.ResolverOptions{})
		pick := func(times int, failed client.Queue) (picked []client.Queue) {
			for range times {
				queue, err := resolver.Pick(ctx, w.topic, failed)
				Expect(err).NotTo(HaveOccurred())
				picked = append(picked, queue)
			}
			return picked
		}
		all, err := resolver.PublishQueues(ctx, w.topic)
		Expect(err).NotTo(HaveOccurred())
		Expect(pick(16, client.Queue{})).To(ConsistOf(all))
		Expect(pick(8, all[0])).To(ConsistOf(all[8:]))

		Expect(w.admin.WipeWritePerm(ctx, b.Name)).To(HaveLen(1))
		Expect(resolver.Refresh(ctx, w.topic)).To(Succeed())
		Expect(pick(8, all[0])).To(ConsistOf(all[:8]))

		Expect(w.admin.WipeWritePerm(ctx, a.Name)).To(HaveLen(1))
		Expect(resolver.Refresh(ctx, w.topic)).To(Succeed())
		Expect(resolver.Pick(ctx, w.topic, client.Queue{})).Error().To(MatchError(client.ErrNoQueue))
	})
}

func countByBroker(queues []client.Queue, err error) (map[string]int, error) {
	counts := map[string]int{}
	for _, queue := range queues {
		counts[queue.BrokerName]++
	}
	return counts, err
}
