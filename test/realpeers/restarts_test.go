package realpeers_test

import (
	"regexp"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	registrationPeriod = 30 * time.Second
	actingMasterLease  = 10 * time.Second
	// membershipTopic is what a slave looks up, every second, to learn whether its master lives.
	membershipTopic = "rmq_sys_SYNC_BROKER_MEMBER_broker-a"
)

// slaveTakesOver matches whole log lines, so that a failure shows when it happened.
var slaveTakesOver = regexp.MustCompile(`(?im)^.*min broker (id )?changed.*new 1.*$`)

var _ = Describe("Three replicas under stock brokers", Ordered, func() {
	var (
		replicas []*harness.NameServer
		slave    *harness.Server
		truth    map[string]protocol.Route
		probe    *prober
	)

	BeforeAll(func() {
		openLab()
		replicas = must(lab.Replicas(3, "--supportActingMaster=true", "--notifyMinBrokerIdChanged=true"))
		var master, old *harness.Server
		together(
			func() { master, slave = startActingPair(harness.AddressList(replicas...)) },
			func() { old = startOldBroker(harness.AddressList(replicas...), "brokerName=broker-b") },
		)
		createTopic("orders", 4, master, old)
		pair := map[int64]string{0: master.Addr, 1: slave.Addr}
		truth = map[string]protocol.Route{}
		for topic, holders := range map[string]addresses{
			"orders":        {"broker-a": pair, "broker-b": {0: old.Addr}},
			membershipTopic: {"broker-a": pair},
		} {
			for _, replica := range replicas {
				table := observe(replica)
				Eventually(table.holders).WithArguments(topic).Should(Equal(holders))
				truth[topic] = sorted(must(table.route(topic)))
			}
		}
	})

	BeforeEach(func() { probe = startProber(replicas, truth) })

	// expectNoHarm watches until the replicas answer again, and for a while longer.
	expectNoHarm := func(watch time.Duration) {
		GinkgoHelper()
		Consistently(probe.wrongAnswers, watch, 200*time.Millisecond).Should(BeEmpty())
		for _, replica := range replicas {
			Eventually(observe(replica).route).WithArguments("orders").Should(WithTransform(sorted, Equal(truth["orders"])))
		}
		count := probe.count()
		AddReportEntry("lookups", count.String())
		Expect(count.wrong).To(BeEmpty())
		Expect(count.whole).To(BeNumerically(">", 100))
		Expect(count.unanswered).To(BeNumerically(">=", len(replicas)), "the probes met the restarts")
		Expect(slaveTakesOver.FindAllString(slave.Logs(), -1)).To(BeEmpty(), "the slave acted for a live master")
	}

	DescribeTable("give only whole routes when restarted in turn, twice round",
		func(watch time.Duration, signals ...syscall.Signal) {
			start := time.Now()
			for _, signal := range signals {
				for _, replica := range replicas {
					if signal == syscall.SIGKILL {
						replica.Kill()
					} else {
						Expect(replica.Stop()).To(Succeed())
					}
					Expect(replica.Start()).To(Succeed())
				}
			}
			AddReportEntry("six restarts took", time.Since(start).Round(time.Millisecond))
			Expect(time.Since(start)).To(BeNumerically("<", registrationPeriod))
			expectNoHarm(watch)
		},
		Entry("by SIGTERM, then by SIGKILL", actingMasterLease+5*time.Second, syscall.SIGTERM, syscall.SIGKILL),
		Entry("by SIGTERM", Label("slow"), registrationPeriod+5*time.Second, syscall.SIGTERM, syscall.SIGTERM),
		Entry("by SIGKILL", Label("slow"), registrationPeriod+5*time.Second, syscall.SIGKILL, syscall.SIGKILL),
	)

	It("give no wrong answer when all are killed at once", Label("slow"), func() {
		harness.KillAll(replicas)
		for _, replica := range replicas {
			Expect(replica.Start()).To(Succeed())
		}
		expectNoHarm(registrationPeriod + 15*time.Second)
	})
})
