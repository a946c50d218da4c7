package client_test

import (
	"context"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A registrar", func() {
	often := client.RegistrarOptions{Period: 20 * time.Millisecond}
	var broker client.Broker
	BeforeEach(func() { broker = testbed.Broker("broker-a") })

	It("sends the checksum of the body as it goes", func() {
		fake := testbed.StartFake(testbed.Accept)
		testbed.Register(testbed.Connect(patient, fake.Address), broker, client.RegistrarOptions{Compress: true})
		sent := fake.Requests()[0]
		Expect(sent.Fields.Bool("compressed")).To(BeTrue())
		Expect(sent.Fields.Get("bodyCrc32")).To(Equal(strconv.Itoa(int(protocol.Checksum(sent.Body)))))
	})

	It("keeps its period at one server while another hangs", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Accept)
		registrar := client.NewRegistrar(testbed.Connect(patient, testbed.HungAddress(), fake.Address), often)
		go func() { _, _ = registrar.Register(ctx, broker) }()
		Eventually(func() int { return len(fake.Requests()) }).Should(BeNumerically(">", 3))
	})

	It("sends a server that was stuck its latest state, and not all that piled up", func(ctx context.Context) {
		stuck := make(chan struct{})
		healthy, slow := testbed.StartFake(testbed.Accept), testbed.StartFake(func(*testbed.FakeConn, *protocol.Command, *protocol.Command) { <-stuck })
		c := testbed.Connect(patient, healthy.Address, slow.Address)
		var last <-chan client.Result
		for i := range 20 {
			last = c.Broadcast(ctx, testbed.WithBody(testbed.Request(protocol.RegisterBroker, "n", strconv.Itoa(i)), make([]byte, 2<<20)))
			Eventually(last).Should(Receive(HaveField("Address", healthy.Address)))
			c.Broadcast(ctx, testbed.Request(protocol.BrokerHeartbeat))
		}
		close(stuck)
		Eventually(last).Should(Receive(HaveField("Err", Succeed())))
		var order []string
		Eventually(slow.Codes).Should(HaveLen(20 + 5))
		for _, request := range slow.Requests() {
			order = append(order, request.Fields.Get("n"))
		}
		Expect(slices.DeleteFunc(order, func(n string) bool { return n == "" })).To(Equal([]string{"0", "16", "17", "18", "19"}))
	})

	It("need not wait for a server that is stuck, which still gets the registration", func() {
		stuck := make(chan struct{})
		healthy, slow := testbed.StartFake(testbed.Accept), testbed.StartFake(func(*testbed.FakeConn, *protocol.Command, *protocol.Command) { <-stuck })
		registrar := client.NewRegistrar(testbed.Connect(client.Options{Timeout: time.Hour}, slow.Address, healthy.Address), client.RegistrarOptions{StragglerWait: time.Millisecond})
		for range 2 {
			ctx, cancel := context.WithCancel(context.Background())
			Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
			cancel()
		}
		close(stuck)
		Eventually(slow.Codes).Should(HaveLen(2))
	})

	It("registers at once with a server that joins the list", func() {
		first, second := testbed.StartFake(testbed.Accept), testbed.StartFake(testbed.Accept)
		file := testbed.File(first.Address)
		testbed.Register(testbed.Follow(client.FromFile(file), patient), broker, client.RegistrarOptions{Period: time.Hour})
		testbed.Rewrite(file, first.Address+";"+second.Address)
		Eventually(second.Codes).Should(ConsistOf(protocol.RegisterBroker))
	})

	It("fills a server that has restarted", func(ctx context.Context) {
		replica := testbed.StartReplica()
		testbed.Register(testbed.Connect(patient, replica.Address), broker, client.RegistrarOptions{Period: often.Period, QueryFirst: true})
		replica.Stop()
		replica.Start()
		Eventually(testbed.Connect(patient, replica.Address).Route).WithArguments(ctx, "orders").Should(HaveField("Queues", HaveLen(1)))
	})

	It("takes the master from whichever server knows it", func(ctx context.Context) {
		knowing := testbed.StartFake(func(_ *testbed.FakeConn, _, reply *protocol.Command) { reply.Fields.Set("masterAddr", "m:1") })
		c := testbed.Connect(patient, testbed.StartFake(testbed.Accept).Address, knowing.Address, testbed.DeadAddress())
		Expect(client.NewRegistrar(c, client.RegistrarOptions{}).Register(ctx, broker)).To(HaveField("MasterAddress", "m:1"))
	})

	It("fails if no server accepts, and goes on trying", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Refuse(protocol.NoPermission, "no"))
		answers, options := make(chan client.Registered, 1000), often
		options.OnRegistered = func(registered client.Registered) { answers <- registered }
		registrar := client.NewRegistrar(testbed.Connect(patient, fake.Address), options)
		Expect(registrar.Register(ctx, broker)).Error().To(MatchError(client.ErrDenied))
		Expect(answers).NotTo(Receive())
		fake.Play(testbed.Accept)
		Eventually(answers).Should(Receive())
	})

	It("sends nothing after its unregistration", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Accept)
		busy := client.RegistrarOptions{Period: 5 * time.Millisecond, Heartbeat: 5 * time.Millisecond}
		registrar := testbed.Register(testbed.Connect(patient, fake.Address), broker, busy)
		Eventually(fake.Codes).Should(ContainElement(protocol.QueryDataVersion))
		Expect(registrar.Close(ctx)).To(Succeed())
		Expect(registrar.Register(ctx, broker)).Error().To(MatchError(client.ErrClosed))
		Consistently(func() protocol.Code {
			codes := fake.Codes()
			return codes[len(codes)-1]
		}).Should(Equal(protocol.UnregisterBroker))
	})

	DescribeTable("refuses, and does not send,", func(ctx context.Context, spoil func(), cause string) {
		fake := testbed.StartFake(testbed.Accept)
		registrar := testbed.Register(testbed.Connect(patient, fake.Address), broker, client.RegistrarOptions{})
		spoil()
		Expect(registrar.Register(ctx, broker)).Error().To(MatchError(ContainSubstring(cause)))
		Expect(fake.Requests()).To(HaveLen(1))
	},
		Entry("a broker without a cluster", func() { broker.Cluster = "" }, "needs a Cluster"),
		Entry("a topic name with a space", func() { broker.Topics[0].Name = "a b" }, `"a b"`),
		Entry("another address", func() { broker.Address = "other.invalid:1" }, "cannot change"),
	)
})
