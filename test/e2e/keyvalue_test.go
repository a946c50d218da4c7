package e2e_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

const storedTable = `jsonpath={.data.kvConfig\.json}`

// runDocumented runs, in dir, the shell block under a heading of the page on backups.
func (s site) runDocumented(dir, heading string) {
	GinkgoHelper()
	page, err := os.ReadFile(root + "docs/backup.md")
	Expect(err).NotTo(HaveOccurred())
	block := regexp.MustCompile("(?s)# " + heading + "\n[^#]*?```sh\n(.*?)```").FindSubmatch(page)
	Expect(block).NotTo(BeNil(), "no commands under %q", heading)
	const setting = `cd "$1"; context=$2 namespace=$3; kubectl() { command kubectl --context "$context" --namespace "$namespace" "$@"; }; `
	must(try("", "bash", "-euo", "pipefail", "-c", setting+string(block[1]), "bash", dir, kubeContext, s.namespace))
}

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

	It("survives the deletion of its ConfigMap, with a warning", func() {
		before := s.kubectl("get", "configmap/demo-kv", "-o", storedTable)
		Expect(before).To(ContainSubstring("value-of-"))
		s.kubectl("delete", "configmap/demo-kv")
		Eventually(s.try, time.Minute).WithArguments("", "get", "configmap/demo-kv", "-o", storedTable).Should(Equal(before))
		expectAllKeysAt(threeReplicas...)
		Eventually(s.try).WithArguments("", "get", "events", "--field-selector", "involvedObject.kind=NameServer").Should(And(
			MatchRegexp(`Warning +KVConfigDeleted`), MatchRegexp(`Normal +KVConfigRestored`)))
	})

	It("is backed up, emptied and restored by the commands in the docs", func() {
		s.awaitReady()
		dir := GinkgoT().TempDir()
		s.runDocumented(dir, "Back up")
		for _, restore := range []string{"Restore", "Restore with no replica running"} {
			s.runDocumented(dir, "Empty it on purpose")
			for _, replica := range threeReplicas {
				Eventually(s.cli).WithArguments(replica, "kv", "export").Should(MatchJSON(`{"configTable":{}}`), replica)
			}
			s.runDocumented(dir, restore)
			expectAllKeysAt(threeReplicas...)
		}
		Expect(s.kubectl("get", "configmap/demo-kv", "-o", "jsonpath={.metadata.annotations}")).To(ContainSubstring(s.namespace + "/demo"))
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
