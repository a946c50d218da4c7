package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

var _ = Describe("A rollout", func() {
	var server nameServer

	BeforeEach(func() { server = newServer("{}").serve() })

	It("is in progress until the last replica is updated", func() {
		server.edit("{image: example.com/namesrv:2}")
		Expect(server.kstatus()).To(Equal(kstatus.InProgressStatus))
		server.startPod(2, starting())
		Eventually(server.conditions).Should(beProgressing("pod x-2 is not ready"))
		server.startPod(2, ready())
		Eventually(server.conditions).Should(beProgressing("1 of 3 replicas are updated"))
		server.serve()
		Eventually(server.kstatus).Should(Equal(kstatus.CurrentStatus))
	})

	DescribeTable("stops at a broken replica, says why, and recovers with no pod deleted by hand",
		func(broken, corrected string, status corev1.PodStatus, cause string) {
			server.edit(broken)
			server.startPod(2, status)
			Eventually(server.conditions).Should(beStalled("ReplicaFailed", "pod x-2", cause))
			Expect(server.kstatus()).To(Equal(kstatus.FailedStatus))
			Expect(server.status().ReadyReplicas).To(BeEquivalentTo(2))
			Expect(server.partition()).To(Equal(2), "a replica that is lost now must come back on the old revision")
			Eventually(server.events).Should(ContainElement(And(HavePrefix("Warning ReplicaFailed"), ContainSubstring(cause))))
			Expect(server.podExists(2)()).To(BeTrue())

			server.edit(corrected)
			Expect(server.kstatus()).To(Equal(kstatus.InProgressStatus), "the failure of the last spec is not held against this one")
			Eventually(server.podExists(2)).Should(BeFalse())
			Eventually(server.partition).Should(Equal(2))
			Expect(server.podExists(1)()).To(BeTrue())
			server.serve()
		},
		Entry("an image, by going back", "{image: example.com/nothing}", "{image: null}",
			waiting("ImagePullBackOff", `Back-off pulling image "example.com/nothing"`), "example.com/nothing"),
		Entry("a config, by going on", "{config: {maxKVBytes: '1'}}", "{config: {maxKVBytes: '999'}}",
			crashing("starting\nmaxKVBytes: 100% full\n"), "code 1 (Error): maxKVBytes: 100% full"),
	)

	It("tells of a cause that only an event gives", func() {
		server.edit("{podTemplate: {spec: {volumes: [{name: extra, secret: {secretName: absent}}]}}}")
		server.startPod(2, waiting("ContainerCreating", ""))
		pod := must(get[corev1.Pod](server.namespace, "x-2"))
		Expect(api.Create(ctx, &corev1.Event{
			ObjectMeta:     server.meta("-2.mount"),
			InvolvedObject: corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Type:           corev1.EventTypeWarning,
			Message:        `secret "absent" not found`,
		})).To(Succeed())
		Eventually(server.conditions).Should(beProgressing("pod x-2", `secret "absent" not found`))

		server.edit("{podTemplate: null}")
		Eventually(server.podExists(2)).Should(BeFalse())
	})

	It("goes ahead on kubectl rollout restart", func() {
		server.restartByHand()
		Eventually(server.partition).Should(Equal(2))
		Eventually(server.conditions).Should(beProgressing("0 of 3 replicas are updated"))
		server.edit("{replicas: 4}")
		Expect(server.template().Annotations).To(HaveKey("kubectl.kubernetes.io/restartedAt"))
	})

	It("follows an upgrade of the operator, unless it is suspended", func() {
		suspended := newServer("{}").serve()
		suspended.edit("{suspend: true}")
		Expect(suspended.conditions()).To(haveCondition("Ready", "True", "Suspended"))
		Expect(suspended.kstatus()).To(Equal(kstatus.CurrentStatus))

		upgraded := defaultOptions()
		upgraded.Image, upgraded.PullSecrets = "example.com/namesrv:2", []string{"registry"}
		restartOperator(api.operatorConfig, upgraded)
		Eventually(server.container).Should(HaveField("Image", upgraded.Image))
		Expect(server.template().Spec.ImagePullSecrets).To(ConsistOf(HaveField("Name", "registry")))

		suspended.deletePod(0)
		Eventually(suspended.conditions).Should(haveCondition("Ready", "False", "Suspended", "pod x-0 does not exist"))
		Expect(suspended.container().Image).To(Equal("example.com/namesrv:1"))

		suspended.edit("{suspend: false}")
		Expect(suspended.container().Image).To(Equal(upgraded.Image))
	})
})
