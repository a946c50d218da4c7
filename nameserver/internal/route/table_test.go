package route

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The table", func() {
	var (
		table  *fixture
		master *Registration
	)
	BeforeEach(func() {
		table = newFixture()
		master = table.register(registration("a", 0, "m:1", "T", "U"))
	})

	DescribeTable("writes a route byte for byte as old Go clients and JSON parsers need it", func(dialect Dialect, addresses string) {
		table.register(registration("a", 1, "s:1"))
		body, _ := table.AppendRoute(nil, &Query{Topic: []byte("T"), Dialect: dialect})
		Expect(string(body)).To(Equal(`{"brokerDatas":[{"brokerAddrs":` + addresses + `,"brokerName":"a","cluster":"c","enableActingMaster":false}],` +
			`"filterServerTable":{},"queueDatas":[{"brokerName":"a","perm":6,"readQueueNums":4,"topicSysFlag":0,"writeQueueNums":4}]}`))
	},
		Entry("legacy", Legacy, `{0:"m:1",1:"s:1"}`),
		Entry("standard", Standard, `{"0":"m:1","1":"s:1"}`),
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
		Expect(table.Topics()).To(ConsistOf("T", "U"))
	})

	It("keeps a newer registration through the close and the unregistration of an older connection", func() {
		old := master.Conn
		master.Conn++
		table.register(master)
		table.Unregister(old, "a", "m:1")
		table.Disconnect(old)
		Expect(table.addresses("T")).To(HaveLen(1))
	})

	It("removes every broker of a connection that closes, and keeps nothing of them", func() {
		other := registration("b", 0, "n:1", "T", "V")
		other.Conn = master.Conn
		table.register(other)
		table.Disconnect(master.Conn)
		Expect(table.left).To(ConsistOf("m:1 connection_closed", "n:1 connection_closed"))
		table.wait(memory + time.Second)
		Expect([]int{len(table.topics.byName), len(table.groups), len(table.members), len(table.registeredOn), len(table.departures)}).To(HaveEach(0))
	})

	It("rebuilds its index once many topics have gone, with all that remain", func() {
		index := func() string { return fmt.Sprintf("%p", table.topics.byName) }
		first := index()
		visitor := table.register(registration("b", 0, "n:1", "T", "V"))
		table.Sweep()
		Expect(index()).To(Equal(first))

		table.Disconnect(visitor.Conn)
		table.Sweep()
		rebuilt := index()
		Expect(rebuilt).NotTo(Equal(first))
		Expect(table.Topics()).To(ConsistOf("T", "U"))
		table.Sweep()
		Expect(index()).To(Equal(rebuilt))
	})

	It("keeps a broker for its lease after each heartbeat, and then gives up its connection", func() {
		table.wait(lease)
		table.Heartbeat("c", "m:1")
		table.wait(lease)
		Expect(table.left).To(BeEmpty())
		table.wait(time.Second)
		Expect(table.left).To(ConsistOf("m:1 lease_expired"))
		Expect(table.abandoned).To(ConsistOf(master.Conn))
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
		table.Disconnect(table.register(master).Conn)
		table.wait(grace)
		Expect(table.left).To(BeEmpty())
		table.wait(time.Second)
		Expect(table.left).To(ConsistOf("m:1 connection_closed"))
	})

	It("tells a group when its lowest id leaves and returns", func() {
		slave := registration("a", 1, "s:1")
		slave.ActingMaster = true
		Expect(table.try(slave)).To(Equal(Master{"m:1", "ha-m:1"}))
		table.Disconnect(master.Conn)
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
		Expect(table.try(registration("b", 0, "n:1", topics...))).Error().To(MatchError(ErrTooManyTopics))
		Expect(table.Brokers()).To(HaveLen(1))
		Expect(table.TopicCount()).To(Equal(2))

		for id := range int64(9) {
			table.register(registration("a", id+1, fmt.Sprint("s:", id)))
		}
		Expect(table.try(registration("b", 0, "n:1"))).Error().To(MatchError(ErrTooManyBrokers))
		table.register(master)
	})

	Context("of a replica that borrows", func() {
		var borrower *fixture
		BeforeEach(func() {
			borrower = newFixture()
			borrower.follow(table)
		})

		It("keeps a wiped permission until the broker's version changes", func() {
			table.WipeWritePerm("a")
			borrower.follow(table)
			borrower.register(master)
			Expect(borrower.perm("T")).To(Equal(protocol.PermRead))
			master.Version.Counter++
			borrower.register(master)
			Expect(borrower.perm("T")).To(Equal(protocol.PermRead | protocol.PermWrite))
		})

		It("says that the version has changed until a registration has followed that answer", func() {
			borrower.register(registration("a", 0, "m:1", "T", "Partial"))
			Expect(borrower.asksAgain(master)).To(BeTrue())
			borrower.register(master)
			Expect(borrower.asksAgain(master)).To(BeFalse())
		})

		It("drops the borrowed topics that the broker does not name within two minutes", func() {
			for range 4 {
				borrower.register(registration("a", 0, "m:1", "T", "V"))
				Expect(borrower.Topics()).To(ConsistOf("T", "U", "V"))
				borrower.wait(30 * time.Second)
			}
			Expect(borrower.Topics()).To(ConsistOf("T", "V"))
		})

		It("keeps a route for its lease when the lender goes, and then says that it is stranded", func() {
			borrower.LoseLender("lender")
			borrower.wait(lease)
			Expect(borrower.addresses("T")).To(HaveLen(1))
			borrower.wait(time.Second)
			Expect(borrower.left).To(ConsistOf("m:1 lenders_gone"))
			Expect(borrower.stranded).To(BeTrue())
		})

		It("is cold before the first route lapses, and says so to peers before the sweep", func() {
			borrower.LoseLender("lender")
			borrower.now = borrower.now.Add(lease + time.Second)
			Expect(borrower.Feed().Cold).To(BeTrue())
			borrower.onLeft = func() { Expect(borrower.IsCold()).To(BeTrue()) }
			borrower.Sweep()
			Expect(borrower.left).To(HaveLen(1))
		})

		It("stays warm when a route lapses while another broker is heard", func() {
			borrower.LoseLender("lender")
			borrower.wait(lease)
			borrower.register(registration("b", 0, "n:1", "T", "U"))
			spell := borrower.Spell()
			borrower.wait(time.Second)
			Expect(borrower.left).To(ConsistOf("m:1 lenders_gone"))
			Expect(borrower.Spell()).To(BeIdenticalTo(spell))
		})

		It("shows a reader that it was cold in between, and lets no old copy end a new chill", func() {
			before := borrower.Spell()
			borrower.Chill()
			first := borrower.Spell()
			borrower.Chill()
			borrower.Thaw(first)
			Expect(borrower.IsCold()).To(BeTrue())
			borrower.wait(grace)
			Expect(borrower.IsCold()).To(BeFalse())
			Expect(borrower.Spell()).NotTo(BeIdenticalTo(before))
		})

		It("passes on nothing that it has borrowed", func() {
			third := newFixture()
			third.follow(borrower)
			Expect(third.Brokers()).To(BeEmpty())
		})
	})
})

var _ = It("answers lookups during a long registration, and lends none of it until it is whole", func() {
	var names []string
	for i := range 50 * topicsBetweenLookups {
		names = append(names, fmt.Sprint("topic-", i))
	}
	table, registered := newFixture(), make(chan error, 1)
	table.options.MaxTopics = len(names)
	go func() {
		_, err := table.Register(registration("a", 0, "a:1", names...))
		registered <- err
	}()
	Eventually(table.TopicCount, time.Minute, time.Microsecond).ShouldNot(BeZero())
	Expect(table.addresses(names[0])).To(HaveLen(1))
	Expect(table.Feed().Groups).To(ConsistOf(HaveField("TopicCount", len(names))))
	Expect(<-registered).To(Succeed())
})
