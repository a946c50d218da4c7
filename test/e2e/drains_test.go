package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"namesrv.dev/operator/api/v1alpha1"
)

// routePoll is how often stock clients ask for routes, and a margin.
const routePoll = 35 * time.Second

func nothing() {}

// expectEverySendStored gives the senders time to return to every broker, stops them, and reads all back.
func (s site) expectEverySendStored(senders []traffic) {
	GinkgoHelper()
	Consistently(senders[0].session, routePoll).ShouldNot(gexec.Exit())
	stopSenders(senders)
	sent, auditor := bodiesOf(senders...), s.startReceiver("auditors")
	Eventually(missingFrom).WithArguments(auditor, sent).WithPolling(3 * time.Second).Should(BeEmpty())
	for _, sender := range senders {
		Expect(sender.attempts("failed", "")).To(BeEmpty(), sender.name)
	}
}

func stopSenders(senders []traffic) (failed int) {
	GinkgoHelper()
	for _, sender := range senders {
		sender.stop()
		failures := sender.attempts("failed", "")
		failed += len(failures)
		AddReportEntry(sender.name, fmt.Sprintf("%d sent, %d failed %q", len(sender.attempts("ok", "")), len(failures), failures[:min(len(failures), 3)]))
	}
	return failed
}

// They run alone: on a crowded machine, sends time out with no restart at all.
var _ = Describe("Two stock masters under stock producers", Serial, Label("slow"), func() {
	asItIs := func(manifest string) string { return manifest }

	It("are rolled twice, with no failed and no lost send", func() {
		s := siteNamed("drains")
		s.serveTwoMasters(asItIs)
		senders := s.startSenders()

		By("one after the other, while a name server restarts and a new consumer group joins")
		s.restart(func() {
			s.awaitDrained(newMaster)
			s.kubectl("delete", "pod", "demo-1", "--wait=false")
		}, newMaster)
		s.restart(func() {
			s.awaitDrained(oldMaster)
			newcomer := s.startReceiver("newcomers")
			Eventually(s.cli).WithArguments("demo-0", "route", "%RETRY%newcomers").Should(ContainSubstring(oldMaster))
			Expect(s.cli("demo-0", "route", topic)).To(MatchRegexp(`broker-b .* R--`))
			newcomer.stop()
		}, oldMaster)
		s.awaitBothWritable()

		By("both at once")
		s.restart(nothing, newMaster, oldMaster)
		s.awaitBothWritable()

		s.expectEverySendStored(senders)
		Expect(s.kubectl("get", "events", "--field-selector=reason=BrokerLost", "-o", "name")).To(BeEmpty())
	})

	It("fail sends at their first restart without the hook", func() {
		s := siteNamed("no-drains")
		s.serveTwoMasters(func(manifest string) string { return hook.ReplaceAllString(manifest, "") })
		senders := s.startJavaSenders() // the Go client panics if an asynchronous send gets no reply
		s.restart(nothing, newMaster)
		Expect(stopSenders(senders)).To(BeNumerically(">", 10))
	})

	// A queue that moves brings duplicates only if its new consumer polls before its old one, so they are reported, not compared.
	It("move no queue between two consumers if the absent one stays in the route", func() {
		const rebalanced = routePoll + 20*time.Second
		s := siteNamed("duplicates")
		s.serveTwoMasters(asItIs)
		senders := s.startSenders()
		consumers := []traffic{s.startReceiver("pair")}
		Consistently(consumers[0].session, routePoll/3).ShouldNot(gexec.Exit(), "so that they poll at different times")
		consumers = append(consumers, s.startReceiver("pair"))
		duplicates := func() (count int) {
			Consistently(consumers[0].session, rebalanced).ShouldNot(gexec.Exit())
			for _, times := range bodiesOf(consumers...) {
				count += times - 1
			}
			return count
		}
		// A restart can be quicker than a poll. This one is not, as when an image is pulled.
		restartSlowly := func() (readersOfTheOther int) {
			s.kubectl("scale", "statefulset", newMaster, "--replicas=0")
			s.awaitBrokers(threeReplicas, firstHand(oldMaster))
			left := time.Now()
			Consistently(senders[0].session, rebalanced).ShouldNot(gexec.Exit())
			for _, consumer := range consumers {
				if len(consumer.attemptsSince(left, "ok", oldMaster)) > 0 {
					readersOfTheOther++
				}
			}
			s.kubectl("scale", "statefulset", newMaster, "--replicas=1")
			s.awaitBrokers(threeReplicas, firstHand(newMaster), firstHand(oldMaster))
			return readersOfTheOther
		}

		before := duplicates()
		Expect(restartSlowly()).To(Equal(1), "each consumer keeps its own broker")
		kept := duplicates() - before
		must(s.cli("demo-0", "drain", newMaster, "--hold")) // a held drain keeps no route
		Expect(restartSlowly()).To(Equal(2), "they share the broker that is left")
		must(s.cli("demo-0", "undrain", newMaster))
		dropped := duplicates() - kept - before
		AddReportEntry("duplicates", fmt.Sprintf("%d with the route kept, %d without", kept, dropped))
		stopSenders(senders)
	})
})

var _ = Describe("A master of the fail-over sample, beside a second group,", Serial, Label("slow"), func() {
	It("hands over when its pod is deleted, with no failed and no lost send", func() {
		s := siteNamed("hand-over")
		s.open()
		s.apply(sample("broker-with-sidecar"))
		before, first := s.serveControlledGroup()
		first.finish()
		s.awaitBrokers(threeReplicas, firstHand(newMaster), firstHand(newMaster), firstHand(oldMaster))
		s.createTopic(topic, threeReplicas...)
		s.awaitBothWritable()
		senders := s.startSenders()

		s.kubectl("delete", "pod", s.masterPod(before))
		s.awaitTwoCopies(2)
		s.awaitBothWritable()
		Eventually(s.electionEvents).Should(HaveExactElements(ContainSubstring("(first)"), ContainSubstring("(requested)")))
		s.expectEverySendStored(senders)
	})
})

var _ = Describe("Drains in a cluster", func() {
	It("are declared with no restart, and outlast the loss of every replica", func() {
		s := siteNamed("declared")
		s.open()
		s.serve("{}")
		for _, name := range []string{"broker-a", "broker-b"} {
			s.startBroker(broker{name: name})
		}
		s.awaitBrokers(threeReplicas, firstHand("broker-a"), firstHand("broker-b"))
		routeAt := func(replica string) AsyncAssertion {
			return Eventually(s.cli).WithArguments(replica, "route", "DefaultCluster")
		}
		onlyA, onlyB := MatchRegexp(`broker-a .* RWX.*\n.*broker-b .* R-X`), MatchRegexp(`broker-a .* R-X.*\n.*broker-b .* RWX`)

		running := s.containers(threeReplicas...)
		s.serve("{drainedBrokers: [broker-a]}")
		s.kubectl("wait", "nameserver/demo", "--for=condition="+v1alpha1.BrokersDrainedCondition, "--timeout", patience.String())
		routeAt("demo-1").Should(onlyB)
		Expect(s.cli("demo-0", "undrain", "broker-a")).Error().To(MatchError(ContainSubstring("spec.drainedBrokers")))
		Expect(s.containers(threeReplicas...)).To(Equal(running))

		must(s.cli("demo-0", "drain", "broker-b", "--hold", "--wait=1s"))
		s.forceDelete(threeReplicas...)
		Expect(s.cli("demo-2", "brokers")).To(MatchRegexp(`broker-a .* declared\n.*broker-b .* held`))
		s.serve("{}")
		routeAt("demo-2").Should(onlyA)
	})
})
