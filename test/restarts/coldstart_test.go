package restarts_test

import (
	"os"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// asking has a period so long that only the roster can end a cold start.
func asking(c *nameserver.Config) { c.AskBrokers, c.RegistrationPeriodSeconds = true, 3600 }

func rosterOf(replica *Process) string { return replica.Config.KVConfigPath + ".roster" }

// enlist has a stand-in register once, and waits until it is on every roster.
func (s set) enlist(broker client.Broker) *StandIn {
	GinkgoHelper()
	standIn := StartStandIn(broker)
	s.register(standIn.Broker, client.RegistrarOptions{})
	s.awaitRoster(ContainSubstring(standIn.Address))
	return standIn
}

func (s set) awaitRoster(matches OmegaMatcher) {
	GinkgoHelper()
	for _, replica := range s {
		Eventually(os.ReadFile).WithArguments(rosterOf(replica)).Should(matches)
	}
}

func (s set) kill() {
	for _, replica := range s {
		replica.Kill()
	}
	for _, replica := range s {
		replica.Wait()
	}
}

func (s set) start() {
	GinkgoHelper()
	for _, replica := range s {
		replica.Start()
	}
}

func routeTo(brokers ...*StandIn) OmegaMatcher {
	var groups []OmegaMatcher
	for _, b := range brokers {
		groups = append(groups, HaveField("Addresses", Equal(map[int64]string{0: b.Broker.Address})))
	}
	return HaveField("Brokers", ConsistOf(groups))
}

var _ = Describe("A set that starts from nothing", func() {
	DescribeTable("gives the whole route at once, and writes nothing", func(size int, signal syscall.Signal) {
		replicas := startSetOf(size, asking)
		readOnly := Broker("b")
		readOnly.Perm, readOnly.Zone, readOnly.FilterServers = new(protocol.PermRead), "west", []string{"127.0.0.1:1"}
		replicas.enlist(Broker("a"))
		replicas.enlist(readOnly)
		written, err := os.Stat(rosterOf(replicas[0]))
		Expect(err).NotTo(HaveOccurred())

		replicas.expectAnswers(Equal(replicas.route()), func() {
			for _, replica := range replicas {
				replica.Signal(signal)
			}
			for _, replica := range replicas {
				replica.Wait()
			}
			replicas.start()
		})
		Expect(replicas[0].Log("Withholding routes", `it waits for \"a/0\" \"b/0\"`, "for at most 3605 s")()).To(HaveLen(1))
		Eventually(replicas[0].Log("Giving routes again", "withheldFor=")).Should(HaveLen(1))
		Expect(replicas[0].Log(harness.BrokerSecret)()).To(BeEmpty())
		Expect(os.Stat(rosterOf(replicas[0]))).To(HaveField("ModTime()", written.ModTime()))
	},
		Entry("with three replicas that were killed", 3, syscall.SIGKILL),
		Entry("with one that was killed", 1, syscall.SIGKILL),
		Entry("with one that was stopped", 1, syscall.SIGTERM),
	)

	It("routes neither a broker that died, nor one that moved, nor another that took its address", func() {
		replicas := startSetOf(1, asking)
		stays, dies, moves, replaced := replicas.enlist(Broker("a")), replicas.enlist(Broker("b")), replicas.enlist(Broker("c")), replicas.enlist(Broker("d"))
		replicas.kill()
		dies.Stop()
		moves.Broker.Address = DeadAddress()
		moves.Play(AnswerAs(moves.Broker))
		replaced.Broker.Name = "stranger"
		replaced.Play(AnswerAs(replaced.Broker))
		replicas.expectAnswers(routeTo(stays), replicas.start)
		Expect(replicas[0].Log("Cannot ask a broker", "another broker has its address")()).To(HaveLen(2))
	})

	It("keeps a broker whose config names the unused port, as a stock one's can while two replicas ask at once", func() {
		replicas := startSetOf(1, asking)
		broker := replicas.enlist(Broker("a"))
		replicas.kill()
		replicas.expectAnswers(routeTo(broker), replicas.start)
		torn := broker.Broker
		torn.Address = "127.0.0.1:6888"
		broker.Play(AnswerAs(torn))
		Eventually(replicas[0].Log("Cannot ask a broker")).Should(HaveLen(1))
		Consistently(replicas[0].Log("Broker left")).Should(BeEmpty())
	})

	DescribeTable("routes the master that was elected meanwhile", func(oldVersion, oldID, newVersion int64) {
		replicas := startSetOf(1, asking)
		first, second := Broker("a"), Broker("a")
		first.StateVersion, second.StateVersion, second.ID = 1, 1, 2
		old, elected := replicas.enlist(first), replicas.enlist(second)
		replicas.kill()
		old.Broker.StateVersion, elected.Broker.StateVersion, elected.Broker.ID = oldVersion, newVersion, protocol.MasterID
		old.Play(AnswerUnderController(old.Broker, 1, oldID))
		elected.Play(AnswerUnderController(elected.Broker, 2, protocol.MasterID))
		replicas.expectAnswers(routeTo(elected), replicas.start)
		replicas.awaitRoster(ContainSubstring(`%q,"stateVersion":2`, elected.Address))
	},
		Entry("though it has copied the data version of its thawed predecessor", int64(1), int64(0), int64(1)),
		Entry("though its predecessor steps down while it is asked", int64(2), int64(1), int64(2)),
	)

	It("finds a broker that joined while one of its replicas was down", func() {
		replicas := startSet(asking)
		a := replicas.enlist(Broker("a"))
		replicas[:1].kill()
		b := replicas[1:].enlist(Broker("b"))
		replicas[1:].kill()
		replicas.expectAnswers(routeTo(a, b), replicas.start)
	})

	DescribeTable("waits until the last broker has registered", func(hinder func(*StandIn), settings ...Setting) {
		replicas := startSetOf(1, append([]Setting{asking}, settings...)...)
		a, b := replicas.enlist(Broker("a")), replicas.enlist(Broker("b"))
		replicas.kill()
		hinder(b)
		replicas.expectAnswers(routeTo(a, b), func() {
			replicas.start()
			replicas.register(a.Broker, client.RegistrarOptions{})
			Eventually(replicas[0].Get).WithArguments("/readyz").Should(MatchRegexp(`^503 cold\n.*waits for "b/0"`))
			Consistently(replicas[0].Get, time.Second).WithArguments("/readyz").Should(HavePrefix("503"))
			replicas.register(b.Broker, client.RegistrarOptions{})
		})
		if !replicas[0].Config.AskBrokers {
			Expect(a.Closes() + b.Closes()).To(BeZero())
		}
	},
		Entry("if that declines to answer", func(b *StandIn) { b.Play(Refuse(protocol.NoPermission, "no AccessKey")) }),
		Entry("if that hangs up", func(b *StandIn) { b.Play(HangUp) }),
		Entry("if that says nothing of itself", func(b *StandIn) { b.Play(Accept) }),
		Entry("if asking is off", func(*StandIn) {}, Setting(func(c *nameserver.Config) { c.AskBrokers = false })),
	)

	It("does not take a refusal for death, where the broker has always refused", func() {
		replicas := startSetOf(1, asking)
		unreachable := Broker("a")
		unreachable.Address = DeadAddress()
		replicas.register(unreachable, client.RegistrarOptions{})
		replicas.awaitRoster(ContainSubstring(`"refuses":true`))
		replicas.expectAnswers(Equal(replicas.route()), func() {
			replicas.kill()
			replicas.start()
			Eventually(replicas[0].Log("Cannot ask a broker", "connection refused")).Should(HaveLen(1))
			replicas.register(unreachable, client.RegistrarOptions{})
		})
	})

	DescribeTable("waits a period, says why, and then stores a roster", func(spoil func(path string), cause string) {
		replicas := startSetOf(1, asking, shortPeriod)
		a := replicas.enlist(Broker("a"))
		Eventually(replicas[0].Config.KVConfigPath + ".had-brokers").Should(BeAnExistingFile())
		replicas.kill()
		spoil(rosterOf(replicas[0]))
		b := StartStandIn(Broker("b"))
		replicas.expectAnswers(routeTo(a, b), func() {
			replicas.start()
			replicas.register(a.Broker, client.RegistrarOptions{})
			Consistently(replicas[0].Get, time.Second).WithArguments("/readyz").Should(HavePrefix("503"))
			replicas.register(b.Broker, client.RegistrarOptions{})
		})
		Expect(replicas[0].Log("Cannot go by the roster", cause)()).To(HaveLen(1))
		replicas.awaitRoster(And(ContainSubstring(a.Address), ContainSubstring(b.Address)))
	},
		Entry("with only the flag of the first release", func(path string) { Expect(os.Remove(path)).To(Succeed()) }, "there is no roster"),
		Entry("with a roster that is cut short", func(path string) { Rewrite(path, Content(path)[:20]) }, "the roster is damaged"),
	)

	It("does not take itself for a first install where it could have stored nothing", func() {
		replicas := startSetOf(1, asking, func(c *nameserver.Config) { c.KVConfigPath = "/proc/nameserver/kvConfig.json" })
		Expect(replicas[0].Get("/readyz")).To(HavePrefix("503 cold"))
		Expect(replicas[0].Log("Cannot go by the roster", "cannot be written")()).To(HaveLen(1))
	})

	It("asks nobody beside a whole peer", func() {
		replicas := startSet(asking)
		a := replicas.enlist(Broker("a"))
		replicas[:1].expectAnswers(routeTo(a), func() { replicas[:1].roll(syscall.SIGKILL) })
		Consistently(a.Requests, time.Second).Should(BeEmpty())
	})
})
