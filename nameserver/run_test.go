package nameserver_test

import (
	"context"
	"net"
	"net/netip"
	"strconv"
	"syscall"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

func connectTo(address string) error {
	socket, err := net.Dial("tcp", address)
	if err == nil {
		socket.Close()
	}
	return err
}

var _ = Describe("Starting", func() {
	It("picks a port for listenPort=0, and reports it", func() {
		server, err := nameserver.New(NewReplica(func(c *nameserver.Config) { c.ListenPort, c.HTTPPort = 0, 0 }).Config, logr.Discard())
		Expect(err).NotTo(HaveOccurred())
		Background(func(ctx context.Context) { Expect(server.Run(ctx)).To(Succeed()) })
		Expect(Dial(server.Addr()).Call(Registration("a"))).To(BeAccepted())
		Expect(server.HTTPAddr()).To(BeEmpty())
	})

	It("logs its settings, and is healthy and ready", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.MaxTopics = 77 })
		Expect(replica.Log("msg=Starting", " maxTopics=77 ")()).To(HaveLen(1))
		Expect(replica.Get("/healthz")).To(Equal("200 ok\n"))
		Expect(replica.Get("/readyz")).To(Equal("200 ok\n"))
	})

	It("names a port that is in use, and gives back the other", func() {
		replica := NewReplica(func(c *nameserver.Config) { c.HTTPPort = int(netip.MustParseAddrPort(HungAddress()).Port()) })
		_, err := nameserver.New(replica.Config, logr.Discard())
		Expect(err).To(And(MatchError(syscall.EADDRINUSE), MatchError(HavePrefix("httpPort: "))))
		Expect(connectTo(replica.Address)).To(MatchError(syscall.ECONNREFUSED))
	})

	It("refuses only lookups under needWaitForService, and only for that long", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.NeedWaitForService = true })
		wire := registerOn(replica, "a")
		Expect(wire.Call(Lookup("orders"))).To(BeAnswered(protocol.SystemError, "name server not ready"))
		Expect(wire.Call(Request(protocol.GetClusterInfo))).To(BeAccepted())
		Expect(replica.Get("/readyz")).To(Equal("503 waiting\n"))

		Expect(wire.Call(update("waitSecondsForService=1"))).To(BeAccepted())
		Eventually(replica.Routed).Should(ConsistOf(addressA))
		Expect(replica.Get("/readyz")).To(Equal("200 ok\n"))
	})
})

var _ = Describe("Stopping", func() {
	It("turns unready first, serves on, answers what is in flight, and then closes", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.DrainSeconds = 2 })
		broker, slow := registerOn(replica, "a"), Dial(replica.Address)
		lookup := Lookup("orders").Append(nil)
		slow.SendBytes(lookup[:20])

		go replica.Stop()
		Eventually(replica.Get).WithArguments("/readyz").Should(Equal("503 draining\n"))
		Expect(replica.Get("/healthz")).To(Equal("200 ok\n"))
		Expect(replica.Routed()).To(ConsistOf(addressA))

		broker.ExpectClosed()
		Expect(connectTo(replica.Address)).To(MatchError(syscall.ECONNREFUSED))
		Expect(broker.Close()).To(Succeed())
		slow.SendBytes(lookup[20:])
		Expect(slow.Receive()).To(HaveField("Body", ContainSubstring(addressA)), "closing a broker's connection is not its leaving")
		slow.ExpectClosed()
	})

	It("answers a request that waits for another server", func() {
		asked, released := make(chan struct{}), make(chan struct{})
		product := StartFake(func(_ *FakeConn, _, _ *protocol.Command) {
			close(asked)
			<-released
		})
		replica := StartReplica(forwardTo(product.Address))
		wire := Dial(replica.Address)
		wire.Send(Lookup("orders"))
		Eventually(asked).Should(BeClosed())

		go replica.Stop()
		Eventually(connectTo).WithArguments(replica.Address).Should(MatchError(syscall.ECONNREFUSED))
		close(released)
		Expect(wire.Receive()).To(BeAccepted())
		wire.ExpectClosed()
	})

	It("sends GO_AWAY, if asked to, to the peers that know it, and serves the others", func() {
		replica := StartReplica(func(c *nameserver.Config) { c.EnableShutdownGracefully, c.ShutdownWaitTimeSeconds = true, 2 })
		broker, wire := registerOn(replica, "a"), Dial(replica.Address)
		go replica.Stop()
		Eventually(wire.Call).WithArguments(Lookup("orders")).Should(BeAnswered(protocol.GoAway, "please go away"))
		Expect(replica.Get("/readyz")).To(Equal("503 draining\n"))

		Expect(broker.Close()).To(Succeed())
		Eventually(replica.Metric("namesrv_connections")).Should(BeEquivalentTo(1))
		older := Lookup("orders")
		older.Version = protocol.V5_3_1
		Expect(wire.Call(older)).To(HaveField("Body", ContainSubstring(addressA)), "a broker that was sent away has not left")
		wire.ExpectClosed()
	})
})

var _ = DescribeTable("Both ports serve", func(bindAddress string, hosts ...string) {
	replica := StartReplica(Peers(DeadAddress()), func(c *nameserver.Config) { c.BindAddress = bindAddress })
	for _, host := range hosts {
		replica.Address = net.JoinHostPort(host, strconv.Itoa(replica.Config.ListenPort))
		replica.HTTPAddress = net.JoinHostPort(host, strconv.Itoa(replica.Config.HTTPPort))
		registerOn(replica, "a", "brokerAddr", "[2001:db8::1]:10911")
		borrower := StartReplica(Peers(replica.HTTPAddress))
		Expect(replica.Routed()).To(ConsistOf("[2001:db8::1]:10911"))
		Expect(borrower.Routed()).To(ConsistOf("[2001:db8::1]:10911"))
	}
},
	Entry("IPv6", "::1", "::1"),
	Entry("both families by default", "0.0.0.0", "127.0.0.1", "::1"),
	Entry("both families on ::", "::", "127.0.0.1", "::1"),
)
