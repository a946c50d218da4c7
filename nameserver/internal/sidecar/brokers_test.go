package sidecar_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A broker behind the sidecar", func() {
	var (
		plain client.Options
		once  client.RegistrarOptions
	)

	DescribeTable("reaches the replicas that the file comes to list", func(queryFirst bool) {
		first, second, third := testbed.StartReplica(), testbed.StartReplica(), testbed.StartReplica()
		pod := startPod(first.Address)
		pod.startBroker(plain, client.RegistrarOptions{Period: 100 * time.Millisecond, QueryFirst: queryFirst})
		testbed.Rewrite(pod.addressFile, first.Address+";"+second.Address+";"+third.Address)
		for _, replica := range []*testbed.Replica{first, second, third} {
			Eventually(routeAt(replica)).Should(Succeed())
		}
	},
		Entry("when it always registers", false),
		Entry("when it asks for the data version first", true),
	)

	It("is unregistered when it dies, without waiting for a hung replica", func() {
		replica := testbed.StartReplica()
		broker := startPod(testbed.HungAddress(), replica.Address).startBroker(plain, once)
		Expect(routeAt(replica)()).To(Succeed())
		Expect(broker.Close()).To(Succeed())
		Eventually(routeAt(replica)).Should(MatchError(client.ErrNotFound))
	})

	It("signs its own calls, and is unregistered without a signature", func(ctx context.Context) {
		replica := testbed.StartReplica(testbed.Account("broker", "the-secret"))
		pod := startPod(replica.Address)
		broker := pod.startBroker(client.Options{AccessKey: "broker", SecretKey: "the-secret"}, once)

		By("refusing an unsigned twin, whose end changes nothing")
		twin := pod.dial(ctx)
		Expect(twin.Call(ctx, brokerRequest(protocol.RegisterBroker))).To(HaveField("Code", protocol.NoPermission))
		Expect(twin.Close()).To(Succeed())
		Consistently(routeAt(replica)).Should(Succeed())

		Expect(broker.Close()).To(Succeed())
		Eventually(routeAt(replica)).Should(MatchError(client.ErrNotFound))
	})

	It("stays routed when the sidecar stops", func() {
		replica := testbed.StartReplica()
		pod := startPod(replica.Address)
		pod.startBroker(plain, once)
		pod.stopSidecar()
		Consistently(routeAt(replica), time.Second).Should(Succeed())
	})

	It("stays routed when its old connection closes after it registered over a new one", func() {
		replica := testbed.StartReplica()
		pod := startPod(replica.Address)
		old, fresh := pod.startBroker(plain, once), pod.startBroker(plain, once)
		Expect(old.Close()).To(Succeed())
		Consistently(routeAt(replica), 500*time.Millisecond).Should(Succeed())
		Expect(fresh.Close()).To(Succeed())
		Eventually(routeAt(replica)).Should(MatchError(client.ErrNotFound))
	})

	It("is unregistered only once when it says goodbye itself", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Accept)
		conn := startPod(fake.Address).dial(ctx)
		Expect(conn.Call(ctx, brokerRequest(protocol.RegisterBroker))).To(HaveField("Code", protocol.Success))
		Expect(conn.Call(ctx, brokerRequest(protocol.UnregisterBroker))).To(HaveField("Code", protocol.Success))
		Expect(conn.Close()).To(Succeed())
		Consistently(fake.Codes, 300*time.Millisecond).Should(Equal([]protocol.Code{protocol.RegisterBroker, protocol.UnregisterBroker}))
	})

	It("keeps its connections, and is told \"not ready\", while the replicas are cold", func(ctx context.Context) {
		cold := testbed.StartFake(func(conn *testbed.FakeConn, request, _ *protocol.Command) {
			if request.Code == protocol.GetRoute {
				conn.HangUp()
			}
		})
		conn := startPod(cold.Address).dial(ctx)
		Expect(conn.Call(ctx, brokerRequest(protocol.RegisterBroker))).To(HaveField("Code", protocol.Success))
		Expect(conn.Call(ctx, lookup())).To(And(HaveField("Code", protocol.SystemError), HaveField("Remark", ContainSubstring("not ready"))))
		Consistently(cold.Codes).ShouldNot(ContainElement(protocol.UnregisterBroker))
		Eventually(cold.Closes).Should(Equal(1), "only the connection for reads")
	})

	Describe("that asks for the data version", func() {
		says := func(changed string) testbed.Script {
			return func(_ *testbed.FakeConn, _, reply *protocol.Command) { reply.Fields.Set("changed", changed) }
		}
		changed := func(ctx context.Context, conn *client.Conn) string {
			reply, err := conn.Call(ctx, brokerRequest(protocol.QueryDataVersion))
			Expect(err).NotTo(HaveOccurred())
			return reply.Fields.Get("changed")
		}

		It("is told to register unless it has done so here and every replica is up to date", func(ctx context.Context) {
			a, b := testbed.StartFake(says("false")), testbed.StartFake(says("false"))
			conn := startPod(a.Address, b.Address).dial(ctx)
			Expect(changed(ctx, conn)).To(Equal("true"))

			Expect(conn.Call(ctx, brokerRequest(protocol.RegisterBroker))).Error().NotTo(HaveOccurred())
			Eventually(changed).WithArguments(ctx, conn).Should(Equal("false"))

			b.Play(says("true"))
			Consistently(changed).WithArguments(ctx, conn).Should(Equal("true"))
		})

		It("is told to register when a replica is silent", func(ctx context.Context) {
			conn := startPod(testbed.StartFake(says("false")).Address, testbed.HungAddress()).dial(ctx)
			Expect(conn.Call(ctx, brokerRequest(protocol.RegisterBroker))).Error().NotTo(HaveOccurred())
			Expect(changed(ctx, conn)).To(Equal("true"))
		}, SpecTimeout(15*time.Second))
	})
})
