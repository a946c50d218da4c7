package e2e_test

import (
	"context"
	"net"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const storeUnavailable protocol.Code = 2007

func (s site) awaitFailOverReady() {
	GinkgoHelper()
	Eventually(s.condition).WithArguments(v1alpha1.FailOverReadyCondition).Should(And(beTrue(), HaveField("Message", HavePrefix("1 of 1 groups"))))
}

// askController fails unless a replica answers within the 2 seconds that it promises. It returns the reply's code.
func askController(podAddress string, code protocol.Code) protocol.Code {
	GinkgoHelper()
	conn, err := client.Dial(ctx, net.JoinHostPort(podAddress, "9878"), client.Options{})
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	limited, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	reply, err := conn.Call(limited, testbed.Request(code, "clusterName", "DefaultCluster", "brokerName", "broker-a"))
	Expect(err).NotTo(HaveOccurred())
	return reply.Code
}

var _ = Describe("The fail-over sample", func() {
	It("replaces a master whose pod is deleted, takes it back at its new address, and loses no message", func() {
		s := siteNamed("fail-over")
		s.open()
		before, sends := s.serveControlledGroup()

		after := s.expectFailOver(before, sends, func(pod string) { s.kubectl("delete", "pod", pod) })
		Expect(after.Members[before.Master]).NotTo(Equal(before.Members[before.Master]))
		s.expectStored("m", sends.finish().OK)

		s.awaitFailOverReady()
		Eventually(s.electionEvents).Should(HaveExactElements(ContainSubstring("(first)"), MatchRegexp(`at epoch 2, .*\((stopped|exited)\)`)))
		Expect(s.exec("demo-0", "/nameserver", "controller")).To(ContainSubstring("broker-a"))
	})
})

// These specs reach pods directly, which they can since they run in the local cluster's network.
var _ = Describe("The fail-over sample, under continuous sends,", Ordered, Serial, Label("slow", "local-cluster"), func() {
	s := siteNamed("fail-over-faults")
	var group storedGroup
	var sends traffic

	// expectUndisturbed outlasts a broker's timeout, after which a master that is taken for dead would be replaced.
	expectUndisturbed := func() {
		GinkgoHelper()
		s.awaitFailOverReady()
		Consistently(s.storedGroup, 12*time.Second).Should(Equal(group))
		sends.awaitSuccess("")
	}
	kill := func(pod string) {
		s.awaitPod(pod)
		killContainers(s.containers(pod))
	}

	BeforeAll(func() {
		Expect(kubeContext).To(Equal("local"), "only hack/local-cluster can stop its API server: use LABELS='slow && !local-cluster'")
		s.open()
		group, sends = s.serveControlledGroup()
	})

	It("replaces a master that is killed", func() {
		group = s.expectFailOver(group, sends, kill)
	})

	It("deposes nobody in a rollout of the name servers", func() {
		before := s.containers(threeReplicas...)
		s.serve("{controller: {}, annotations: {example.com/rolled: once}}")
		Expect(s.containers(threeReplicas...)).NotTo(ContainElement(BeElementOf(before)))
		expectUndisturbed()
	})

	It("deposes nobody and restarts nothing in scaling, and fails over with one replica", func() {
		first := s.containers("demo-0")
		s.scale(4)
		Expect(s.address("CONTROLLER_ADDR")).To(HaveSuffix(";demo-3.%s.svc:9878", s.namespace))
		s.scale(1)
		expectUndisturbed()
		Expect(s.containers("demo-0")).To(Equal(first))
		group = s.expectFailOver(group, sends, kill)
	})

	It("finds its state after the NameServer is deleted, and after the controller was off", func() {
		Eventually(s.electionEvents).Should(HaveLen(3))
		sent := sends.finish().OK // the Services will have other IPs
		s.kubectl("delete", "nameserver/demo", "--cascade=foreground")
		s.serve("{replicas: 2}")
		Expect(s.addresses()).NotTo(HaveKey("CONTROLLER_ADDR"))
		s.serve("{replicas: 2, controller: {}}")
		s.kubectl("delete", "pod", toolbox) // its environment lists a third replica
		s.startToolbox()
		s.awaitFailOverReady()
		Consistently(s.storedGroup, 12*time.Second).Should(Equal(group))
		s.expectStored("m", sent)
	})

	It("serves routes, takes messages and answers brokers in time with the API server stopped, and then fails over again", func() {
		// kubectl exec goes through the API server, so these sends have a pod of their own.
		s.startPeer("sender", `until [ -e /tmp/stop ]; do sleep 1; done | probe insist "$NAMESRV_ADDR_IP" `+topic+" outage; echo end; exec sleep 3600")
		Eventually(s.acknowledgedIn).WithArguments("sender").ShouldNot(BeEmpty())
		addresses := s.podAddresses("demo-0", "demo-1")
		pauseAPIServer()
		for _, address := range addresses {
			Eventually(fetch).WithArguments("http://" + net.JoinHostPort(address, "8080") + "/v1/summary").Should(ContainSubstring(`"problem"`))
		}
		noticed := time.Now()
		Consistently(func(g Gomega) {
			for _, address := range addresses {
				awaitFirstAnswer(net.JoinHostPort(address, "9876"), "broker-a")
				g.Expect(askController(address, harness.GetReplicaInfo)).To(BeZero())
				g.Expect(askController(address, harness.GetNextBrokerID)).To(Equal(storeUnavailable))
			}
		}, 12*time.Second).Should(Succeed())
		ended := time.Now()
		resumeAPIServer()

		Eventually(s.exec).WithArguments("sender", "sh", "-c", ": >/tmp/stop").Should(BeEmpty())
		Eventually(s.try).WithArguments("", "logs", "sender").Should(HaveSuffix("\nend"))
		sent, err := s.acknowledgedIn("sender")
		Expect(sent, err).To(ContainElement(And(BeTemporally(">", noticed.Add(6*time.Second)), BeTemporally("<", ended))))
		sends = s.startSends("n")
		expectUndisturbed()
		group = s.expectFailOver(group, sends, kill)
		s.expectStored("outage", len(sent))
		s.expectStored("n", sends.finish().OK)
	})

	It("has told of each election once", func() {
		causes := slices.Repeat([]OmegaMatcher{ContainSubstring("(exited)")}, group.Epoch)
		causes[0] = ContainSubstring("(first)")
		Eventually(s.electionEvents).Should(HaveExactElements(causes))
	})

	It("puts the group in doubt when its state is deleted", func() {
		s.kubectl("delete", "configmap/demo-controller")
		Eventually(s.condition).WithArguments(v1alpha1.FailOverReadyCondition).Should(HaveField("Reason", v1alpha1.GroupInDoubtReason))
		Eventually(s.kubectl).WithArguments("get", "events").Should(And(
			MatchRegexp(`Warning +ControllerStateDeleted`), MatchRegexp(`Warning +GroupInDoubt .*"broker-a"`)))
	})
})
