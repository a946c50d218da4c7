package drain

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/callers"
)

var _ = Describe("A drain is safe", func() {
	var s *server
	BeforeEach(func() {
		s = newServer()
		s.register("a", 0, "a:1", "orders", "only-a")
		s.register("b", 0, "b:1", "orders", "only-b")
	})
	ask := func(host, topic string) *callers.Line {
		line := s.book.Open(host+":1", false)
		s.lookUp(line, topic, "")
		s.pass(time.Second)
		return line
	}
	drain := func(broker string) {
		Expect(s.Start(broker, DefaultLength)).To(Succeed())
		s.pass(time.Second)
	}
	holders := func(broker string) (hosts []string) {
		for _, id := range s.progress(broker).Holders {
			hosts = append(hosts, id.Address)
		}
		return hosts
	}

	It("at once, if nobody holds a route that moves", func() {
		ask("10.0.0.1", "orders")
		s.pass(RouteLife)
		ask("10.0.0.2", "only-a")
		ask("10.0.0.3", "only-b")
		drain("a")
		Expect(s.progress("a")).To(And(HaveField("IsSafe()", true), HaveField("WasUsed", false)))
	})

	It("once each holder has fetched the new route, or its old one has expired", func() {
		polling := ask("10.0.0.1", "orders")
		ask("10.0.0.2", "orders")
		drain("a")
		Expect(holders("a")).To(ConsistOf("10.0.0.1", "10.0.0.2"))
		s.lookUp(polling, "only-b", "")
		Expect(holders("a")).To(HaveLen(2))
		s.lookUp(polling, "orders", "")
		s.pass(RouteLife - 2*time.Second)
		Expect(holders("a")).To(ConsistOf("10.0.0.2"))
		s.pass(time.Second)
		Expect(s.progress("a")).To(And(HaveField("IsSafe()", true), HaveField("WasUsed", true)))
	})

	DescribeTable("only by time, where a caller may be several", func(askAgain func(first *callers.Line)) {
		first := s.book.Open("10.0.0.1:1", false)
		s.lookUp(first, "orders", callers.Relayed)
		s.pass(time.Second)
		drain("a")
		for range RouteLife/time.Second - 2 {
			askAgain(first)
			Expect(holders("a")).To(HaveLen(1))
		}
		s.pass(3 * time.Second)
		Expect(holders("a")).To(BeEmpty())
	},
		Entry("on one host", func(*callers.Line) { ask("10.0.0.1", "orders") }),
		Entry("behind a sidecar", func(first *callers.Line) { s.lookUp(first, "orders", callers.Relayed); s.pass(time.Second) }),
	)

	It("by each client behind a gateway, and only by time where one address has several", func() {
		gateway := s.book.Open("10.0.0.1:1", false)
		askAs := func(peers ...string) {
			for _, peer := range peers {
				s.lookUp(gateway, "orders", callers.RelayedFor(peer, false))
			}
			s.pass(time.Second)
		}
		askAs("192.0.2.1:1", "192.0.2.2:1", "192.0.2.3:1", "192.0.2.3:2")
		drain("a")
		Expect(holders("a")).To(ConsistOf("192.0.2.1", "192.0.2.2", "192.0.2.3"))
		s.pass(time.Second)
		askAs("192.0.2.1:1", "192.0.2.3:2")
		Expect(holders("a")).To(ConsistOf("192.0.2.2", "192.0.2.3"))
	})

	It("only after its turn, for a topic that was spared meanwhile", func() {
		drain("a")
		drain("b")
		Expect(s.progress("b").Ahead).To(BeEmpty(), "nobody uses what they share")
		line := ask("10.0.0.1", "orders")
		Expect(s.progress("b").Ahead).To(ConsistOf("a"))
		Expect(s.progress("a").Ahead).To(BeEmpty())
		s.crash("a:1")
		s.pass(time.Minute)
		Expect(s.lookUp(line, "orders", "")).To(Equal("a:r b:rw"))
		Expect(s.progress("b").Ahead).To(ConsistOf("a"))

		s.register("a", 0, "a:2", "orders")
		Expect(s.progress("b")).To(And(HaveField("Ahead", BeEmpty()), HaveField("Holders", HaveLen(1))))
		Expect(s.lookUp(line, "orders", "")).To(Equal("a:rw b:r"))
		Expect(s.progress("b").IsSafe()).To(BeTrue())
	})

	DescribeTable("only by time, at a replica that", func(blind func(*Witness), why string) {
		witness := Witness{Callers: s.book, RouteLife: RouteLife, IsOrdered: func(string) bool { return false }}
		blind(&witness)
		drain("a")
		s.pass(RouteLife - 2*time.Second)
		Expect(s.Progress("a", witness)).To(And(HaveField("IsSafe()", false), HaveField("Doubt", ContainSubstring(why))))
		s.pass(time.Second)
		Expect(s.Progress("a", witness).IsSafe()).To(BeTrue())
	},
		Entry("records no callers", func(w *Witness) { w.Callers = nil }, "does not record"),
		Entry("has just started", func(w *Witness) { w.Callers = callers.NewBook(1, s.now) }, "just started"),
		Entry("has lost a peer", func(w *Witness) { w.PeerLeft = s.now }, "just left"),
		Entry("has no room", func(*Witness) {
			for _, host := range "abcdefghijk" {
				s.lookUp(s.book.Open(string(host)+":1", false), "only-b", "")
			}
		}, "no room"),
	)
})
