package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/api/v1alpha1"
)

var _ = Describe("A broken spec", func() {
	// A short period shortens rollouts; there is no broker here to keep to it.
	const sound = `{config: {registrationPeriodSeconds: "1"}}`

	DescribeTable("stops after one replica, says why, and recovers when it is corrected",
		func(name, broken, cause string) {
			s := siteNamed(name)
			s.open()
			s.serve(sound)
			others := s.containers("demo-0", "demo-1")

			s.applyNameServer(broken)
			Eventually(s.condition).WithArguments(v1alpha1.StalledCondition).
				Should(And(beTrue(), HaveField("Message", And(ContainSubstring("demo-2"), ContainSubstring(cause)))))
			Consistently(s.containers, 15*time.Second).WithArguments("demo-0", "demo-1").Should(Equal(others))

			By("losing a sound replica meanwhile")
			s.forceDelete("demo-1")

			s.serve(sound)
			for _, replica := range threeReplicas {
				s.awaitPod(replica)
			}
		},
		Entry("with an image that does not exist", "bad-image",
			fmt.Sprintf(`{config: {registrationPeriodSeconds: "1"}, image: %q, imagePullPolicy: Never}`, image+"-missing"), "-missing"),
		Entry("with a key that the server does not know", "bad-config",
			`{config: {registrationPeriodSeconds: "1", noSuchKey: "1"}}`, "noSuchKey"),
	)
})
