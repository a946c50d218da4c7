package e2e_test

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/api/v1alpha1"
)

// undrained is a spec whose deleted pods stop at once. Otherwise they might still be answering when their successors start.
const undrained = `{replicas: %d, config: {drainSeconds: "0", askBrokers: "%t"}}`

// loseAllPods deletes them just after the broker has registered, and returns once their successors have given routes.
func (s site) loseAllPods(lookups traffic, replicas ...string) {
	GinkgoHelper()
	oldAddresses := s.podAddresses(replicas...)
	newcomers := s.startNewcomers(s.address("NAMESRV_ADDR"))
	awaitPeriodicRegistration(s.metricsOf(replicas[0]))

	s.forceDelete(replicas...)

	Expect(s.podAddresses(replicas...)).NotTo(ContainElement(BeElementOf(oldAddresses)))
	var starts []start
	for _, replica := range replicas {
		newcomers.awaitSuccess(replica)
		lookups.awaitSuccess(replica)
		st := s.startOf(replica)
		for _, clients := range []traffic{newcomers, lookups} {
			st.expectPromptAnswer(clients.name, timeOf(clients.attemptsSince(st.began(), "ok", replica)[0]))
		}
		starts = append(starts, st)
	}
	newcomers.finish()
	expectAsked(starts)
}

var _ = Describe("The loss of all three pods", func() {
	It("ends with whole routes from asking the broker, and rewrites neither the address list nor the roster", func() {
		s := siteNamed("all-lost")
		s.open()
		s.serve(fmt.Sprintf(undrained, 3, true))
		s.serveTopic(threeReplicas...)
		listBefore, rosterBefore := s.addressesVersion(), s.rosterVersion()
		lookups := s.startLookups(s.address("NAMESRV_ADDR"))

		s.loseAllPods(lookups, threeReplicas...)

		s.awaitBrokers(threeReplicas, firstHand("broker-a"))
		Expect(lookups.finish().Unanswered).To(BeNumerically(">", 0))
		Expect(s.addressesVersion()).To(Equal(listBefore))
		Expect(s.rosterVersion()).To(Equal(rosterBefore))
	})
})

var _ = Describe("The loss of the only pod", Ordered, func() {
	s := siteNamed("one-lost")
	var lookups traffic
	var rosterBefore string

	BeforeAll(func() {
		s.open()
		s.serve(fmt.Sprintf(undrained, 1, true))
		s.serveTopic("demo-0")
		rosterBefore = s.rosterVersion()
		lookups = s.startLookups(s.address("NAMESRV_ADDR"))
	})

	It("ends with whole routes from asking the broker", func() {
		s.loseAllPods(lookups, "demo-0")
	})

	It("lasts until the broker registers if asking is off, and status says why and how long at most", func() {
		s.awaitBrokers([]string{"demo-0"}, firstHand("broker-a"))
		// That was a periodic registration, so a pod that starts now has most of a period to wait. A rollout would dawdle.
		s.applyNameServer(fmt.Sprintf(undrained, 1, false))
		Eventually(s.kubectl).WithArguments("get", "statefulset/demo", "-o", "jsonpath={.spec.template}").
			Should(ContainSubstring("--askBrokers=false"))
		s.kubectl("delete", "pod/demo-0", "--force", "--grace-period=0", "--ignore-not-found")

		note := regexp.MustCompile(`^pod demo-0 is cold until (\S+) UTC at the latest, because it has started.* waits for "broker-a/0"$`)
		var message string
		Eventually(func() (string, error) {
			ready, err := s.condition(v1alpha1.ReadyCondition)
			if err == nil {
				message = ready.Message
			}
			return message, err
		}, time.Minute).Should(MatchRegexp(note.String()))
		seen := time.Now()

		s.awaitReady()
		lookups.awaitSuccess("demo-0")
		st := s.startOf("demo-0")
		AddReportEntry("status", fmt.Sprintf("%v after the start: %s", seen.Sub(st.began()).Round(time.Millisecond), message))
		Expect(st.log).To(And(MatchRegexp("Broker joined.*reason=registered"), Not(ContainSubstring("reason=asked"))))
		var limits []string
		for seconds := range 3 { // it is rounded up, and the line is logged a moment after the wait begins
			limits = append(limits, st.timeOf("Withholding routes").Add(time.Duration(34+seconds)*time.Second).UTC().Format(time.TimeOnly))
		}
		Expect(note.FindStringSubmatch(message)[1]).To(BeElementOf(limits))
	})

	It("has given no wrong answer, and has not rewritten the roster", func() {
		Expect(lookups.finish().Unanswered).To(BeNumerically(">", 0))
		Expect(s.rosterVersion()).To(Equal(rosterBefore))
	})
})

var _ = Describe("A broker on NAMESRV_HEADLESS", Label("slow"), func() {
	It("stays routed after all pods have moved, until it has looked the name up again", func() {
		s := siteNamed("headless")
		s.open()
		s.serve(fmt.Sprintf(undrained, 3, true))
		s.startBroker(headlessBroker("broker-a"))
		s.startToolbox()
		s.awaitBrokers(threeReplicas, firstHand("broker-a"))
		s.createTopic(topic, threeReplicas...)
		rosterBefore := s.rosterVersion()
		lookups := s.startLookups(s.address("NAMESRV_ADDR"))

		s.loseAllPods(lookups, threeReplicas...)
		back := time.Now()

		Eventually(func() bool {
			lookups.expectNothingWrong()
			return slices.ContainsFunc(threeReplicas, func(replica string) bool {
				brokers, _ := s.brokersAt(replica)
				return !slices.Contains(brokers, firstHand("broker-a"))
			})
		}).Should(BeFalse(), "a replica that the broker has not registered with")
		AddReportEntry("unregistered for", time.Since(back).Round(time.Second).String())
		Expect(time.Since(back)).To(BeNumerically(">", 40*time.Second), "the broker came back too soon to show anything")

		lookups.finish()
		Expect(lookups.attemptsSince(back, "unanswered", "")).To(BeEmpty())
		Expect(s.rosterVersion()).To(Equal(rosterBefore))
	})
})
