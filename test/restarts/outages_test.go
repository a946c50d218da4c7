package restarts_test

import (
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A set", func() {
	It("that was killed all at once gives no answer until every broker has come back", func() {
		replicas := startSet(shortPeriod)
		a, b := replicas.register(Broker("a"), client.RegistrarOptions{}), replicas.register(Broker("b"), client.RegistrarOptions{})
		for _, replica := range replicas {
			Eventually(replica.Config.KVConfigPath + ".had-brokers").Should(BeAnExistingFile())
		}

		replicas.expectAnswers(Equal(replicas.route()), func() {
			replicas.kill()
			replicas.start()
			cold := replicas[0]
			Expect(cold.Get("/readyz")).To(HavePrefix("503 cold\n"))
			a(Broker("a"))

			By("hanging up on clients")
			for _, code := range []protocol.Code{protocol.GetRoute, protocol.GetClusterInfo, protocol.GetMemberGroup, protocol.GetAllTopics} {
				asker := Dial(cold.Address)
				asker.Send(With(BrokerRequest(code, "a"), "topic", "orders"))
				asker.ExpectClosed()
			}

			By("losing no registration that follows a question on its connection")
			broker := Dial(cold.Address)
			broker.Send(BrokerRequest(protocol.GetMemberGroup, "b"), Registration("b"))
			Expect(broker.Receive()).To(BeAccepted())
			Expect(broker.Receive()).To(BeAnswered(protocol.SystemError, "not ready"))
			Expect(broker.Call(Lookup("orders"))).To(BeAnswered(protocol.SystemError, "not ready"))
			b(Broker("b"))
		})
	})

	It("that loses the only replica its broker knows turns cold rather than empty", func() {
		replicas := startSet(shortPeriod)
		replicas[:1].register(Broker("a"), client.RegistrarOptions{Lease: 2 * time.Second, Heartbeat: 200 * time.Millisecond})
		whole := replicas.route()
		readers := []*Reader{replicas[1].Read(Equal(whole)), replicas[2].Read(Equal(whole))}
		replicas[0].Stop()
		for i, replica := range replicas[1:] {
			Eventually(replica.Get).WithArguments("/readyz").Should(HavePrefix("503 cold\n"))
			readers[i].Stop()
		}

		By("giving the broker up only when it has had a period to call")
		for _, replica := range replicas[1:] {
			Eventually(replica.Log("Giving routes again")).Should(HaveLen(1))
			Expect(replica.Log("Broker left")()).To(ConsistOf(HaveSuffix("reason=lenders_gone")))
		}
	})

	It("serves on, and restarts, while one replica is frozen; and that one catches up", func() {
		replicas := startSet()
		replicas[:2].register(Broker("a"), client.RegistrarOptions{})
		whole := replicas.route()
		replicas[2].Signal(syscall.SIGSTOP)
		replicas[:2].expectAnswers(Equal(whole), func() { replicas[:2].roll(syscall.SIGKILL) })

		replicas[:2].register(Broker("b"), client.RegistrarOptions{})
		replicas[2].Signal(syscall.SIGCONT)
		Expect(replicas.route().Brokers).To(HaveLen(2))
	})
})
