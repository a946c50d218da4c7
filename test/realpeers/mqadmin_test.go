package realpeers_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// needNoNameServer lists the commands that are given the address of a broker or controller, or a file.
// getSyncStateSet and getBrokerEpoch do ask one, but need a controller: the fail-over runs them.
var needNoNameServer = []string{
	"addBroker", "removeBroker", "resetMasterFlushOffset", "brokerConsumeStats", "producer", "copyUser", "copyAcl",
	"getControllerMetaData", "getControllerConfig", "updateControllerConfig", "electMaster", "cleanBrokerMetadata",
	"exportMetadataInRocksDB", "dumpCompactionLog",
}

var runUnderController = []string{"getSyncStateSet", "getBrokerEpoch"}

var _ = Describe("mqadmin", func() {
	describeMqadmin(harness.V5, nil)
	describeMqadmin(harness.V4, Label("slow"))
})

func describeMqadmin(version string, labels Labels) {
	Describe(version, labels, Ordered, ContinueOnFailure, func() {
		c := &console{version: version}
		BeforeAll(c.start)
		Describe("acts on the name server:", c.describeNameServerCommands)
		Describe("finds brokers through the name server:", Label("slow"), c.describeBrokerCommands)

		It("has no other command that asks a name server", Label("slow"), func() {
			var listed []string
			for _, line := range regexp.MustCompile(`(?m)^   (\w+) `).FindAllStringSubmatch(must(c.admin.Run()), -1) {
				listed = append(listed, line[1])
			}
			Expect(listed).To(ContainElements(c.covered))
			Expect(listed).To(HaveEach(BeElementOf(slices.Concat(c.covered, runUnderController, needNoNameServer))))
		})
	})
}

// console is mqadmin, with our server and a broker of its own release. "orders" is a topic of two queues.
type console struct {
	version string
	covered []string

	server *harness.NameServer
	table  observer
	broker *harness.Server
	admin  *harness.Admin
}

func (c *console) start() {
	openLab()
	c.server = must(lab.NameServer())
	c.table = observe(c.server)
	home := GinkgoT().TempDir()
	Expect(os.CopyFS(home, fstest.MapFS{
		"conf/logback_broker.xml": {Data: []byte("<configuration/>")},
		"conf/plain_acl.yml":      {Data: []byte("globalWhiteRemoteAddresses: [127.0.0.1]\naccounts: []\n")},
	})).To(Succeed())
	broker := c.java("rocketmq.home.dir=" + home)
	broker.Config = []string{
		"traceTopicEnable=true",
		"timerWheelEnable=true", // without it, 5.5.0 cannot delete a topic
		"aclEnable=true",        // 4.9 only, and the next two 5.x only
		"authenticationMetadataProvider=org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider",
		"authorizationMetadataProvider=org.apache.rocketmq.auth.authorization.provider.LocalAuthorizationMetadataProvider",
	}
	together(
		func() { c.broker = must(lab.Broker(broker)) },
		func() { c.admin = must(lab.Admin(c.java("java.io.tmpdir=" + home))) },
	)
	createTopic("orders", 2, c.broker)
	Eventually(c.table.topics).Should(ContainElement("orders"))
	// A 4.9 broker fails every request for its statistics until it has taken their first sample.
	Eventually(c.run).WithArguments("brokerStatus -b " + c.broker.Addr).Should(ContainSubstring("putTps"))
}

func (c *console) java(properties ...string) harness.Java {
	return harness.Java{Version: c.version, NameServers: c.server.Addr, Properties: properties}
}

// it declares the spec of some commands, which are named as in "createUser, deleteUser".
func (c *console) it(commands string, body func()) {
	c.covered = append(c.covered, strings.Split(commands, ", ")...)
	It(commands, Offset(1), body)
}

// itIn is it for commands that only one release has.
func (c *console) itIn(version, commands string, body func()) {
	if version == c.version {
		c.it(commands, body)
	}
}

