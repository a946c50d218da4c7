package hosts_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	mebibyte     = 1 << 20
	topicsOfEach = 5000
)

// capped is a replica in a container whose kernel kills it at a memory limit. Nothing else tells it that limit.
type capped struct {
	*Replica
	container
}

func runCapped(r *Replica, limit int) capped {
	GinkgoHelper()
	b := project{}.create("", serverImage)
	r.Config.KVConfigPath = "/home/rocketmq/namesrv/kvConfig.json"
	b.Args, b.Network, b.MemoryLimit = []string{"nameserver", "-c", "/config"}, fmt.Sprintf("/proc/%d/ns/net", os.Getpid()), limit
	b.Mounts = []mount{bind(tempFile(r.Config.String()), "/config")}
	c := capped{r, b.run()}
	Eventually(c.Out).Should(gbytes.Say("boot success"))
	return c
}

func topicOf(broker, n int) string {
	return fmt.Sprintf("%%RETRY%%a-consumer-group-of-broker-%d-%d", broker, n)
}

func registrationOf(broker, topics int) *protocol.Command {
	names := make([]string, topics)
	for n := range names {
		names[n] = topicOf(broker, n)
	}
	return With(Registration(fmt.Sprint("b", broker), names...), "heartbeatTimeoutMillis", "3600000")
}

// fill registers brokers until one is refused, and returns how many were not.
func fill(wire *Wire) (brokers int) {
	GinkgoHelper()
	for ; brokers < 1000; brokers++ {
		if reply := must(wire.Call(registrationOf(brokers, topicsOfEach))); reply.Code != protocol.Success {
			Expect(reply.Remark).To(ContainSubstring("the name server is out of memory"))
			return brokers
		}
	}
	Fail("no broker was refused")
	return 0
}

func (c capped) expectRoutes(brokers int) {
	GinkgoHelper()
	for broker := range brokers {
		Eventually(c.Route).WithArguments(topicOf(broker, topicsOfEach-1)).Should(HaveField("Queues", HaveLen(1)))
	}
	Expect(c.Session).NotTo(gexec.Exit())
}

var _ = Describe("A server under a container's memory limit", func() {
	It("warns, then refuses new brokers and topics, and keeps its routes, as do peers that borrow them", func() {
		set := NewSet(3)
		first, borrower, small := runCapped(set[0], 128*mebibyte), runCapped(set[1], 128*mebibyte), runCapped(set[2], 64*mebibyte)
		wire := Dial(first.Address)
		brokers := fill(wire)
		Expect(brokers * topicsOfEach).To(BeNumerically(">", 200_000))
		Expect(first.Refusals("out_of_memory")()).To(BeEquivalentTo(1))
		Eventually(first.Err).Should(gbytes.Say("Memory is running out"))
		AddReportEntry("Topics in 128 MiB", brokers*topicsOfEach)

		By("taking a registered broker's changes, but for its new topics")
		changed := registrationOf(0, 4*topicsOfEach)
		changed.Body = []byte(strings.ReplaceAll(string(changed.Body), `"perm":6`, `"perm":4`))
		Expect(wire.Call(changed)).To(BeAnswered(protocol.SystemError, "new topics are left out"))
		Expect(first.Route(topicOf(0, 0))).To(HaveField("Queues", ConsistOf(HaveField("Perm", protocol.PermRead))))
		Expect(Connect(first.Options, first.Address).Route(context.Background(), topicOf(0, topicsOfEach))).Error().To(HaveOccurred())
		first.expectRoutes(brokers)

		By("lending all to a peer with the same limit, also after its restart")
		borrower.expectRoutes(brokers)
		borrower.signal("SIGKILL")
		borrower.Wait()
		runCapped(set[1], 128*mebibyte).expectRoutes(brokers)

		By("lending what fits to a peer with half of it")
		Eventually(small.Err).Should(gbytes.Say("Cannot borrow a group's topics.*out of memory"))
		small.expectRoutes(1)

		By("taking a new broker once others have left")
		for broker := range 10 {
			Expect(wire.Call(BrokerRequest(protocol.UnregisterBroker, fmt.Sprint("b", broker)))).To(BeAccepted())
		}
		Eventually(wire.Call).WithArguments(registrationOf(brokers, topicsOfEach)).WithPolling(time.Second).Should(BeAccepted())
	})
})
