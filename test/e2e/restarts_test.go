package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Restarts under a stock broker", func() {
	It("lose no message of new Java and Go producers, and give no wrong answer", func() {
		s := siteNamed("restarts")
		s.open()
		s.serve("{}")
		s.serveTopic(threeReplicas...)
		listBefore := s.version("configmap/demo-addresses")
		brokerBefore := s.containers("broker-a")
		lookups := s.startLookups(s.address("NAMESRV_ADDR")+";"+s.address("NAMESRV_SERVICE"), 1)
		fromGo := s.startGoProducers(s.address("NAMESRV_ADDR_IP"), "go-")
		fromJava := s.startTraffic("Java producers", toolbox, "sh", "tools.sh", "NewProducers", topic, "java-")

		By("a rollout restart")
		s.kubectl("rollout", "restart", "statefulset/demo")
		for _, replica := range threeReplicas {
			Eventually(s.pod).WithArguments(replica).
				Should(And(beReady(), HaveField("Annotations", HaveKey("kubectl.kubernetes.io/restartedAt"))))
		}

		By("forced deletions, twice round")
		for range 2 {
			for _, replica := range threeReplicas {
				s.forceDelete(replica)
			}
		}
		s.awaitBrokers(threeReplicas, firstHand("broker-a"))

		const restarts = 9
		lookups.finish()
		goSends, javaSends := fromGo.finish(), fromJava.finish()
		Expect(javaSends.Unanswered).To(BeNumerically("<=", restarts), "%v", fromJava.attempts("unanswered", ""))
		s.expectStored("go-", goSends.OK)
		s.expectStored("java-", javaSends.OK)
		Expect(s.containers("broker-a")).To(Equal(brokerBefore))
		Expect(s.version("configmap/demo-addresses")).To(Equal(listBefore))
	})
})

var _ = Describe("The loss of all pods", func() {
	It("gives no wrong answer while the broker comes back, and keeps the address list", func() {
		s := siteNamed("all-lost")
		s.open()
		s.serve("{}")
		s.serveTopic(threeReplicas...)
		listBefore := s.version("configmap/demo-addresses")
		lookups := s.startLookups(s.address("NAMESRV_ADDR"), 1)

		s.forceDelete(threeReplicas...)

		for _, replica := range threeReplicas {
			lookups.awaitSuccess(replica)
		}
		Expect(lookups.finish().Unanswered).To(BeNumerically(">", 0))
		Expect(s.version("configmap/demo-addresses")).To(Equal(listBefore))
	})
})
