package cli_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
)

var _ = Describe("With two name servers", func() {
	var a, b string
	BeforeEach(func() {
		a, b = testbed.StartReplica().Address, testbed.StartReplica().Address
		a, b = min(a, b), max(a, b)
		GinkgoT().Setenv("NAMESRV_ADDR", a+";"+b)
	})

	It("prints empty lists as lists", func() {
		Expect(run("brokers", "-o", "json")).To(printJSON(`[]`))
		Expect(run("topics", "-o", "json")).To(printJSON(`[]`))
	})

	It("puts, gets, lists and deletes a value", func() {
		Expect(run("kv", "put", "space", "key", "a value")).To(printLines("SERVER            RESULT", a+"   ok", b+"   ok"))
		Expect(run("kv", "get", "space", "key", "-n", a)).To(printLines("a value"))
		Expect(run("kv", "get", "space", "key", "-n", b, "-o", "json")).To(printJSON(`"a value"`))
		Expect(run("kv", "list", "space")).To(printLines("KEY   VALUE", "key   a value"))
		Expect(run("kv", "delete", "space", "key", "-o", "json")).To(printJSON(
			fmt.Sprintf(`[{"server":%q,"ok":true},{"server":%q,"ok":true}]`, a, b)))
		Expect(run("kv", "get", "space", "key")).To(exitWith(1, `key "key" in namespace "space": not found`))
	})

	It("quotes text that could forge a row or steer the terminal", func() {
		Expect(run("kv", "put", "space", "订单", "a\nb\t\x1b[2J").Status).To(BeZero())
		Expect(run("kv", "list", "space").Out).To(HaveSuffix(`订单    "a\nb\t\x1b[2J"` + "\n"))
		Expect(run("kv", "list", "space", "-o", "json")).To(printJSON(`{"订单":"a\nb\t\u001b[2J"}`))
	})

	It("writes to the servers that are up, and names the one that is not", func() {
		dead := testbed.DeadAddress()
		result := run("kv", "put", "space", "key", "value", "-n", dead+";"+a)
		Expect(result).To(exitWith(2, "failed on 1 of 2"))
		Expect(result.Out).To(And(ContainSubstring(a+"   ok"), MatchRegexp(dead+" +failed: .*refused")))
		Expect(run("kv", "get", "space", "key", "-n", dead+";"+a)).To(printLines("value"))
	})

	Context("and a master with a slave", func() {
		BeforeEach(func() {
			master, slave := testbed.Broker("broker-a"), testbed.Broker("broker-a")
			slave.ID, slave.Address = 1, "slave.invalid:10911"
			register(master, a, b)
			register(slave, a, b)
		})

		It("shows a route", func() {
			Expect(run("route", "orders")).To(printLines(
				"CLUSTER   BROKER     READ   WRITE   PERM   ADDRESSES",
				"east      broker-a   8      4       RW-    0=broker-a.invalid:10911 1=slave.invalid:10911",
			))
			Expect(run("route", "orders", "-o", "json")).To(printJSON(`{
				"brokerDatas": [{"brokerAddrs": {"0": "broker-a.invalid:10911", "1": "slave.invalid:10911"},
					"brokerName": "broker-a", "cluster": "east", "enableActingMaster": false}],
				"filterServerTable": {},
				"queueDatas": [{"brokerName": "broker-a", "perm": 6, "readQueueNums": 8, "topicSysFlag": 0, "writeQueueNums": 4}]}`))
			Expect(run("route", "ordres")).To(exitWith(1, `topic "ordres": not found`))
		})

		It("lists brokers and topics", func() {
			Expect(run("brokers")).To(printLines(
				"CLUSTER   BROKER     ID   ADDRESS                  ZONE",
				"east      broker-a   0    broker-a.invalid:10911   -",
				"east      broker-a   1    slave.invalid:10911      -",
			))
			Expect(run("topics")).To(printLines("orders", "payments"))
			Expect(run("topics", "--cluster", "west")).To(BeZero())
		})

		It("wipes and restores write permission", func() {
			Expect(run("write-perm", "wipe", "broker-a")).To(printLines("SERVER            RESULT", a+"   ok, topics: 2", b+"   ok, topics: 2"))
			Expect(run("route", "orders").Out).To(ContainSubstring("R--"))
			Expect(run("write-perm", "restore", "broker-a").Status).To(BeZero())
			Expect(run("route", "orders").Out).To(ContainSubstring("RW-"))
			Expect(run("write-perm", "wipe", "borker-a")).To(exitWith(1, `topics of broker "borker-a": not found`))
		})

		Describe("diff", func() {
			It("says that they agree", func() {
				Expect(run("diff")).To(printLines("2 name servers agree. Broker groups: 1, topics: 2."))
			})

			It("says which permission differs", func() {
				Expect(run("write-perm", "wipe", "broker-a", "-n", b).Status).To(BeZero())
				result := run("diff", a, b, "--topic", "orders")
				Expect(result).To(exitWith(1, "the name servers differ"))
				Expect(result.Out).To(Equal("WHAT                       SERVER            HAS\n" +
					"topic orders on broker-a   " + a + "   read 8, write 4, perm 6, sysFlag 0\n" +
					"topic orders on broker-a   " + b + "   read 8, write 4, perm 4, sysFlag 0\n"))
			})

			It("reports a missing slave once, and a missing topic", func() {
				second, other := testbed.Broker("broker-a"), testbed.Broker("broker-b")
				second.ID, second.Address = 2, "s:1"
				other.Topics = other.Topics[:1]
				other.Topics[0].Name = "refunds"
				register(second, a)
				register(other, b)
				Expect(run("diff", "-o", "json").Out).To(MatchJSON(fmt.Sprintf(`{"servers": [%[1]q, %[2]q], "brokerGroups": 2, "topics": 3, "differences": [
					{"broker": "broker-a", "values": {
						%[1]q: "0=broker-a.invalid:10911 1=slave.invalid:10911 2=s:1, cluster east",
						%[2]q: "0=broker-a.invalid:10911 1=slave.invalid:10911, cluster east"}},
					{"broker": "broker-b", "values": {%[2]q: "0=broker-b.invalid:10911, cluster east"}},
					{"topic": "refunds", "broker": "broker-b", "values": {%[2]q: "read 8, write 4, perm 6, sysFlag 0"}}]}`, a, b)))
			})

			It("lets no server answer for one that is down", func() {
				dead := testbed.DeadAddress()
				Expect(run("diff", a, dead)).To(exitWith(2, dead))
			})
		})
	})
})
