package outside_test

import (
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/internal/testbed/outside"
)

func startBroker(java harness.Java, config ...string) *harness.Server {
	GinkgoHelper()
	java.Config = slices.Concat(outside.BrokerConfig, config)
	return must(inside.Broker(java))
}

var _ = Describe("Two 5.5.0 masters behind a gateway", Ordered, ContinueOnFailure, func() {
	var (
		server  *harness.NameServer
		host    *outside.Host
		cluster outside.Cluster
		b       *harness.Server
	)

	BeforeAll(func() {
		openInside()
		server = must(inside.NameServer())
		host = exposed(server.Addr)
		var a *harness.Server
		together(
			func() { a = startBroker(harness.Java{NameServers: server.Addr}, "timerWheelEnable=true") },
			func() {
				b = startBroker(harness.Java{NameServers: server.Addr}, "timerWheelEnable=true", "brokerName=broker-b")
			},
		)
		cluster = outside.Cluster{Name: "DefaultCluster", Masters: map[string]string{"broker-a": a.Addr, "broker-b": b.Addr}, HasPop: true}
		awaitListed(host, "broker-a", "broker-b")
		host.ExpectCutOffFrom(server.Addr, a.Addr, b.Addr)
	})

	It("serve the 5.5.0 client and mqadmin", func() { host.ExpectJavaServed(harness.V5, cluster) })
	It("serve the 4.9.7 client and mqadmin", Label("slow"), func() { host.ExpectJavaServed(harness.V4, cluster) })
	It("serve the Go client", Label("slow"), func() { host.ExpectGoServed(cluster) })

	It("serve an inside client as before", Label("slow"), func() {
		Expect(inside.Messages(harness.Java{NameServers: server.Addr}, "exchange", "broker-a", "10")).To(ContainSubstring("received 10"))
		Expect(must(inside.Command("route", "broker-b", "-n", server.Addr)).Wait()).To(ContainSubstring(b.Addr))
	})

	It("show the outside client among the callers, and follow a broker to another address", func() {
		producer := host.StartProducer("broker-b", b.Addr)
		Expect(must(inside.Command("callers", "-n", server.Addr)).Wait()).To(MatchRegexp(outside.IP + ` via 127.0.0.1 +client +JAVA +5.5.0 .*`))
		b.Kill()
		producer.ExpectSendsTo(startBroker(harness.Java{NameServers: server.Addr}, "brokerName=broker-b").Addr)
	})
})

var _ = Describe("A gateway", Label("slow"), func() {
	BeforeEach(openInside)

	It("serves a 4.9.7 broker from Java's name servers, while one of them restarts", func() {
		var first, second *harness.NameServer
		together(func() { first = must(inside.JavaNameServer(harness.Java{})) }, func() { second = must(inside.JavaNameServer(harness.Java{Version: harness.V4})) })
		list := harness.AddressList(first, second)
		host, broker := exposed(list), startBroker(harness.Java{Version: harness.V4, NameServers: list})
		awaitListed(host, "broker-a")
		host.ExpectJavaServed(harness.V4, outside.Cluster{Name: "DefaultCluster", Masters: map[string]string{"broker-a": broker.Addr}})

		producer := host.StartProducer("broker-a", broker.Addr)
		first.Kill()
		Expect(first.Start()).To(Succeed())
		producer.ExpectSendsTo(broker.Addr)
		Expect(producer.Failures()).To(BeEmpty())
	})

	It("passes TLS and signatures between a client and a broker that insists on both", func() {
		server := must(inside.NameServer())
		acl := must(inside.WriteFile("plain_acl.yml", "accounts:\n- {accessKey: orders-app, secretKey: '12345678', admin: true}\n"))
		home := must(must(inside.JavaCommand(harness.Java{Version: harness.V4}, "home")).Wait())
		startBroker(harness.Java{Version: harness.V4, NameServers: server.Addr, Properties: []string{
			"tls.server.mode=enforcing", "rocketmq.acl.plain.file=/" + must(filepath.Rel(strings.TrimSpace(home), acl)),
		}}, "aclEnable=true")
		host := exposed(server.Addr)
		awaitListed(host, "broker-a")
		exchange := func(properties ...string) (string, error) {
			java := host.Java(harness.V4)
			java.Properties = append(properties, "tls.enable=true", "accessKey=orders-app")
			return host.Messages(java, "exchange", "broker-a", "10")
		}
		Expect(exchange("secretKey=12345678")).To(ContainSubstring("received 10"))
		_, err := exchange("secretKey=87654321")
		Expect(err).To(HaveOccurred())
	})

	It("lets a drain wait for an outside producer, and no longer", func() {
		server := must(inside.NameServer())
		host := exposed(server.Addr)
		together(func() { startBroker(harness.Java{NameServers: server.Addr}) }, func() { startBroker(harness.Java{NameServers: server.Addr}, "brokerName=broker-b") })
		awaitListed(host, "broker-a", "broker-b")
		Expect(host.Messages(host.Java(harness.V5), "send", "DefaultCluster", "1")).To(ContainSubstring("sent 1"))
		Expect(must(inside.Command("drain", "broker-a", "-n", server.Addr)).Wait()).To(ContainSubstring(outside.IP + " via 127.0.0.1"))
	})
})
