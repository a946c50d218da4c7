package realpeers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

var _ = Describe("Our server in the place of one of two Java ones", Label("slow"), func() {
	BeforeEach(openLab)

	It("answers like the other, from the same file, and gives the place back", func() {
		var replaced, other *harness.NameServer
		java := harness.Java{Config: []string{"orderMessageEnable=true", "httpPort=0"}}
		together(
			func() { replaced = must(lab.JavaNameServer(java)) },
			func() { other = must(lab.JavaNameServer(java)) },
		)
		both := harness.AddressList(replaced, other)
		var current, old *harness.Server
		together(
			func() {
				current = startBroker(both, "registerNameServerPeriod=10000", harness.BrokerKey("that nobody checks"))
			},
			func() { old = startOldBroker(both, "registerNameServerPeriod=10000", "brokerName=broker-b") },
		)
		createTopic("orders", 4, current, old)
		Expect(must(lab.Admin(harness.Java{NameServers: both})).Run("updateOrderConf", "-m", "put", "-t", "orders", "-v", "broker-a:4;broker-b:4")).
			To(ContainSubstring("success"))
		expectAlike := func() {
			GinkgoHelper()
			Eventually(func() (string, error) { return must(lab.Command("diff", "-n", both)).Wait() }).WithPolling(time.Second).
				Should(ContainSubstring("2 name servers agree. Broker groups: 2"))
			Expect(observe(replaced).route("orders")).To(HaveField("OrderTopicConf", "broker-a:4;broker-b:4"))
		}

		Expect(replaced.Stop()).To(Succeed())
		ours := must(lab.Command("-c", replaced.ConfigFile(), "--kvConfigPath="+replaced.KVFile()))
		Expect(ours.Await("boot success")).To(Succeed())
		expectAlike()
		exchange(harness.Java{NameServers: replaced.Addr}, "orders")

		Expect(ours.Stop()).To(Succeed())
		Expect(replaced.Start()).To(Succeed())
		expectAlike()
	})
})
