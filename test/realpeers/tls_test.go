package realpeers_test

import (
	"crypto/tls"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

var _ = Describe("Stock peers and TLS", Ordered, ContinueOnFailure, func() {
	useTLS := []string{"tls.enable=true"}
	servers := map[string]*harness.NameServer{}

	BeforeAll(func() {
		openLab()
		for _, mode := range []string{"disabled", "permissive", "enforcing"} {
			servers[mode] = must(lab.NameServer("--tls.server.mode=" + mode))
		}
	})

	DescribeTable("mqadmin is served only by the modes that allow its kind",
		func(java harness.Java, served ...string) {
			admin := must(lab.Admin(java))
			defer admin.Kill()
			var answered []string
			for mode, server := range servers {
				if output := must(admin.Run("getNamesrvConfig", "-n", server.Addr)); strings.Contains(output, "listenPort") {
					answered = append(answered, mode)
				}
			}
			Expect(answered).To(ConsistOf(served))
		},
		Entry("5.5.0 with TLS", harness.Java{Properties: useTLS}, "permissive", "enforcing"),
		Entry("5.5.0 without", harness.Java{}, "disabled", "permissive"),
		Entry("4.9.7 with TLS", Label("slow"), harness.Java{Version: harness.V4, Properties: useTLS}, "permissive", "enforcing"),
		Entry("4.9.7 without", Label("slow"), harness.Java{Version: harness.V4}, "disabled", "permissive"),
	)

	DescribeTable("a broker and a client with useTLS pass messages when TLS is enforced",
		func(version string) {
			java := harness.Java{Version: version, NameServers: servers["enforcing"].Addr, Properties: useTLS}
			broker := must(lab.Broker(java))
			defer broker.Kill()
			createTopic("orders", 4, broker)
			table := observeWith(servers["enforcing"], &tls.Config{InsecureSkipVerify: true}) // its certificate is a throw-away
			Eventually(table.holders).WithArguments("orders").Should(Equal(addresses{"broker-a": {0: broker.Addr}}))
			exchange(java, "orders")
		},
		Entry(nil, harness.V5),
		Entry(nil, Label("slow"), harness.V4),
	)

	It("checks the certificates of Java clients, who check the server's", Label("slow"), func() {
		own, member, stranger := must(lab.Certificate()), must(lab.Certificate()), must(lab.Certificate())
		server := must(lab.NameServer("--tls.server.mode=enforcing", "--tls.test.mode.enable=false",
			"--tls.server.certPath="+own.CertFile, "--tls.server.keyPath="+own.KeyFile,
			"--tls.server.need.client.auth=require", "--tls.server.authClient=true", "--tls.server.trustCertPath="+member.CertFile))
		ask := func(trusted string, identity ...string) string {
			admin := must(lab.Admin(harness.Java{NameServers: server.Addr, Properties: append(identity,
				"tls.enable=true", "tls.test.mode.enable=false", "tls.client.authServer=true", "tls.client.trustCertPath="+trusted)}))
			defer admin.Kill()
			return must(admin.Run("getNamesrvConfig"))
		}
		known := []string{"tls.client.certPath=" + member.CertFile, "tls.client.keyPath=" + member.KeyFile}
		Expect(ask(own.CertFile, known...)).To(ContainSubstring("listenPort"))
		Expect(ask(own.CertFile, "tls.client.certPath="+stranger.CertFile, "tls.client.keyPath="+stranger.KeyFile)).NotTo(ContainSubstring("listenPort"))
		Expect(ask(own.CertFile)).NotTo(ContainSubstring("listenPort"))
		Expect(ask(stranger.CertFile, known...)).NotTo(ContainSubstring("listenPort"))
	})
})
