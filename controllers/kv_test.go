package controllers_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

var _ = Describe("The key-value ConfigMap", func() {
	const recreatedAt = "namesrv.dev/recreated-at"
	event := func(start string) OmegaMatcher { return ContainElement(HavePrefix(start)) }
	anyKVEvent := ContainElement(MatchRegexp(`^\w+ KVConfig`))

	It("is made without a warning at a first install, even one that had to wait for the name", func() {
		server := nameServer{newNamespace(), "x"}
		inTheWay := &corev1.ConfigMap{ObjectMeta: server.meta("-kv")}
		Expect(api.Create(ctx, inTheWay)).To(Succeed())
		server.create("{}")
		Expect(api.Delete(ctx, inTheWay)).To(Succeed())
		Eventually(server.events).Should(event("Normal Created: Created StatefulSet"))
		Consistently(server.events).ShouldNot(anyKVEvent)
	})

	Context("once it is deleted", func() {
		var server nameServer
		kv := func() (*corev1.ConfigMap, error) { return get[corev1.ConfigMap](server.namespace, "x-kv") }

		BeforeEach(func() {
			server = newServer("{}")
			Expect(api.Delete(ctx, must(kv()))).To(Succeed())
			Eventually(server.events).Should(event("Warning KVConfigDeleted: ConfigMap " + server.namespace + "/x-kv was deleted"))
			Expect(kv()).To(HaveField("Data", BeEmpty()))
		})

		It("is reported to have its table again, by whichever operator runs then", func() {
			restartOperator(api.operatorConfig, defaultOptions())
			data := map[string]string{"kvConfig.json": `{"configTable":{"A":{"b":"c"}}}`}
			change(server.namespace, "x-kv", func(c *corev1.ConfigMap) { c.Data = data })
			Eventually(server.events).Should(event("Normal KVConfigRestored"))
			Expect(kv()).To(And(HaveField("Data", data), HaveField("Annotations", Not(HaveKey(recreatedAt)))))
			Expect(server.events()).NotTo(event("Warning KVConfigNotRestored"))
		})

		It("is reported to have none, whatever other keys it has, when the replicas have had their time", func() {
			change(server.namespace, "x-kv", func(c *corev1.ConfigMap) { c.Data = map[string]string{"kvConfig.json.had-brokers": "true"} })
			Consistently(server.events).ShouldNot(ContainElement(ContainSubstring("Restored")))
			change(server.namespace, "x-kv", func(c *corev1.ConfigMap) {
				c.Annotations[recreatedAt] = time.Now().Add(-time.Minute).Format(time.RFC3339)
			})
			Eventually(server.events).Should(event("Warning KVConfigNotRestored"))
			Expect(kv()).To(HaveField("Annotations", Not(HaveKey(recreatedAt))))
			server.awaitQuiet()
			Expect(server.events()).NotTo(event("Normal KVConfigRestored"))
		})
	})
})
