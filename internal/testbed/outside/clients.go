package outside

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
)

// BrokerConfig has a broker check an open transaction soon.
var BrokerConfig = []string{"transactionCheckInterval=1000", "transactionTimeOut=1000", "transactionCheckMax=1000"}

// Cluster is some brokers that clients use together.
type Cluster struct {
	Name string
	// Masters has the inside address of each group's.
	Masters map[string]string
	// HasPop is set for 5.x brokers with timerWheelEnable.
	HasPop bool
}

var ways = []string{"send", "push", "pull", "retry", "order", "transaction", "request"}

func havePassed(ways ...string) OmegaMatcher {
	var each []OmegaMatcher
	for _, way := range ways {
		each = append(each, ContainSubstring("passed %s\n", way))
	}
	return And(each...)
}

// Java returns the settings of a release's clients on this host.
func (h *Host) Java(version string) harness.Java {
	return harness.Java{Version: version, NameServers: h.NameServer}
}

func (h *Host) newTopic(admin *harness.Admin, cluster Cluster) string {
	GinkgoHelper()
	topic := fmt.Sprint("outside-", time.Now().UnixNano())
	Expect(strings.Count(must(admin.Run("updateTopic", "-c", cluster.Name, "-t", topic, "-r", "2", "-w", "2")), "success")).To(Equal(len(cluster.Masters)))
	for name := range cluster.Masters {
		Eventually(admin.Run).WithArguments("topicRoute", "-t", topic).Should(ContainSubstring(`"brokerName":%q`, name))
	}
	return topic
}

// ExpectJavaServed has a release's clients and its mqadmin use a cluster in every way.
func (h *Host) ExpectJavaServed(version string, cluster Cluster) {
	GinkgoHelper()
	admin := must(h.Admin(h.Java(version)))
	defer admin.Kill()
	topic := h.newTopic(admin, cluster)
	args, expected := []string{topic}, ways
	if cluster.HasPop && version != harness.V4 {
		Expect(admin.Run("setConsumeMode", "-c", cluster.Name, "-t", topic, "-g", topic+"-pop", "-m", "POP", "-q", "8")).To(ContainSubstring("success"))
		args, expected = append(args, "pop"), append([]string{"pop"}, ways...)
	}
	output := must(h.Everything(h.Java(version), args...))
	Expect(output).To(havePassed(expected...))

	By("storing over the VIP channel on the brokers that the client meant")
	stored := map[string]string{}
	for _, line := range regexp.MustCompile(`(?m)^vip (\S+) (\S+)$`).FindAllStringSubmatch(output, -1) {
		Expect(stored).NotTo(HaveKey(line[1]))
		stored[line[1]] = line[2]
	}
	Expect(stored).To(Equal(cluster.Masters))
	expectAdministered(admin, cluster, topic, regexp.MustCompile(`unique key (\S+)`).FindStringSubmatch(output)[1])
}

func expectAdministered(admin *harness.Admin, cluster Cluster, topic, uniqueKey string) {
	GinkgoHelper()
	for name, inside := range cluster.Masters {
		Expect(admin.Run("clusterList")).To(And(MatchRegexp(name+` +0 +\S+ +V\d`), Not(ContainSubstring(inside))))
		Expect(admin.Run("topicRoute", "-t", topic)).NotTo(ContainSubstring(inside))
		Expect(admin.Run("topicStatus", "-t", topic)).To(MatchRegexp(name + ` +0 +0 +[1-9]`))
		Expect(admin.Run("consumerProgress", "-g", topic+"-push")).To(MatchRegexp(topic + ` +` + name))
		Expect(admin.Run("queryMsgByOffset", "-t", topic, "-b", name, "-i", "0", "-o", "0")).To(MatchRegexp(`Store Host: +` + inside))
	}
	Expect(admin.Run("topicList", "-c")).To(MatchRegexp(cluster.Name + ` +` + topic))
	Expect(admin.Run("queryMsgByKey", "-t", topic, "-k", "sync")).To(ContainSubstring(uniqueKey))
	Expect(admin.Run("queryMsgByUniqueKey", "-t", topic, "-i", uniqueKey)).To(MatchRegexp(`Keys: +\[sync\]`))
}

// ExpectGoServed has the stock Go client use a cluster in every way.
func (h *Host) ExpectGoServed(cluster Cluster) {
	GinkgoHelper()
	program := filepath.Join(GinkgoT().TempDir(), "goclient")
	Run("env", "CGO_ENABLED=0", "GOFLAGS=-trimpath", "go", "build", "-o", program, "namesrv.dev/operator/internal/testbed/outside/goclient")
	admin := must(h.Admin(h.Java(harness.V5)))
	topic := h.newTopic(admin, cluster)
	admin.Kill()
	Expect(must(h.Program("", program, h.NameServer, topic)).Wait()).To(havePassed(ways...))
}

// Producer is a stock one that never asks for a route again, so that only the gateway can lead it to another broker.
type Producer struct{ *harness.Traffic }

// StartProducer sends to a group's own topic, and returns once its master has taken some messages.
func (h *Host) StartProducer(group, master string) Producer {
	GinkgoHelper()
	java := h.Java(harness.V5)
	java.Properties = []string{"pollMillis=3600000"}
	p := Producer{must(h.TrafficTo(group, java))}
	DeferCleanup(p.Kill)
	p.ExpectSendsTo(master)
	return p
}

// ExpectSendsTo waits until the broker at an inside address has taken some more messages.
func (p Producer) ExpectSendsTo(master string) {
	GinkgoHelper()
	broker := &harness.Server{Addr: master}
	enough := p.AcknowledgedBy(broker) + 10
	Eventually(p.AcknowledgedBy).WithArguments(broker).Should(BeNumerically(">=", enough))
}
