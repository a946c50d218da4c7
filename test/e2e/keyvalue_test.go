package e2e_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

var _ = Describe("The key-value config", Ordered, func() {
	s := siteNamed("kv")
	// A short period shortens rollouts; there is no broker here to keep to it.
	const spec = `{config: {registrationPeriodSeconds: "1"}%s}`

	keysOf := func(replica string) []string { return []string{replica + "-a", replica + "-b", replica + "-c"} }
	expectAllKeysAt := func(replicas ...string) {
		GinkgoHelper()
		var everyKey []OmegaMatcher
		for _, key := range slices.Concat(keysOf("demo-0"), keysOf("demo-1"), keysOf("demo-2")) {
			everyKey = append(everyKey, ContainSubstring("value-of-"+key))
		}
		for _, replica := range replicas {
			Eventually(s.cli).WithArguments(replica, "kv", "list", "app").Should(And(everyKey...), replica)
		}
	}

	BeforeAll(func() {
		s.open()
		s.serve(fmt.Sprintf(spec, ""))
	})

	It("shows every replica what was written to all of them at once", func() {
		var writers errgroup.Group
		for _, replica := range threeReplicas {
			for _, key := range keysOf(replica) {
				writers.Go(func() error {
					_, err := s.cli(replica, "kv", "put", "app", key, "value-of-"+key)
					return err
				})
			}
		}
		Expect(writers.Wait()).To(Succeed())
		expectAllKeysAt(threeReplicas...)
	})

	It("survives the loss of all pods", func() {
		s.forceDelete(threeReplicas...)
		expectAllKeysAt(threeReplicas...)
	})

	It("survives deleting and re-creating the resource", func() {
		s.kubectl("delete", "nameserver/demo", "--cascade=foreground")
		s.serve(fmt.Sprintf(spec, ""))
		expectAllKeysAt(threeReplicas...)
	})

	It("is read, and refuses writes, in pods that start with the API server out of reach", func() {
		s.kubectl("delete", "nameserver/demo", "--cascade=foreground")
		s.serve(fmt.Sprintf(spec, `, podTemplate: {spec: {containers: [{name: nameserver, env: [
			{name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}, {name: KUBERNETES_SERVICE_PORT, value: "1"}]}]}}`))
		expectAllKeysAt(threeReplicas...)

		Expect(s.cli("demo-0", "kv", "put", "app", "late", "refused")).Error().To(MatchError(ContainSubstring("demo-kv")))
		Expect(s.cli("demo-0", "kv", "list", "app")).NotTo(ContainSubstring("late"))

		By("routing a broker meanwhile")
		s.serveTopic(threeReplicas...)
	})
})
