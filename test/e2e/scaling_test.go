package e2e_test

import (
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/api/v1alpha1"
)

func (s site) scale(replicas int) {
	GinkgoHelper()
	s.kubectl("scale", "nameserver/demo", "--replicas", strconv.Itoa(replicas))
	Eventually(s.addresses).Should(HaveKeyWithValue("NAMESRV_ADDR", s.replicaAddresses(replicas)))
	s.awaitReady()
}

var _ = Describe("Scaling under a broker that knows only the first replica", Ordered, func() {
	s := siteNamed("scaling")
	newReplicas := []string{"demo-1", "demo-2", "demo-3", "demo-4"}
	var lookups traffic
	var original []string

	BeforeAll(func() {
		s.open()
		s.serve("{replicas: 1}")
		s.serveTopic("demo-0")
		original = s.containers("demo-0", "broker-a")
		lookups = s.startLookups(s.replicaAddresses(5))
	})

	It("gives whole routes from 1 to 3 and on to 5", func() {
		s.scale(3)
		s.scale(5)
		s.awaitBrokers(newReplicas, borrowed("broker-a"))
		for _, replica := range newReplicas {
			lookups.awaitSuccess(replica)
		}
	})

	It("follows a new topic on the new replicas", func() {
		s.createTopic("refunds", newReplicas...)
	})

	It("says in status which replicas do not hear the broker", func() {
		Eventually(s.condition).WithArguments(v1alpha1.RoutesAgreeCondition).Should(And(
			HaveField("Reason", v1alpha1.BrokerPartlyHeardReason),
			HaveField("Message", And(ContainSubstring("broker-a"), ContainSubstring("demo-1"))),
		))
	})

	It("scales down with no wrong answer, and no restart of what stays", func() {
		second := s.containers("demo-1")
		s.scale(2)
		s.kubectl("wait", "--for=delete", "pod/demo-2", "pod/demo-3", "pod/demo-4", "--timeout", patience.String())

		lookups.finish()
		Expect(s.containers("demo-0", "broker-a")).To(Equal(original))
		Expect(s.containers("demo-1")).To(Equal(second))
	})
})
