package e2e_test

import (
	"fmt"
	"net"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"namesrv.dev/operator/api/v1alpha1"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/internal/testbed/outside"
)

func (s site) awaitGateway() (address string) {
	GinkgoHelper()
	Eventually(s.condition).WithArguments(v1alpha1.GatewayReadyCondition).Should(beTrue())
	return s.kubectl("get", "nameserver/demo", "-o", "jsonpath={.status.gatewayAddress}")
}

func (s site) gatewayPods() []string {
	GinkgoHelper()
	return strings.Fields(s.kubectl("get", "pods", "--selector", v1alpha1.GatewayLabel, "-o", "jsonpath={.items[*].metadata.name}"))
}

// fromOutside runs the command line on a host, against its name server.
func fromOutside(host *outside.Host, args ...string) (string, error) {
	command, err := host.Command(append(args, "-n", host.NameServer)...)
	if err != nil {
		return "", err
	}
	return command.Wait()
}

// The host is on the nodes' LAN, with no route to pods or Services.
var _ = Describe("A host outside the cluster", Ordered, ContinueOnFailure, Serial, Label("slow", "local-cluster"), func() {
	s := siteNamed("gateway")
	plain := broker{name: "broker-b", config: outside.BrokerConfig}
	var (
		host  *outside.Host
		group storedGroup
	)
	plainAddress := func() string { return net.JoinHostPort(s.podAddresses(plain.name)[0], "10911") }
	cluster := func() outside.Cluster {
		return outside.Cluster{Name: "DefaultCluster", Masters: map[string]string{"broker-a": group.Members[group.Master].Address, plain.name: plainAddress()}}
	}
	awaitBothGroups := func() {
		GinkgoHelper()
		Eventually(fromOutside).WithArguments(host, "route", "DefaultCluster").Should(And(ContainSubstring("broker-a"), ContainSubstring(plain.name)))
	}

	BeforeAll(func() {
		s.open()
		s.provideDisks(twoBrokers...)
		const lastLine = "flushDiskType=SYNC_FLUSH"
		s.apply(strings.Replace(sample("fail-over"), lastLine, strings.Join(append([]string{lastLine}, outside.BrokerConfig...), "\n    "), 1))
		s.awaitReady()
		s.startBroker(plain)
		group = s.awaitTwoCopies(1)
		s.awaitPod(plain.name)
		host = outside.NewHost()
		host.ExpectCutOffFrom(plainAddress(), strings.Split(s.address("NAMESRV_ADDR_IP"), ";")[0])
	})

	usesEverything := func() {
		It("with the 5.5.0 client and mqadmin", func() { host.ExpectJavaServed(harness.V5, cluster()) })
		It("with the 4.9.7 client and mqadmin", func() { host.ExpectJavaServed(harness.V4, cluster()) })
		It("with the Go client", func() { host.ExpectGoServed(cluster()) })

		It("and follows a broker to its new pod", func() {
			producer := host.StartProducer(plain.name, plainAddress())
			s.kubectl("delete", "pod", plain.name)
			s.startBroker(plain)
			s.awaitPod(plain.name)
			producer.ExpectSendsTo(plainAddress())
			awaitBothGroups()
		})

		It("and follows a master that fails over, with no message lost", func() {
			producer := host.StartProducer("broker-a", group.Members[group.Master].Address)
			s.kubectl("delete", "pod", s.masterPod(group), "--force", "--grace-period=0")
			group = s.awaitTwoCopies(group.Epoch + 1)
			producer.ExpectSendsTo(group.Members[group.Master].Address)
			Expect(producer.Lost()).To(BeEmpty())
		})
	}

	Describe("uses the gateway's node ports", func() {
		BeforeAll(func() {
			serving := s.containers(threeReplicas...)
			s.kubectl("patch", "nameserver/demo", "--type=merge", "--patch", sample("gateway"))
			host.NameServer = s.awaitGateway()
			Expect(s.containers(threeReplicas...)).To(Equal(serving))
			awaitBothGroups()
		})
		usesEverything()

		It("and fails no send while the gateway is rolled, whose replicas keep to the same ports, and put their ConfigMap back", func() {
			producer, old := host.StartProducer(plain.name, plainAddress()), s.gatewayPods()
			before := must(fromOutside(host, "route", "DefaultCluster"))
			s.kubectl("delete", "configmap", "demo-gateway")
			Eventually(s.try).WithArguments("", "get", "configmap", "demo-gateway", "-o", "yaml").Should(ContainSubstring(plain.name))

			s.kubectl("rollout", "restart", "deployment/demo-gateway")
			Eventually(s.gatewayPods).Should(And(HaveLen(2), Not(ContainElement(BeElementOf(old)))))
			s.awaitGateway()
			for _, pod := range s.gatewayPods() {
				Expect(s.exec(pod, "/nameserver", "route", "DefaultCluster", "-n", "127.0.0.1:9876")).To(Equal(strings.TrimSpace(before)))
			}
			producer.ExpectSendsTo(plainAddress())
			Expect(producer.Failures()).To(BeEmpty())
			Expect(producer.Lost()).To(BeEmpty())
			AddReportEntry("Sends through the rollout", producer.AcknowledgedBy(&harness.Server{Addr: plainAddress()}))
		})
	})

	Describe("uses a tunnel, with no gateway and few rights,", func() {
		BeforeAll(func() {
			s.kubectl("patch", "nameserver/demo", "--type=merge", "--patch", `{"spec": {"gateway": null}}`)
			Eventually(s.gatewayPods).Should(BeEmpty())
			s.openTunnel(host)
			awaitBothGroups()
		})
		usesEverything()

		It("and outlasts every name server's pod", func() {
			producer := host.StartProducer(plain.name, plainAddress())
			s.forceDelete(threeReplicas...)
			awaitBothGroups()
			producer.ExpectSendsTo(plainAddress())
			Expect(producer.Failures()).To(BeEmpty())
		})
	})

	It("reaches name servers that insist on TLS and signed lookups, and must do the same", func() {
		locked := siteNamed("gateway-locked")
		locked.open()
		chain, key, err := cert.GenerateSelfSignedCertKey("namesrv.example", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		locked.kubectl("create", "secret", "generic", "tls", "--type=kubernetes.io/tls", "--from-literal=tls.crt="+string(chain), "--from-literal=tls.key="+string(key))
		locked.kubectl("create", "secret", "generic", "accounts", "--from-literal=accessKey=reader", "--from-literal=secretKey=the-secret",
			"--from-literal=credentials.yaml=accounts: [{accessKey: reader, secretKey: the-secret, role: reader}]")
		locked.serve(fmt.Sprintf(`{replicas: 1, tls: {secretName: tls}, credentials: {secretName: accounts, signLookups: true}, networkPolicy: {},
  gateway: {type: NodePort, replicas: 1, accountSecretName: accounts, externalTrafficPolicy: Local, host: %s, allowedNetworks: [%s/32]},
  scheduling: {nodeSelector: {kubernetes.io/hostname: node1}}}`, outside.BridgeIP, outside.IP))
		host.NameServer = locked.awaitGateway()

		signed := []string{"topics", "--insecureSkipVerify", "--accessKey=reader", "--secretKeyFile", must(host.WriteFile("secret", "the-secret"))}
		Eventually(fromOutside).WithArguments(host, signed[0], signed[1], signed[2], signed[3], signed[4]).Should(BeEmpty())
		for cause, args := range map[string][]string{"must be signed": signed[:2], "requires TLS": signed[:1]} {
			_, err := fromOutside(host, args...)
			Expect(err).To(MatchError(ContainSubstring(cause)))
		}
		Expect(try("", root+"bin/nameserver", append(signed, "-n", host.NameServer)...)).Error().To(HaveOccurred(), "a node is in no allowed network")
	})
})