// run returns a command's output with single spaces, and with BROKER and SERVER for those addresses.
func (c *console) run(line string) string {
	GinkgoHelper()
	output := strings.Join(strings.Fields(must(c.admin.Run(strings.Fields(line)...))), " ")
	return strings.NewReplacer(c.broker.Addr, "BROKER", c.server.Addr, "SERVER").Replace(output)
}

// expect runs a command that must print a pattern, and no exception.
func (c *console) expect(line, pattern string) {
	GinkgoHelper()
	Expect(c.run(line)).To(And(MatchRegexp(pattern), Not(ContainSubstring("Exception:"))), line)
}

func (c *console) expectQueues(topic string, count int32, perm protocol.Perm) {
	GinkgoHelper()
	Eventually(c.table.queues).WithArguments(topic).Should(ConsistOf(queuesOn("broker-a", count, perm)))
}

func (c *console) describeNameServerCommands() {
	ctx := context.Background()

	c.it("clusterList", func() { c.expect("clusterList", "DefaultCluster broker-a 0 BROKER V") })

	c.it("topicRoute", func() {
		c.expect("topicRoute -t orders", `0:"BROKER".*"brokerName":"broker-a".*"perm":6, "readQueueNums":2`)
		Expect(c.run("topicRoute -t missing")).To(ContainSubstring("No topic route info in name server for the topic: missing"))
	})

	c.it("topicList, topicClusterList", func() {
		Expect(strings.Fields(c.run("topicList"))).To(ContainElements(must(c.table.topics())))
		c.expect("topicList -c", "DefaultCluster orders")
		c.expect("topicClusterList -t orders", "^DefaultCluster$")
	})

	c.it("updateTopic, updateTopicPerm, deleteTopic", func() {
		c.expect("updateTopic -c DefaultCluster -t brief -r 3 -w 3", "create topic to BROKER success")
		c.expectQueues("brief", 3, readWrite)
		c.expect("updateTopicPerm -c DefaultCluster -t brief -p 4", "from 6 to 4 in BROKER success")
		c.expectQueues("brief", 3, protocol.PermRead)
		c.expect("deleteTopic -c DefaultCluster -t brief", "from NameServer success")
		Expect(c.table.route("brief")).Error().To(MatchError(client.ErrNotFound))
	})

	c.it("wipeWritePerm, addWritePerm", func() {
		// A registration with a new data version ends a wipe. A new topic has the broker report its version now.
		createTopic("before-the-wipe", 1, c.broker)
		c.expectQueues("before-the-wipe", 1, readWrite)
		c.expect("wipeWritePerm -b broker-a", `\[SERVER\] OK, [1-9]`)
		c.expectQueues("orders", 2, protocol.PermRead)
		c.expect("addWritePerm -b broker-a", `\[SERVER\] OK, [1-9]`)
		c.expectQueues("orders", 2, readWrite)
	})

	c.it("updateKvConfig, deleteKvConfig", func() {
		c.expect("updateKvConfig -s space -k key -v value", "success")
		Expect(c.table.GetKV(ctx, "space", "key")).To(Equal("value"))
		c.expect("deleteKvConfig -s space -k key", "success")
		Expect(c.table.GetKV(ctx, "space", "key")).Error().To(MatchError(client.ErrNotFound))
	})

	c.it("updateNamesrvConfig, getNamesrvConfig", func() {
		c.expect("updateNamesrvConfig -k orderMessageEnable -v true", "success")
		c.expect("getNamesrvConfig", "=SERVER=.* orderMessageEnable = true")
		Expect(c.run("updateNamesrvConfig -k kvConfigPath -v elsewhere")).To(ContainSubstring("CODE: 16"))
	})

	c.it("updateOrderConf", func() {
		c.expect("updateNamesrvConfig -k orderMessageEnable -v true", "success")
		c.expect("updateOrderConf -m put -t orders -v broker-a:2", "success")
		c.expect("updateOrderConf -m get -t orders", `orderConf=\[broker-a:2\]`)
		Expect(c.table.route("orders")).To(HaveField("OrderTopicConf", "broker-a:2"))
		c.expect("updateOrderConf -m delete -t orders", "success")
		Expect(c.table.route("orders")).To(HaveField("OrderTopicConf", ""))
	})
}
