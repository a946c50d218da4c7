package realpeers_test

import (
	"crypto/tls"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

// The rows of the page's table of JVM options.
const (
	everyPeer          = "Every peer"
	brokerCertificate  = "A broker adds"
	noCertificate      = "A broker with no certificate adds"
	clientCertificates = "For client certificates, add"
)

var _ = Describe("The security page's advice on TLS", Label("slow"), func() {
	var serverPair, peerPair harness.Certificate
	var authorities string

	BeforeEach(func() {
		openLab()
		serverPair, peerPair = must(lab.Certificate()), must(lab.Certificate())
		authorities = must(lab.WriteFile("ca.crt", string(must(os.ReadFile(serverPair.CertFile)))+string(must(os.ReadFile(peerPair.CertFile)))))
	})

	enforcing := func(args ...string) *harness.NameServer {
		return must(lab.NameServer(append(args, "--tls.server.mode=enforcing", "--tls.test.mode.enable=false",
			"--tls.server.certPath="+serverPair.CertFile, "--tls.server.keyPath="+serverPair.KeyFile)...))
	}
	observeTLS := func(server *harness.NameServer) observer {
		pair := must(tls.LoadX509KeyPair(peerPair.CertFile, peerPair.KeyFile))
		return observeWith(server, &tls.Config{InsecureSkipVerify: true, Certificates: []tls.Certificate{pair}})
	}
	// options returns what the page says in those rows, with this spec's files for its own.
	options := func(rows ...string) (properties []string) {
		GinkgoHelper()
		page := string(must(os.ReadFile("../../docs/security.md")))
		files := strings.NewReplacer("/etc/tls/ca.crt", authorities, "/etc/tls/tls.crt", peerPair.CertFile, "/etc/tls/tls.key", peerPair.KeyFile)
		for _, row := range rows {
			cell := regexp.MustCompile(`\| ` + row + " \\| `-D(.*)` \\|").FindStringSubmatch(page)
			Expect(cell).NotTo(BeEmpty(), "the page has no row %q", row)
			properties = append(properties, strings.Split(files.Replace(cell[1]), " -D")...)
		}
		return properties
	}

	for _, version := range []string{harness.V5, harness.V4} {
		Context("for "+version, func() {
			It("lets a broker and a client with certificates pass messages, and keeps the broker from an impostor", func() {
				server := enforcing("--tls.server.need.client.auth=require", "--tls.server.trustCertPath="+authorities)
				impostor := must(lab.NameServer("--tls.server.mode=enforcing"))
				broker := must(lab.Broker(harness.Java{
					Version: version, NameServers: harness.AddressList(server, impostor),
					Properties: options(everyPeer, brokerCertificate, clientCertificates),
				}))
				createTopic("orders", 4, broker)
				Eventually(observeTLS(server).holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {0: broker.Addr}}))
				exchange(harness.Java{Version: version, NameServers: server.Addr, Properties: options(everyPeer, clientCertificates)}, "orders")

				Eventually(impostor.Output).Should(ContainSubstring("reason=tls"))
				Expect(observeTLS(impostor).brokers()).To(BeEmpty())
			})

			It("lets a broker with no certificate register, and the Go client reach it through the sidecar", func() {
				server := enforcing()
				broker := must(lab.Broker(harness.Java{Version: version, NameServers: server.Addr, Properties: options(everyPeer, noCertificate)}))
				topic := "orders-" + strings.ReplaceAll(version, ".", "") // the Go client keeps an instance for each
				createTopic(topic, 4, broker)
				Eventually(observeTLS(server).holders).WithArguments(topic).Should(Equal(addresses{"broker-a": {0: broker.Addr}}))

				local := harness.Loopback(must(lab.Port()))
				sidecar := must(lab.Command("sidecar", "--listen="+local, "--caFile="+authorities, "--addressFile="+must(lab.WriteFile("list", server.Addr))))
				Expect(sidecar.Await(local)).To(Succeed())
				_, taken := sendWithGo(local, topic, 10)
				Expect(taken).To(Equal(map[string]int{"broker-a": 10}))
			})

			It("is right that a broker needs one of its two rows", func() {
				_, err := lab.Broker(harness.Java{Version: version, Properties: options(everyPeer)})
				Expect(err).To(MatchError(ContainSubstring("NullPointerException: keyCertChain")))
			})

			It("is right that a client with TLS cannot reach a broker with none", func() {
				server := enforcing()
				broker := must(lab.Broker(harness.Java{Version: version, NameServers: server.Addr, Properties: options(everyPeer, noCertificate)}))
				createTopic("orders", 4, broker)
				Eventually(observeTLS(server).holders).WithArguments("orders").Should(HaveLen(1))
				_, err := lab.Messages(harness.Java{Version: version, NameServers: server.Addr, Properties: options(everyPeer)}, "exchange", "orders", "1", "tls-")
				Expect(err).To(MatchError(ContainSubstring(broker.Addr)))
			})
		})
	}
})
