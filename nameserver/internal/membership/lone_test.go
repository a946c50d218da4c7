package membership

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/route"
)

var _ = Describe("A lone replica", func() {
	var (
		table  *fixture
		master *Registration
	)
	BeforeEach(func() {
		table = newLone()
		master = table.register(registration("a", 0, "m:1", "T", "U"))
	})

	DescribeTable("writes a route byte for byte as old Go clients and JSON parsers need it", func(dialect route.Dialect, addresses string) {
		table.register(registration("a", 1, "s:1"))
		body, _ := table.AppendRoute(nil, &route.Query{Topic: []byte("T"), Dialect: dialect})
		Expect(string(body)).To(Equal(`{"brokerDatas":[{"brokerAddrs":` + addresses + `,"brokerName":"a","cluster":"c","enableActingMaster":false}],` +
			`"filterServerTable":{},"queueDatas":[{"brokerName":"a","perm":6,"readQueueNums":4,"topicSysFlag":0,"writeQueueNums":4}]}`))
	},
		Entry("legacy", route.Legacy, `{0:"m:1",1:"s:1"}`),
		Entry("standard", route.Standard, `{"0":"m:1","1":"s:1"}`),
	)

	It("needs no decoded topics for a registration that repeats the last", func() {
		master.Topics, master.Undecoded = nil, true
		Expect(table.Register(master)).Error().NotTo(HaveOccurred())
		table.DeleteTopic("T", "")
		Expect(table.Register(master)).Error().To(MatchError(ErrTopicsNeeded))
	})

	It("ignores a registration that a later one overtook", func() {
		slow := registration("a", 0, "m:1", "T", "Old")
		slow.Received = table.now.Add(-time.Millisecond)
		Expect(table.Register(slow)).Error().NotTo(HaveOccurred())
		Expect(table.topicNames()).To(ConsistOf("T", "U"))
	})

	It("keeps a newer registration through the close and the unregistration of an older connection", func() {
		old := master.Conn
		master.Conn.ID++
		table.register(master)
		table.Unregister(old, "a", "m:1")
		table.Disconnect(old.ID)
		Expect(table.addresses("T")).To(HaveLen(1))
	})

	It("removes every broker of a connection that closes, and keeps nothing of them", func() {
		other := registration("b", 0, "n:1", "T", "V")
		other.Conn = master.Conn
		table.register(other)
		table.Disconnect(master.Conn.ID)
		Expect(table.heard().left).To(ConsistOf("m:1 connection_closed", "n:1 connection_closed"))
		Expect([]int{table.TopicCount(), len(table.groups), len(table.claims), len(table.connections)}).To(HaveEach(0))
	})

	It("keeps a broker for its lease after each heartbeat, and then gives up its connection", func() {
		table.wait(lease)
		table.Heartbeat(master.Conn, "c", "m:1")
		table.wait(lease)
		Expect(table.heard().left).To(BeEmpty())
		table.wait(time.Second)
		Expect(table.heard().left).To(ConsistOf("m:1 lease_expired"))
		Expect(table.abandoned).To(ConsistOf(master.Conn.ID))
	})

	It("says that the lease of a broker ended, if its connection timed out first", func() {
		table.wait(lease / 2)
		table.TimeOut(master.Conn.ID)
		Expect(table.heard().left).To(ConsistOf("m:1 lease_expired"))
	})

	It("asks once, a period after a first registration, for one that is sure to be whole", func() {
		table.wait(grace)
		Expect(table.asksAgain(master)).To(BeFalse())
		table.wait(time.Second)
		table.register(registration("a", 0, "m:1", "T", "Partial"))
		Expect(table.asksAgain(master)).To(BeTrue())
		Expect(table.asksAgain(master)).To(BeTrue(), "the first answer may have been lost")
		table.register(master)
		table.wait(2 * grace)
		Expect(table.asksAgain(master)).To(BeFalse())
	})

	It("gives a sidecar's broker at most one period after its connection closes", func() {
		master.CloseGrace = time.Hour
		table.Disconnect(table.register(master).Conn.ID)
		table.wait(grace)
		Expect(table.heard().left).To(BeEmpty())
		table.wait(time.Second)
		Expect(table.heard().left).To(ConsistOf("m:1 connection_closed"))
	})

	It("tells a group when its lowest id leaves and returns", func() {
		slave := registration("a", 1, "s:1")
		slave.ActingMaster = true
		Expect(table.try(slave)).To(Equal(Master{"m:1", "ha-m:1"}))
		table.Disconnect(master.Conn.ID)
		table.register(master)
		Expect(table.notices).To(Equal([]Notice{
			{Recipients: []string{"s:1"}, LeaderID: 1, LeaderAddr: "s:1", OfflineAddr: "m:1"},
			{Recipients: []string{"s:1"}, LeaderID: 0, LeaderAddr: "m:1", HAAddr: "ha-m:1"},
		}))
	})

	It("refuses whole what is over a limit, and still hears the brokers that it has", func() {
		var topics []string
		for i := range 19 {
			topics = append(topics, fmt.Sprint(i))
		}
		Expect(table.try(registration("b", 0, "n:1", topics...))).Error().To(MatchError(route.ErrTooManyTopics))
		Expect(table.Brokers()).To(HaveLen(1))
		Expect(table.TopicCount()).To(Equal(2))

		for id := range int64(9) {
			table.register(registration("a", id+1, fmt.Sprint("s:", id)))
		}
		Expect(table.try(registration("b", 0, "n:1"))).Error().To(MatchError(ErrTooManyBrokers))
		table.register(master)
	})
})
