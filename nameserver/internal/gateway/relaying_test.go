package gateway_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A relayed port", func() {
	var (
		server *Replica
		master *broker
	)
	BeforeEach(func() {
		server = StartReplica()
		master = startBroker("a", "first").register(0, server)
	})
	connected := func(address, label string) caller {
		GinkgoHelper()
		c := call(address)
		Expect(c.who()).To(Equal(label))
		return c
	}

	It("passes any amount both ways, and the end of either", func() {
		g := startGateway(server)
		c, long := call(g.route()["a/0"]), strings.Repeat("0123456789", 1<<20)
		Expect(must(c.say(long))).To(Equal("first " + long + "\n"))
		c.SendBytes([]byte("100ms\n"))
		Expect(c.Conn.(*net.TCPConn).CloseWrite()).To(Succeed())
		Expect(io.ReadAll(c)).To(BeEquivalentTo("first 100ms\n"))
		g.expectMetric(`connections{kind="relayed"} 0`)
		g.expectMetric(fmt.Sprintf(`relayed_bytes_total{from="client"} %g`, float64(len(long)+7)))
	})

	It("follows its id to another broker, and cuts only the connections of the ids that moved", func() {
		second := startBroker("a", "second").register(2, server)
		startBroker("b", "bystander").register(0, server)
		g := startGateway(server)
		route := g.route()
		toMaster, toVIP, toSlave := connected(route["a/0"], "first"), connected(vipOf(route["a/0"]), "vip-first"), connected(route["a/2"], "second")
		toBystander := connected(route["b/0"], "bystander")

		second.StateVersion = 2
		second.register(0, server)
		for _, c := range []caller{toMaster, toVIP, toSlave} {
			c.ExpectClosed()
		}
		connected(route["a/0"], "second")
		connected(vipOf(route["a/0"]), "vip-second")
		Expect(toBystander.who()).To(Equal("bystander"))
		Expect(g.route()).To(Equal(map[string]string{"a/0": route["a/0"], "b/0": route["b/0"]}))
		g.expectMetric("cut_connections_total 3")
	})

	It("leads nowhere once its broker has left, nor to another that takes its address", func() {
		g := startGateway(server)
		address := g.route()["a/0"]
		before := connected(address, "first")
		master.connection.Close()
		g.expectMetric(`brokers{state="served"} 0`)
		Expect(call(address).who()).Error().To(HaveOccurred())
		g.expectMetric(`refusals_total{reason="no_broker"} 1`)
		Expect(before.who()).To(Equal("first"), "a name server that forgets a broker must cut no traffic")

		master.Name = "b"
		master.register(0, server)
		before.ExpectClosed()
		Expect(call(address).who()).Error().To(HaveOccurred())
	})

	It("takes no VIP call to a broker whose VIP port is another broker's port", func() {
		port := must(lab.Port())
		startBrokerOn(port, "b", "b").register(0, server)
		startBrokerOn(port-2, "c", "c").register(0, server)
		route := startGateway(server).route()
		connected(route["b/0"], "b")
		Expect(call(vipOf(route["b/0"])).who()).Error().To(HaveOccurred())
	})

	It("serves on while the name servers are down, or one of them knows nobody", func() {
		empty := StartReplica()
		g := newGateway([]string{empty.Address, HungAddress(), server.Address}, append(relaying(2), "--timeout=1s")...).start()
		g.expectMetric(`brokers{state="served"} 1`)
		empty.Stop()
		address := g.route()["a/0"]
		server.Stop()
		g.expectMetric(`failing{part="name_servers"} 1`)
		connected(address, "first")
		Expect(g.get("/readyz")).To(Equal("ok\n"))
	})

	It("takes the later word where name servers differ", func() {
		other := StartReplica()
		g := newGateway([]string{server.Address, other.Address}, relaying(2)...).start()
		g.expectMetric(`brokers{state="served"} 1`)
		other.Stop()
		address := g.route()["a/0"]
		before := connected(address, "first")
		other.Start()
		startBroker("a", "second").register(0, other)
		before.ExpectClosed()
		Consistently(func() (string, error) { return call(address).who() }, time.Second, 100*time.Millisecond).Should(Equal("second"))
	})

	It("has a limit on connections, and closes those that are silent", func() {
		g := startGateway(server, "--maxConnections=2", "--idleTimeout=2s")
		address := g.route()["a/0"]
		busy, mute := connected(address, "first"), call(address)
		g.expectMetric(`connections{kind="relayed"} 2`)
		call(address).ExpectClosed()
		g.expectMetric(`refusals_total{reason="too_many_connections"} 1`)
		Consistently(busy.who, 3*time.Second, 100*time.Millisecond).Should(Equal("first"))
		mute.ExpectClosed()
		busy.ExpectClosed()
		g.expectMetric(`connections{kind="relayed"} 0`)
		connected(address, "first")
	})

	It("is open only to the allowed networks, as the lookup port is", func() {
		flags := relaying(2)
		g := newGateway([]string{server.Address}, append(flags, "--allow=192.0.2.0/24, 127.0.0.1")...).start()
		address := g.route()["a/0"]
		connected(address, "first").Close()
		g.stop()
		g = newGateway([]string{server.Address}, append(flags, "--allow=192.0.2.0/24")...).start()
		Expect(call(address).who()).Error().To(HaveOccurred())
		Expect(Dial(g.address).Call(Request(protocol.GetClusterInfo))).Error().To(HaveOccurred())
		g.expectMetric(`refusals_total{reason="not_allowed"} 2`)
	})

	It("serves through the drain time, and then lets an answer that is due arrive", func() {
		g := startGateway(server, "--drainTime=2s")
		address := g.route()["a/0"]
		idle, waiting := connected(address, "first"), connected(address, "first")
		go g.stop()
		Eventually(g.get).WithArguments("/readyz").Should(Equal("draining\n"))
		connected(address, "first")
		Expect(waiting.say("2.5s")).To(Equal("first 2.5s\n"))
		idle.ExpectClosed()
		waiting.ExpectClosed()
	})
})
