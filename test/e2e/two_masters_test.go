package e2e_test

import (
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

const (
	// newMaster runs 5.5.0, and oldMaster 4.9.7 behind a sidecar.
	newMaster, oldMaster = "broker-a", "broker-b"
	oldHome              = "/home/rocketmq/rocketmq-4.9.7"
)

var hook = regexp.MustCompile(`(?m)^ +lifecycle:\n.*preStop.*\n.*\n`)

// onDisk gives a sample broker a store that outlasts its pod.
func onDisk(manifest string) string {
	return strings.Replace(manifest, "        - name: store\n          emptyDir: {}\n", "", 1) +
		"  volumeClaimTemplates: [{metadata: {name: store}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]\n"
}

// serveTwoMasters runs the two sample brokers, after an edit, with the topic on both.
func (s site) serveTwoMasters(edit func(manifest string) string) {
	GinkgoHelper()
	s.open()
	s.provideDisks(newMaster+"-0", oldMaster+"-0")
	s.serve("{}")
	s.apply(edit(onDisk(sample("broker"))))
	s.apply(edit(onDisk(strings.Replace(sample("broker-with-sidecar"), "          env:\n", "          env:\n            - {name: ROCKETMQ_HOME, value: "+oldHome+"}\n", 1))))
	s.startToolbox()
	s.awaitBrokers(threeReplicas, firstHand(newMaster), firstHand(oldMaster))
	s.createTopic(topic, threeReplicas...)
	s.awaitBothWritable()
	Expect(s.cli("demo-0", "callers")).To(And(MatchRegexp(`broker +JAVA +5\.5\.0`), MatchRegexp(`broker +JAVA +4\.9\.7`)))
}

func (s site) awaitBothWritable() {
	GinkgoHelper()
	Eventually(s.cli).WithArguments("demo-0", "route", topic).Should(MatchRegexp(`^CLUSTER.*\n.*broker-a .* RW-.*\n.*broker-b .* RW-.*$`))
}

func (s site) awaitDrained(broker string) {
	GinkgoHelper()
	Eventually(s.cli).WithArguments("demo-0", "route", topic).Should(ContainSubstring(broker + " is drained"))
}

// restart rolls brokers at once, runs meanwhile, and returns when all are back at new addresses.
func (s site) restart(meanwhile func(), brokers ...string) {
	GinkgoHelper()
	began, addresses := time.Now(), map[string]string{}
	for _, broker := range brokers {
		addresses[broker] = s.podAddresses(broker + "-0")[0]
	}
	s.kubectl(append([]string{"rollout", "restart", "statefulset"}, brokers...)...)
	meanwhile()
	for broker, old := range addresses {
		Eventually(s.pod).WithArguments(broker + "-0").Should(And(beReady(), HaveField("Status.PodIP", Not(Equal(old)))))
	}
	AddReportEntry("the restart of "+strings.Join(brokers, " and "), time.Since(began).Round(time.Second))
}

// startSenders starts 13 producers: one for each way of sending of each stock client.
func (s site) startSenders() []traffic {
	GinkgoHelper()
	return append(s.startJavaSenders(), s.startTraffic("Go", toolbox, "probe", "steady", s.address("NAMESRV_ADDR_IP"), topic, "go"))
}

func (s site) startJavaSenders() []traffic {
	GinkgoHelper()
	return []traffic{
		s.startTraffic("5.5.0", toolbox, "sh", "tools.sh", "Senders", topic, "new"),
		s.startTraffic("4.9.7", toolbox, "sh", "-c", "ROCKETMQ_HOME="+oldHome+" sh tools.sh Senders "+topic+" old"),
	}
}

func (s site) startReceiver(group string) traffic {
	GinkgoHelper()
	return s.startTraffic("a consumer of "+group, toolbox, "sh", "tools.sh", "Receiver", topic, group)
}

func (t traffic) stop() {
	GinkgoHelper()
	Expect(t.input.Close()).To(Succeed())
	Eventually(t.session).Should(gexec.Exit())
}

// bodiesOf counts the successful attempts for each body.
func bodiesOf(all ...traffic) map[string]int {
	bodies := map[string]int{}
	for _, t := range all {
		for _, attempt := range t.attempts("ok", "") {
			bodies[strings.Trim(strings.Fields(attempt)[2], `"`)]++
		}
	}
	return bodies
}

// missingFrom lists what was sent with no error, and has not been received.
func missingFrom(receiver traffic, sent map[string]int) (missing []string) {
	received := bodiesOf(receiver)
	for body := range sent {
		if received[body] == 0 {
			missing = append(missing, body)
		}
	}
	return missing
}
