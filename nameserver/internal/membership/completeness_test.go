package membership

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A replica", func() {
	var (
		s          *set
		r0, r1, r2 *fixture
		master     *Registration
	)
	BeforeEach(func() {
		s = newSet(3)
		r0, r1, r2 = s.replicas[0], s.replicas[1], s.replicas[2]
		master = s.register(registration("a", 0, "m:1", "T", "U"), r0, r1, r2)
		s.wait(time.Second)
	})

	It("that is cut off removes nobody, turns cold for as long as that lasts, and then catches up at once", func() {
		s.silent[r0] = true
		s.keepRegistering(grace, master, r1, r2)
		for range 5 {
			s.keepRegistering(time.Minute, master, r1, r2)
			Expect(r0.Epoch().doubt).To(Equal(CutOff))
		}
		clear(s.silent)
		s.wait(PulseInterval)
		Expect(r0.IsCold()).To(BeFalse())
		Expect(r0.left).To(BeEmpty())
	})

	It("that hears brokers goes on alone", func() {
		s.silent[r1], s.silent[r2] = true, true
		epoch := r0.Epoch()
		s.keepRegistering(time.Hour, master, r0)
		Expect(r0.CheckedEpoch()).To(BeIdenticalTo(epoch))
		Expect(epoch.IsCold()).To(BeFalse())
	})

	It("that was paused is cold to the very first lookup, and lends nothing until it has read its backlog", func() {
		s.paused[r0] = true
		s.register(registration("b", 0, "n:1", "T", "V"), r1, r2)
		s.wait(15 * time.Second)
		Expect(r0.CheckedEpoch().doubt).To(Equal(Paused))
		Expect(r0.Bulletin(0).State).To(Equal(Starting))
		clear(s.paused)
		s.wait(time.Second)
		Expect(r0.IsCold()).To(BeFalse())
		Expect(r0.topicNames()).To(ContainElement("V"))
	})

	DescribeTable("that was paused, and has no peer left,", func(pause, coldFor time.Duration) {
		s.paused[r0], s.down[r1], s.down[r2] = true, true, true
		s.wait(pause)
		clear(s.paused)
		s.wait(coldFor)
		Expect(r0.IsCold()).To(BeTrue())
		s.register(master, r0)
		s.wait(time.Second)
		Expect(r0.IsCold()).To(BeFalse())
	},
		Entry("goes on after a short pause", 10*time.Second, PulseInterval),
		Entry("waits a period for its brokers after a long one", time.Minute, grace),
	)

	It("that was away for longer than deletions are remembered takes its peers' word", func() {
		s.paused[r0] = true
		remaining := registration("a", 0, "m:1", "T", "V")
		r1.DeleteTopic("U", "")
		s.keepRegistering(retention+time.Minute, remaining, r1, r2)
		Expect(r1.Replica.Topics("a").Edits.Deleted).To(BeEmpty())
		clear(s.paused)
		s.wait(2 * time.Second)
		for _, f := range s.replicas {
			Expect(f.IsCold()).To(BeFalse())
			Expect(f.topicNames()).To(ConsistOf("T", "V"))
		}
	})

	It("that starts after the brokers have all left is warm, and empty", func() {
		r0.Unregister(master.Conn, "a", "m:1")
		s.wait(time.Second)
		joiner := s.add()
		Expect(joiner.IsCold()).To(BeFalse())
		Expect(joiner.Brokers()).To(BeEmpty())
	})

	It("that waited in vain does not lend its table as whole, until brokers have had a period", func() {
		s.down[r0], s.down[r1], s.down[r2] = true, true, true
		waiter := newFixture(s.now, true)
		waiter.options.HadBrokers = func() bool { return true }
		s.replicas = append(s.replicas, waiter)
		waiter.Join()
		s.wait(grace + time.Second)
		Expect(waiter.Bulletin(0)).To(And(HaveField("State", Warm), HaveField("Whole", false)))
		s.register(master, waiter)
		s.wait(grace - time.Second)
		Expect(waiter.Bulletin(0).Whole).To(BeFalse())
		s.wait(2 * time.Second)
		Expect(waiter.Bulletin(0).Whole).To(BeTrue())
	})

	Context("whose lenders have gone", func() {
		var borrower *fixture
		BeforeEach(func() {
			borrower = s.add()
			s.down[r0], s.down[r1], s.down[r2] = true, true, true
		})

		It("keeps their routes for the lease, is cold for a period, and is then warm and empty", func() {
			s.wait(lease)
			Expect(borrower.IsCold()).To(BeFalse())
			s.wait(strandTime + time.Second)
			Expect(borrower.Epoch().doubt).To(Equal(Stranded))
			Expect(borrower.left).To(BeEmpty())
			s.wait(grace)
			Expect(borrower.IsCold()).To(BeFalse())
			Expect(borrower.left).To(ConsistOf("m:1 lenders_gone"))
		})

		It("stays warm when one borrowed broker lapses while another sends it heartbeats", func() {
			clear(s.down)
			other := s.register(registration("b", 0, "n:1", "T", "U"), r0)
			s.wait(time.Second)
			s.down[r0], s.down[r1], s.down[r2] = true, true, true
			epoch := borrower.Epoch()
			for range 130 {
				borrower.Heartbeat(other.Conn, "c", "n:1")
				s.wait(time.Second)
			}
			Expect(borrower.left).To(ConsistOf("m:1 lenders_gone"))
			Expect(borrower.Epoch()).To(BeIdenticalTo(epoch))
		})
	})
})
