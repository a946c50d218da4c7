package outside_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

var _ = Describe("An outside producer that never asks for a route again", Label("slow"), func() {
	BeforeEach(openInside)

	It("follows a master that is killed, switched or frozen, and loses no message", func() {
		nodes := must(inside.ControllerNodes(3))
		group := must(inside.BrokerGroup(nodes, 3, harness.Java{Config: []string{"inSyncReplicas=2", "checkSyncStateSetPeriod=1000"}}))
		var roles harness.Roles
		settle := func() {
			Eventually(func() (err error) {
				roles, err = group.WholeRoles()
				return err
			}).Should(Succeed())
		}
		settle()
		host := exposed(nodes.NameServers())
		awaitListed(host, harness.GroupName)
		producer := host.StartProducer(harness.GroupName, roles.Master.Addr)

		for name, mishap := range map[string]harness.Mishap{"killed": harness.KillMaster, "switched": harness.SwitchMaster, "frozen": harness.FreezeMaster} {
			began, repair := time.Now(), must(mishap(group, roles))
			Eventually(group.Roles).Should(HaveField("Epoch", roles.Epoch+1))
			producer.ExpectSendsTo(must(group.Roles()).Master.Addr)
			AddReportEntry("Sends go on, with the master "+name, time.Since(began).Round(100*time.Millisecond).String())
			Expect(repair()).To(Succeed())
			settle()
		}
		Expect(producer.Lost()).To(BeEmpty())
	})
})
