package controllers_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (s nameServer) gateway() *appsv1.Deployment {
	GinkgoHelper()
	Eventually(exists[appsv1.Deployment](s.namespace, "x-gateway")).Should(BeTrue())
	return must(get[appsv1.Deployment](s.namespace, "x-gateway"))
}

func (s nameServer) gatewayArgs() []string { return s.gateway().Spec.Template.Spec.Containers[0].Args }

// runGateway does what Kubernetes' controller would.
func (s nameServer) runGateway() {
	GinkgoHelper()
	s.awaitQuiet()
	deployment := s.gateway()
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, Replicas: 2, UpdatedReplicas: 2, ReadyReplicas: 2, AvailableReplicas: 2}
	Expect(api.Status().Update(ctx, deployment)).To(Succeed())
}

var _ = Describe("The gateway", func() {
	It("waits for its load balancer, says what to give clients, and names the brokers that have no port", func() {
		server := newServer("{gateway: {maxBrokers: 2, allowedNetworks: [192.0.2.0/24], annotations: {example.com/internal: 'true'}}}").serve()
		Expect(server.conditions()).To(And(beServing(), haveCondition("GatewayReady", "False", "Pending", "no outside address yet")))
		service := server.service("-gateway")
		Expect(service.Spec.Ports).To(HaveExactElements(
			HaveField("Port", int32(9876)), HaveField("Port", int32(30004)), HaveField("Port", int32(30005)), HaveField("Port", int32(30006)), HaveField("Port", int32(30007))))
		Expect(service).To(And(HaveField("Spec.LoadBalancerSourceRanges", ConsistOf("192.0.2.0/24")), HaveField("Annotations", HaveKey("example.com/internal"))))

		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: "lb.example.com"}}
		Expect(api.Status().Update(ctx, service)).To(Succeed())
		Expect(server.gatewayArgs()).To(ContainElements("gateway", "--advertise=lb.example.com", "--ports=30004-30007"))
		Eventually(server.conditions).Should(haveCondition("GatewayReady", "False", "Progressing", "no pod"))
		server.runGateway()
		Eventually(server.conditions).Should(haveCondition("GatewayReady", "True", "Available", "NAMESRV_ADDR=lb.example.com:9876"))
		Expect(server.status().GatewayAddress).To(Equal("lb.example.com:9876"))
		Expect(server.service("-gateway").Spec.Ports).To(Equal(service.Spec.Ports), "the node ports that it was given")

		change(server.namespace, "x-gateway", func(stored *corev1.ConfigMap) {
			stored.Data = map[string]string{"ports.json": `{"version":1,"ports":[],"waiting":[{"name":"broker-c","id":1}]}`}
		})
		Eventually(server.events).Should(ContainElement(`Warning OutOfPorts: raise gateway.maxBrokers: outside clients cannot reach "broker-c" id 1`))
	})

	It("takes fixed node ports, and keeps to one node while that has a name server", func() {
		// Nothing here collects garbage, so node ports stay taken. These are clear of the samples' and of the other specs'.
		server := newServer("{gateway: {type: NodePort, port: 30040, firstPort: 30044, maxBrokers: 2}}")
		Expect(server.service("-gateway").Spec.Ports).To(HaveEach(Satisfy(func(p corev1.ServicePort) bool { return p.NodePort == p.Port })))
		onNode := func(ordinal, node int) {
			status := ready()
			status.HostIP = fmt.Sprint("192.0.2.", node)
			server.startPod(ordinal, status)
			Eventually(server.status).Should(HaveField("ReadyReplicas", int32(ordinal+1)))
		}
		onNode(0, 8)
		onNode(1, 7)
		onNode(2, 9)
		Expect(server.status().GatewayAddress).To(Equal("192.0.2.8:30040"))
		Expect(api.Delete(ctx, &corev1.Pod{ObjectMeta: server.meta("-0")}, client.GracePeriodSeconds(0))).To(Succeed())
		Eventually(server.gatewayArgs).Should(ContainElement("--advertise=192.0.2.7"))

		server.edit("{gateway: {host: mq.example.com, externalTrafficPolicy: Local, allowedNetworks: [192.0.2.0/24, '2001:db8::/32']}}")
		Expect(server.gatewayArgs()).To(ContainElements("--advertise=mq.example.com", "--allow=192.0.2.0/24,2001:db8::/32"))
		Expect(newServer("{gateway: {type: NodePort, port: 30041, firstPort: 30044}}").conditions()).To(beStalled("InvalidSpec", "already allocated"))
	})

	It("restarts no name server, is selected by nothing of theirs, and passes their policy", func() {
		server := newServer("{networkPolicy: {clients: [{podSelector: {matchLabels: {app: broker}}}]}}")
		before := server.template()
		server.edit("{gateway: {host: mq.example.com}}")
		Expect(server.template()).To(Equal(before))

		template := server.gateway().Spec.Template
		Expect(api.Create(ctx, &corev1.Pod{ObjectMeta: server.meta("-trial"), Spec: template.Spec}, client.DryRunAll)).To(Succeed(), "under restricted Pod Security")
		selects := func(selector *metav1.LabelSelector) bool {
			return selector != nil && must(metav1.LabelSelectorAsSelector(selector)).Matches(labels.Set(template.Labels))
		}
		Expect(selects(&metav1.LabelSelector{MatchLabels: server.service("").Spec.Selector})).To(BeFalse())
		Expect(selects(&metav1.LabelSelector{MatchLabels: server.service("-gateway").Spec.Selector})).To(BeTrue())
		Expect(selects(must(get[policyv1.PodDisruptionBudget](server.namespace, "x-gateway")).Spec.Selector)).To(BeTrue())
		Expect(must(get[networkingv1.NetworkPolicy](server.namespace, "x")).Spec.Ingress).To(ContainElement(And(
			HaveField("From", ConsistOf(HaveField("PodSelector", Satisfy(selects)))), HaveField("Ports", ConsistOf(HaveField("Port.IntVal", int32(9876)))))))
		Expect(must(get[networkingv1.NetworkPolicy](server.namespace, "x-gateway")).Spec.Ingress).To(HaveExactElements(
			And(HaveField("From", BeEmpty()), HaveField("Ports", ContainElement(HaveField("EndPort", HaveValue(Equal(int32(30035))))))),
			HaveField("From", HaveLen(1))))
	})

	It("is repaired, keeps a restart by hand, and leaves only its ports behind", func() {
		server := newServer("{gateway: {host: mq.example.com}}")
		change(server.namespace, "x-gateway", func(d *appsv1.Deployment) {
			d.Spec.Replicas, d.Spec.Template.Annotations = new(int32(0)), map[string]string{"kubectl.kubernetes.io/restartedAt": "now"}
		})
		Eventually(server.gateway).Should(And(HaveField("Spec.Replicas", HaveValue(Equal(int32(2)))), HaveField("Spec.Template.Annotations", HaveLen(1))))
		server.awaitQuiet()

		server.edit("{gateway: null}")
		Expect(server.status()).To(And(HaveField("GatewayAddress", ""), HaveField("Conditions", Not(ContainElement(HaveField("Type", "GatewayReady"))))))
		for _, isThere := range []func() (bool, error){
			exists[appsv1.Deployment](server.namespace, "x-gateway"), exists[corev1.Service](server.namespace, "x-gateway"),
			exists[rbacv1.Role](server.namespace, "x-gateway"), exists[networkingv1.NetworkPolicy](server.namespace, "x-gateway"),
		} {
			Eventually(isThere).Should(BeFalse())
		}
		Expect(get[corev1.ConfigMap](server.namespace, "x-gateway")).To(HaveField("OwnerReferences", BeEmpty()))
	})

	DescribeTable("is refused", func(spec, cause string) {
		Expect(api.Create(ctx, nameServer{newNamespace(), "x"}.manifest(spec))).To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, "{gateway: {firstPort: 30002}}", "multiple of 4"),
		Entry(nil, "{gateway: {firstPort: 65532}}", "above 65535"),
		Entry(nil, "{gateway: {port: 30035}}", "outside the relayed ports"),
		Entry(nil, "{gateway: {type: NodePort, firstPort: 30000}}", "outside the relayed ports"),
		Entry(nil, "{gateway: {host: 'mq.example.com:9876'}}", "gateway.host"),
		Entry(nil, "{gateway: {type: NodePort, allowedNetworks: [10.0.0.0/8]}}", "set externalTrafficPolicy to Local"),
		Entry(nil, "{gateway: {type: NodePort, externalTrafficPolicy: Local}}", "set host"),
		Entry(nil, "{gateway: {}, credentials: {secretName: accounts, signLookups: true}}", "set gateway.accountSecretName"),
	)
})
