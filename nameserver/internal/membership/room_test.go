package membership

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/protocol"
)

// allow gives a replica memory only for what has at least a share.
func (f *fixture) allow(least memory.Share) {
	f.options.Reserve = func(bytes int, share memory.Share) error {
		if bytes > 0 && share < least {
			return memory.ErrFull
		}
		return nil
	}
}

var _ = Describe("A replica that is out of memory", func() {
	It("refuses a new group and a new topic, and still follows its groups through a fail-over", func() {
		f := newLone()
		f.register(registration("a", 0, "first", "T", "U"))
		f.allow(memory.Borrowed)
		Expect(f.try(registration("b", 0, "other", "T", "U"))).Error().To(MatchError(memory.ErrFull))
		Expect(f.PutTopic("V", []protocol.Queues{{BrokerName: "a"}})).To(MatchError(memory.ErrFull))
		Expect(f.PutTopic("T", []protocol.Queues{{BrokerName: "a", Perm: 4}})).To(Succeed())
		f.register(registration("a", 1, "second", "T", "U", "V"))

		promotion := func() *Registration { return registration("a", 0, "second", "T", "U", "V") }
		Expect(f.try(promotion())).Error().To(MatchError(ContainSubstring("new topics are left out")))
		Expect(f.addresses("T")).To(Equal(map[int64]string{0: "second"}))
		Expect(f.topicNames()).To(ConsistOf("T", "U"))
		Expect(f.asksAgain(promotion())).To(BeTrue())

		f.allow(memory.New)
		f.register(promotion())
		Expect(f.topicNames()).To(ConsistOf("T", "U", "V"))
	})

	It("takes back a group that restarts", func() {
		f := newSet(1).replicas[0]
		first := f.register(registration("a", 0, "first", "T", "U"))
		f.allow(memory.Returning)
		f.Unregister(first.Conn, "a", "first")
		Expect(f.topicNames()).To(BeEmpty())
		Expect(f.try(registration("b", 0, "other", "T", "U"))).Error().To(MatchError(memory.ErrFull))
		f.register(registration("a", 0, "second", "T", "U"))
	})

	It("borrows for longer, and then asks for a group that did not fit only once a period", func() {
		s := newSet(2)
		lender, borrower := s.replicas[0], s.replicas[1]
		borrower.allow(memory.Borrowed)
		s.register(registration("a", 0, "first", "T", "U"), lender)
		s.wait(time.Second)
		Expect(borrower.topicNames()).To(ConsistOf("T", "U"))

		borrower.allow(100)
		s.register(registration("b", 0, "second", "V", "W"), lender)
		borrower.Hear("r0", lender.Bulletin(0), *s.now)
		Expect(borrower.MergeTopics("r0", "b", lender.Replica.Topics("b"))).To(MatchError(memory.ErrFull))
		borrower.allow(memory.New)
		s.wait(grace - time.Second)
		Expect(borrower.topicNames()).To(ConsistOf("T", "U"))
		s.wait(2 * time.Second)
		Expect(borrower.topicNames()).To(ConsistOf("T", "U", "V", "W"))
	})
})
