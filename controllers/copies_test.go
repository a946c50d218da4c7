package controllers_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func setOptIn(namespace, value string) {
	change("", namespace, func(n *corev1.Namespace) { n.Labels["namesrv.dev/accept-addresses"] = value })
}

var _ = Describe("A copy of the address list", func() {
	var (
		target     string
		server     nameServer
		theCopy    func() (*corev1.ConfigMap, error)
		copyExists func() (bool, error)
	)

	BeforeEach(func() {
		target = newNamespace()
		setOptIn(target, "true")
		server = newServer("{copyAddressesTo: [" + target + "]}")
		theCopy, copyExists = lookUp[corev1.ConfigMap](target, "x-addresses"), exists[corev1.ConfigMap](target, "x-addresses")
		Expect(server.conditions()).To(haveCondition("AddressesCopied", "True", "Copied"))
		Expect(theCopy()).To(And(HaveField("Data", server.addresses().Data), HaveField("OwnerReferences", BeEmpty())))
	})

	It("follows the original, is repaired, and goes when it leaves the spec", func() {
		server.edit("{replicas: 2}")
		Expect(theCopy()).To(HaveField("Data", server.addresses().Data))
		change(target, "x-addresses", func(c *corev1.ConfigMap) { c.Data = nil })
		Eventually(theCopy).Should(HaveField("Data", server.addresses().Data))

		server.edit("{copyAddressesTo: null}")
		Eventually(copyExists).Should(BeFalse())
		Expect(server.conditions()).NotTo(ContainElement(HaveField("Type", "AddressesCopied")))
	})

	It("exists only while its namespace opts in, and holds up nothing else", func() {
		setOptIn(target, "false")
		Eventually(copyExists).Should(BeFalse())
		server.edit("{copyAddressesTo: [nowhere, " + target + ", " + server.namespace + "]}")
		server.serve()
		Expect(server.conditions()).To(haveCondition("AddressesCopied", "False", "CopyRefused",
			"namespace nowhere takes no copy: it does not exist", target+" takes no copy: label it namesrv.dev/accept-addresses=true"))

		setOptIn(target, "true")
		Eventually(copyExists).Should(BeTrue())
	})

	It("goes with the NameServer, even one that was deleted while the operator was down", func() {
		operator.stop()
		server.delete()
		restartOperator(api.operatorConfig, defaultOptions())
		Eventually(copyExists).Should(BeFalse())
		Expect(exists[corev1.ConfigMap](server.namespace, "x-kv")()).To(BeTrue())
	})

	It("is neither overwritten nor removed by a NameServer of the same name elsewhere", func() {
		before := must(theCopy())
		namesake := newServer("{copyAddressesTo: [" + target + "]}")
		Expect(namesake.conditions()).To(haveCondition("AddressesCopied", "False", "CopyRefused", target+"/x-addresses", "belongs to NameServer "+server.namespace+"/x"))
		namesake.delete()
		Consistently(theCopy).Should(Equal(before))
	})
})
