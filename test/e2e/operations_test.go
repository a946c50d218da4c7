package e2e_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Operations under lookups", Ordered, Serial, Label("slow"), func() {
	s, suspended, operator := siteNamed("operations"), siteNamed("suspended"), site{operatorNamespace}
	var lookups traffic
	var listBefore string

	nodeOf := func(pod string) string { return s.kubectl("get", "pod", pod, "-o", "jsonpath={.spec.nodeName}") }
	runningImage := func(reference string) OmegaMatcher {
		return And(beReady(), HaveField("Spec.Containers", ConsistOf(HaveField("Image", reference))))
	}

	BeforeAll(func() {
		s.open()
		suspended.open()
		s.serve("{}")
		suspended.serve("{replicas: 1}")
		suspended.applyNameServer("{replicas: 1, suspend: true}")
		s.serveTopic(threeReplicas...)
		listBefore = s.addressesVersion()
	})

	BeforeEach(func() { lookups = s.startLookups(s.address("NAMESRV_ADDR")) })

	AfterEach(func() {
		for _, replica := range threeReplicas {
			lookups.awaitSuccess(replica)
		}
		lookups.finish()
		Expect(s.addressesVersion()).To(Equal(listBefore))
	})

	It("give no wrong answer while a node is drained", func() {
		nodes := []string{nodeOf("demo-0"), nodeOf("demo-1"), nodeOf("demo-2")}
		Expect(slices.Compact(slices.Sorted(slices.Values(nodes)))).To(HaveLen(3), "the replicas spread over three nodes")
		peersNode := nodeOf(toolbox)
		moved := slices.IndexFunc(nodes, func(node string) bool { return node != peersNode })

		DeferCleanup(func() { kubectl("uncordon", nodes[moved]) })
		// Only our own pods are evicted, since the cluster may have other tenants.
		kubectl("drain", nodes[moved], "--pod-selector", "app.kubernetes.io/name in (nameserver, namesrv-operator)")

		s.awaitPod(threeReplicas[moved])
		Expect(nodeOf(threeReplicas[moved])).NotTo(Equal(nodes[moved]))
		s.awaitReady()
	})

	It("give no wrong answer through a chart upgrade whose operator is killed in mid-rollout", func() {
		_, tag := splitImage(nextImage)
		installChart("image.tag=" + tag)
		Eventually(s.pod).WithArguments("demo-2").Should(runningImage(nextImage))
		Expect(s.pod("demo-0")).To(runningImage(image), "one replica at a time")

		operator.kubectl("delete", "pod", "--all", "--force", "--grace-period=0")

		for _, replica := range threeReplicas {
			Eventually(s.pod).WithArguments(replica).Should(runningImage(nextImage))
		}
		s.awaitReady()
		Expect(suspended.pod("demo-0")).To(runningImage(image), "a suspended NameServer is not rolled")
	})
})
