package nameserver_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/internal/controller"
	"namesrv.dev/operator/nameserver/internal/controller/rules"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/protocol"
)

// groupAt returns a function that describes the group "a" as a node sees it.
func groupAt(node *Replica) func() (rules.GroupStatus, error) {
	return func() (rules.GroupStatus, error) {
		var status controller.Status
		reply, err := node.AskController(Request(request.GetControllerStatus))
		if err == nil {
			err = json.Unmarshal(reply.Body, &status)
		}
		if at := slices.IndexFunc(status.Groups, func(g rules.GroupStatus) bool { return g.Name == "a" }); at >= 0 {
			return status.Groups[at], nil
		}
		return rules.GroupStatus{}, err
	}
}

func beLedBy(master rules.ID, epoch int32) OmegaMatcher {
	return And(HaveField("Master", master), HaveField("Epoch", epoch))
}

func haveHealth(health rules.Health, reason string) OmegaMatcher {
	return And(HaveField("Health", health), HaveField("Reason", ContainSubstring(reason)))
}

func designate(m *Member) *protocol.Command {
	return m.Request(harness.ElectMaster, request.Designated, "true")
}

// registrationOf is what a member tells a name server, in the role that it has.
func registrationOf(m *Member) *protocol.Command {
	id := m.ID
	if m.IsMaster() {
		id = protocol.MasterID
	}
	return registrationAs(m, id, m.Role().Epoch)
}

func registrationAs(m *Member, id, stateVersion int64) *protocol.Command {
	body := protocol.Registration{DataVersion: protocol.DataVersion{StateVersion: stateVersion}, Topics: Topics("orders", "payments")}
	return WithBody(m.Request(protocol.RegisterBroker, "brokerId", fmt.Sprint(id), "brokerAddr", m.Address, "haServerAddr", "ha-"+m.Address), body.Encode())
}

