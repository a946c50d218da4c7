package gateway_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/protocol"
)

var anyAddress = regexp.MustCompile(`(127\.0\.0\.1|localhost):\d+`)

var _ = Describe("An outside client's read", func() {
	var server *Replica
	BeforeEach(func() { server = StartReplica() })

	It("gets the name server's own bytes in its own dialect, but for the addresses", func() {
		a := startBroker("a", "master")
		a.Zone, a.Mappings = "west", []protocol.Mapping{{Topic: "orders", BrokerName: "a", TotalQueues: 1, QueueIDs: map[int32]int32{0: 0}}}
		a.register(0, server)
		startBroker("a", "slave").register(1, server)
		startBroker(`b"é`, "other").register(0, server)
		Expect(Dial(server.Address).Call(PutKV("key", "value"))).To(BeAccepted())
		inside, outside := Dial(server.Address), Dial(startGateway(server).address)

		old := Lookup("orders")
		old.Version, old.Encoding = 0, protocol.Binary
		for _, read := range []*protocol.Command{
			Lookup("orders"), old, Lookup("missing"), Request(protocol.GetClusterInfo), Request(protocol.GetSystemTopics),
			Request(protocol.GetTopicsByCluster, "cluster", "east"), With(Request(protocol.GetKVConfig), "namespace", PutKV("", "").Fields.Get("namespace"), "key", "key"),
		} {
			want, got := must(inside.Call(read)), must(outside.Call(read))
			Expect(string(got.Body)).NotTo(ContainSubstring("127.0.0.1"))
			want.Body, got.Body = anyAddress.ReplaceAll(want.Body, nil), anyAddress.ReplaceAll(got.Body, nil)
			Expect(got).To(Equal(want), "%d: %s", read.Code, got.Body)
		}
	})

	It("shows no inside address in any reply, and cannot write or look inside", func() {
		a := startBroker("a", "master")
		a.FilterServers, a.HAAddress = []string{"127.0.0.1:1"}, "127.0.0.1:2"
		a.register(0, server)
		g := startGateway(server)
		var served []protocol.Code
		for code := range request.Rules() {
			read := With(Registration("a"), "topic", "orders", "cluster", "east", "namespace", "x", "key", "y")
			read.Code, read.Body = code, nil
			reply := must(Dial(g.address).Call(read))
			Expect(string(reply.Append(nil))).NotTo(ContainSubstring("127.0.0.1"), "code %d", code)
			if !strings.Contains(reply.Remark, "cannot go through a gateway") {
				served = append(served, code)
			}
		}
		Expect(served).To(ConsistOf([]protocol.Code{101, 105, 106, 206, 219, 224, 304, 311, 312, 313}))
		Expect(server.Routed()).To(ConsistOf(a.Address))
	})

	It("names a broker that has only just registered, at a port that works", func() {
		startBroker("a", "a").register(0, server)
		g := startGateway(server)
		for _, name := range []string{"b", "c", "d"} {
			startBroker(name, name).register(0, server)
			var address string
			Eventually(g.route).Should(HaveKeyWithValue(name+"/0", Satisfy(func(given string) bool { address = given; return true })))
			Expect(call(address).who()).To(Equal(name))
		}
	})

	It("leads to the slave that acts for its master", func() {
		server = StartReplica(func(c *nameserver.Config) { c.SupportActingMaster = true })
		master, slave := startBroker("a", "master"), startBroker("a", "slave")
		master.ActingMaster, slave.ActingMaster = true, true
		master.register(0, server)
		slave.register(1, server)
		g := startGateway(server)
		before := g.route()
		master.connection.Close()
		Eventually(g.route).Should(Equal(map[string]string{"a/0": before["a/1"]}))
		Expect(call(before["a/1"]).who()).To(Equal("slave"))
	})

	It("leaves out a broker for which there is no port, and says so", func() {
		startBroker("a", "a").register(0, server)
		startBroker("b", "b").register(0, server)
		g := newGateway([]string{server.Address}, relaying(2)...).start()
		c := startBroker("c", "c")
		c.Topics = Topics("orders", "only-c")
		c.register(0, server)

		Eventually(g.log).Should(gbytes.Say(`ERROR.*Brokers are left out.*run out of ports: widen \d+-\d+.*brokers=c/0`))
		g.expectMetric(`brokers{state="unserved"} 1`)
		outsider := Connect(client.Options{}, g.address)
		Expect(outsider.Route(context.Background(), "orders")).To(And(HaveField("Brokers", HaveLen(2)), HaveField("Queues", HaveLen(2))))
		Expect(outsider.ClusterInfo(context.Background())).To(And(HaveField("Brokers", Not(HaveKey("c"))), HaveField("Clusters", HaveEach(ConsistOf("a", "b")))))
		Expect(Dial(g.address).Call(Lookup("only-c"))).To(BeAnswered(protocol.SystemError, "run out of ports"))
	})

	It("goes by an address map as it changes, and relays only the rest", func() {
		a := startBroker("a", "a").register(0, server)
		startBroker("b", "b").register(0, server)
		startBroker("c", "c").register(0, server)
		lines := File(fmt.Sprintf("\uFEFF# exposed by hand\r\n\r\n%s = a.invalid:1\r\nb/0=b.invalid:2 # a Service\r\n", a.Address))
		plain := newGateway([]string{server.Address}, "--addressMap", lines).start()
		Expect(plain.route()).To(Equal(map[string]string{"a/0": "a.invalid:1", "b/0": "b.invalid:2"}))
		Expect(plain.log).To(gbytes.Say("address map has no line for them.*brokers=c/0"))
		mixed := startGateway(server, "--addressMap", lines)
		Expect(mixed.route()).To(And(HaveKeyWithValue("a/0", "a.invalid:1"), HaveKeyWithValue("c/0", HavePrefix(outsideHost))))

		Rewrite(lines, "c/0=c.invalid:3")
		Eventually(plain.route).Should(Equal(map[string]string{"c/0": "c.invalid:3"}))
		Rewrite(lines, "c/0=c.invalid:3\nbroker-d")
		Eventually(plain.log).Should(gbytes.Say("line 2: write HOST:PORT=HOST:PORT"))
		Expect(plain.route()).To(HaveLen(1))
	})

	It("is recorded under the client's own address, TLS and key, and borrows none of the gateway's", func() {
		certificate := NewCertificate()
		server = StartReplica(Account("admin", "the-secret"), func(c *nameserver.Config) { c.SignLookups = true })
		signed := client.Options{AccessKey: "admin", SecretKey: "the-secret", TLS: certificate.ClientConfig()}
		g := startGateway(server, "--accessKey=admin", "--secretKeyFile", File("the-secret"), "--tls.server.mode=enforcing", "--tls.test.mode.enable=false",
			"--tls.server.certPath", certificate.CertFile, "--tls.server.keyPath", certificate.KeyFile)

		Expect(Dial(g.address).Call(Lookup("orders"))).Error().To(HaveOccurred())
		Expect(Dial(g.address).Secured(signed.TLS).Call(Lookup("orders"))).To(BeAnswered(protocol.NoPermission, "must be signed"))
		Expect(Connect(signed, g.address).Route(context.Background(), "orders")).Error().To(MatchError(client.ErrNotFound))

		signed.TLS = nil
		reply := must(Connect(signed, server.Address).Call(context.Background(), WithBody(Request(request.Inspect), `{"callers":true}`)))
		Expect(string(reply.Body)).To(MatchRegexp(`"address":"127.0.0.1","via":"127.0.0.1",[^}]*"tls":true,"signature":"valid"`))
	})

	It("is hung up on while no name server answers, as by a cold one", func() {
		server.Stop()
		g := newGateway([]string{server.Address}, relaying(2)...)
		g.launch()
		Eventually(g.get).WithArguments("/readyz").Should(ContainSubstring("no name server has answered"))
		g.expectMetric(`failing{part="name_servers"} 1`)
		wire := Dial(g.address)
		wire.Send(Lookup("orders"))
		wire.ExpectClosed()
		server.Start()
		Eventually(g.get).WithArguments("/readyz").Should(Equal("ok\n"))
	})

	It("names the same ports after a restart", func() {
		flags := relaying(4)
		g := newGateway([]string{server.Address}, flags...).start()
		for _, name := range []string{"d", "c", "b", "a"} {
			startBroker(name, name).register(0, server)
			Eventually(g.route).Should(HaveKey(name + "/0"))
		}
		before := g.route()
		g.stop()
		Expect(g.start().route()).To(Equal(before))
		Expect(Content(flags[len(flags)-1])).To(ContainSubstring(`"version":1`))
	})
})
