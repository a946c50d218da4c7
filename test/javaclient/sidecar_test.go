package javaclient_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

var _ = Describe("The sidecar", func() {
	It("serves a Java broker that signs and speaks TLS, and its producer, with our replica and Java's behind it", func() {
		credentials, err := lab.WriteFile("credentials.yaml", "accounts: [{accessKey: brokers, secretKey: the-secret, role: broker}]")
		Expect(err).NotTo(HaveOccurred())
		ours, err := lab.NameServer("--credentialsFile="+credentials, "--tls.server.mode=enforcing")
		Expect(err).NotTo(HaveOccurred())
		addressFile, err := lab.WriteFile("NAMESRV_ADDR", harness.AddressList(ours, java5))
		Expect(err).NotTo(HaveOccurred())
		port, err := lab.Port()
		Expect(err).NotTo(HaveOccurred())
		sidecar, err := lab.Command("sidecar", "--addressFile", addressFile, "--listen", harness.Loopback(port), "--insecureSkipVerify")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(sidecar.Stop)
		Expect(sidecar.Await("listening")).To(Succeed())

		inPod := harness.Java{
			NameServers: harness.Loopback(port),
			Properties:  []string{"tls.enable=true"},
			Config:      []string{harness.BrokerKey("the-secret")},
		}
		broker, err := lab.Broker(inPod)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(broker.Kill)
		brokersOf := func(server *harness.NameServer) (string, error) {
			return run("brokers", "-n", server.Addr, "--insecureSkipVerify")
		}
		for _, server := range []*harness.NameServer{ours, java5} {
			Eventually(brokersOf).WithArguments(server).Should(ContainSubstring(broker.Addr))
		}
		Expect(lab.Messages(inPod, "send", "via-sidecar", "10")).To(ContainSubstring("sent 10"))

		broker.Kill()
		for _, server := range []*harness.NameServer{ours, java5} {
			Eventually(brokersOf).WithArguments(server).ShouldNot(ContainSubstring(broker.Addr))
		}
	})
})