var _ = Describe("Fail-over", func() {
	var node *Replica
	var master, slave *Member

	BeforeEach(func() {
		node = StartControllers(1)[0]
		master, slave = StartPair("a", node.ControllerAddress())
		Expect(master.Role()).To(Equal(Role{Master: 1, Epoch: 1, SetEpoch: 2}))
		Expect(slave.Role().Master).To(Equal(master.ID))
	})
	expectElection := func(cause rules.Cause) {
		GinkgoHelper()
		Eventually(slave.Role).Should(Equal(Role{Master: 2, Epoch: 2, SetEpoch: 3}))
		Eventually(node.Log("Elected a master", "epoch=2")).Should(ConsistOf(ContainSubstring("cause=%s ", cause)))
	}

	It("replaces a master that is killed, and takes it back as a slave, at any address", func() {
		master.Kill()
		expectElection(rules.Exited)
		master.Address = DeadAddress()
		master.Start()
		Expect(master.Role()).To(Equal(slave.Role()))
		Eventually(slave.Propose).WithArguments(slave, master).Should(BeAccepted())
		slave.Kill()
		Eventually(master.IsMaster).Should(BeTrue())
	})

	It("replaces a master that hangs with its connections open, and tells it when it wakes", func() {
		master.Freeze(time.Second)
		expectElection(rules.Silent)
		master.Thaw()
		Eventually(master.Role).Should(Equal(slave.Role()))
	})

	It("replaces a master that has unregistered once its port closes, though its heartbeats go on", func() {
		Expect(Dial(node.Address).Call(master.Request(protocol.UnregisterBroker, "brokerAddr", master.Address))).To(BeAccepted())
		Consistently(groupAt(node)).Should(beLedBy(1, 1))
		master.Port.Stop()
		expectElection(rules.Stopped)
	})

	It("elects a slave that has unregistered only once it has registered again", func() {
		wire := Dial(node.Address)
		Expect(wire.Call(slave.Request(protocol.UnregisterBroker, "brokerAddr", slave.Address))).To(BeAccepted())
		Expect(node.AskController(designate(slave))).To(BeAnswered(rules.NoWinner, "not alive"))
		Expect(wire.Call(registrationOf(slave))).To(BeAccepted())
		Expect(node.AskController(designate(slave))).To(BeAccepted())
	})

	It("keeps a master that reconnects, or whose slave dies", func() {
		master.Reconnect()
		slave.Kill()
		Eventually(groupAt(node)).Should(haveHealth(rules.OneCopy, ""))
		Consistently(groupAt(node)).Should(beLedBy(1, 1))
	})

	It("elects the longest log, however far ahead it is", func() {
		ahead := StartMember("a", node.ControllerAddress())
		ahead.SetOffsets(3<<30, 0)
		Eventually(master.Propose).WithArguments(master, slave, ahead).Should(BeAccepted())
		Eventually(groupAt(node)).Should(HaveField("Members", ContainElement(HaveField("Offset", int64(3<<30)))))
		master.Kill()
		Eventually(slave.Role).Should(HaveField("Master", ahead.ID))
	})

	It("waits for a slave to reach what the master last confirmed", func() {
		master.SetOffsets(500, 500)
		Eventually(groupAt(node)).Should(HaveField("Members", ContainElement(HaveField("Offset", int64(500)))))
		master.Kill()
		Eventually(groupAt(node)).Should(And(beLedBy(0, 1), haveHealth(rules.Masterless, "short of the offset")))
		slave.SetOffsets(500, 0)
		Eventually(slave.IsMaster).Should(BeTrue())
	})

	Describe("with the master alone in its set", func() {
		BeforeEach(func() {
			Expect(master.Propose(master)).To(BeAccepted())
			master.Kill()
			Eventually(groupAt(node)).Should(And(beLedBy(0, 1), haveHealth(rules.Masterless, "broker 2 is not in the sync-state set")))
		})

		It("waits for that master, and spends no epoch on the wait", func() {
			Expect(node.AskController(designate(slave))).To(BeAnswered(rules.NoWinner, "not in the sync-state set"))
			master.Start()
			Eventually(slave.Role).Should(Equal(Role{Master: 1, Epoch: 2, SetEpoch: 4}))
		})

		It("elects the slave once an admin allows unclean elections", func() {
			Expect(node.AskController(WithBody(Request(harness.UpdateControllerConfig), "enableElectUncleanMaster=true"))).To(BeAccepted())
			Eventually(slave.IsMaster).Should(BeTrue())
			Expect(node.Log("Elected a master", "unclean=true")()).To(HaveLen(1))
		})
	})

	Describe("a planned switch", func() {
		It("has the old master step down before the new one hears", func() {
			heardFirst := make(chan bool, 10)
			slave.Port.Play(func(_ *FakeConn, request, _ *protocol.Command) {
				if request.Code == harness.NotifyRoleChanged {
					heardFirst <- master.IsMaster()
				}
			})
			Expect(node.AskController(designate(slave))).To(BeAccepted())
			Eventually(heardFirst).Should(Receive(BeFalse()))
		})

		It("tells nobody with notifyBrokerRoleChanged off", func() {
			Expect(node.AskController(WithBody(Request(harness.UpdateControllerConfig), "notifyBrokerRoleChanged=false"))).To(BeAccepted())
			Expect(node.AskController(designate(slave))).To(BeAccepted())
			Consistently(slave.Role).Should(HaveField("Epoch", int64(1)))
		})

		It("sends the old master to replicate from the new one, which has not registered as such yet", func() {
			old, elected := Dial(node.Address), Dial(node.Address)
			Expect(old.Call(registrationOf(master))).To(BeAccepted())
			Expect(elected.Call(registrationOf(slave))).To(BeAccepted())
			Expect(node.AskController(designate(slave))).To(BeAccepted())
			Eventually(master.IsMaster).Should(BeFalse())

			reply, err := old.Call(registrationOf(master))
			Expect(reply, err).To(BeAccepted())
			Expect(reply.Fields.Get("haServerAddr")).To(Equal("ha-" + slave.Address))
		})
	})

	DescribeTable("gives the route to the elected master, though the old one goes on registering", func(oldVersion, newVersion int64) {
		old := Dial(node.Address)
		Expect(old.Call(registrationOf(master))).To(BeAccepted())
		master.Freeze(time.Second)
		expectElection(rules.Silent)
		Expect(Dial(node.Address).Call(registrationAs(slave, protocol.MasterID, newVersion))).To(BeAccepted())
		Consistently(func() ([]string, error) {
			Expect(old.Call(registrationAs(master, protocol.MasterID, oldVersion))).To(BeAccepted())
			return node.Routed()
		}, time.Second).Should(ConsistOf(slave.Address))
	},
		Entry("each with its own epoch", int64(1), int64(2)),
		Entry("and the new one names the old epoch", int64(1), int64(1)),
		Entry("and names the new epoch as it steps down", int64(2), int64(2)),
	)
})
