package membership

import (
	"errors"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

func listed(r *Registration) Listing {
	return Listing{Cluster: r.Cluster, Name: r.Name, ID: r.ID, Addr: r.Addr, StateVersion: r.Version.StateVersion}
}

func elected(r *Registration, stateVersion int64) *Registration {
	r.Version.StateVersion = stateVersion
	return r
}

// restart adds a replica that finds a roster.
func (s *set) restart(roster ...Listing) *fixture {
	f := newFixture(s.now, true)
	f.options.HadBrokers = func() bool { return true }
	s.replicas = append(s.replicas, f)
	f.Recall(roster, true)
	s.poll(f)
	f.Join()
	return f
}

// answer has brokers answer, if they are asked.
func (f *fixture) answer(brokers ...*Registration) {
	GinkgoHelper()
	for _, r := range brokers {
		if !slices.ContainsFunc(f.Questions(), func(q Listing) bool { return q.Addr == r.Addr }) {
			continue
		}
		a := &Answer{Broker: r.Broker, MayLead: r.MayLead, Asked: *f.now}
		a.Version = protocol.DataVersion{}
		err := f.TakeAnswer(a)
		if errors.Is(err, ErrTopicsNeeded) {
			a.Version, a.Topics = r.Version, &r.TopicTable
			err = f.TakeAnswer(a)
		}
		Expect(err).NotTo(HaveOccurred())
	}
	f.heard()
}

func (s *set) keepAnswering(d time.Duration, f *fixture, brokers ...*Registration) {
	GinkgoHelper()
	for ; d > 0; d -= 2 * time.Second {
		f.answer(brokers...)
		s.wait(2 * time.Second)
	}
}

var _ = Describe("A replica that starts with a roster and no whole peer", func() {
	var (
		s    *set
		a, b *Registration
	)
	BeforeEach(func() {
		s = newSet(0)
		a, b = registration("a", 0, "m:1", "T", "U"), registration("b", 0, "n:1", "T", "V")
	})

	It("is warm with the last answer, but lends its routes as whole only after a period", func() {
		f := s.restart(listed(a), listed(b))
		f.answer(a)
		Expect(f.Coldness()).To(Equal(&Coldness{Doubt: Restarted, Awaited: []string{"b/0"}, Until: s.now.Add(grace)}))
		f.answer(b)
		Expect(f.IsCold()).To(BeFalse())
		Expect(f.topicNames()).To(ConsistOf("T", "U", "V"))
		Expect(f.Bulletin(0).Whole).To(BeFalse())
		s.keepAnswering(grace+time.Second, f, a, b)
		Expect(f.Bulletin(0).Whole).To(BeTrue())
	})

	It("waits a period at most for a broker that is silent", func() {
		f := s.restart(listed(a), listed(b))
		s.keepAnswering(grace-time.Second, f, a)
		Expect(f.IsCold()).To(BeTrue())
		s.wait(time.Second)
		Expect(f.IsCold()).To(BeFalse())
	})

	It("waits for all the parts of a registration, from any address", func() {
		f := s.restart(listed(a))
		for _, part := range [][]string{{"T", "U"}, {"V", "W"}, {"X"}} {
			s.register(registration("a", 0, "moved:1", part...), f)
			s.wait(settleTime)
			Expect(f.IsCold()).To(BeTrue())
		}
		s.wait(PulseInterval)
		Expect(f.IsCold()).To(BeFalse())
	})

	It("waits for those that a peer's roster has besides, and gives peers time to start", func() {
		s.down[s.add()] = true
		stale := s.restart(listed(a))
		stale.answer(a)
		s.wait(gatherTime / 2)
		peer := s.restart(listed(a), listed(b))
		s.wait(5 * time.Second)
		Expect(stale.Coldness().Awaited).To(ConsistOf("b/0"))
		s.register(b, peer)
		s.wait(time.Second)
		Expect(stale.IsCold()).To(BeFalse())
		Expect(stale.topicNames()).To(ContainElement("V"))
	})

	It("takes no older master's word for the one on the roster", func() {
		f := s.restart(listed(elected(a, 2)))
		s.register(elected(registration("a", 0, "old:1", "T", "U"), 1), f)
		s.wait(5 * time.Second)
		Expect(f.IsCold()).To(BeTrue())
		f.answer(a)
		Expect(f.IsCold()).To(BeFalse())
		Expect(f.addresses("T")).To(Equal(map[int64]string{0: "m:1"}))
	})

	It("keeps a master deposed though its successor has died, for five minutes", func() {
		deposed, successor := listed(elected(a, 1)), listed(elected(registration("a", 0, "new:1"), 2))
		deposed.Deposed, deposed.StateVersion = true, 2
		f := s.restart(deposed, successor, listed(b))
		f.TakeAbsence(successor, *s.now)
		f.answer(a, b)
		Expect(f.IsCold()).To(BeFalse())
		s.keepRegistering(askTime-time.Second, b, f)
		Expect(f.try(a)).Error().To(MatchError(ErrOutranked))
		Expect(f.topicNames()).NotTo(ContainElement("U"))
		s.wait(2 * time.Second)
		Expect(f.try(a)).Error().NotTo(HaveOccurred())
	})

	It("waits for both of a pair that have swapped ids", func() {
		f := s.restart(listed(a), listed(registration("a", 1, "s:1")))
		f.answer(elected(registration("a", 1, "m:1", "T", "stale"), 1))
		Expect(f.IsCold()).To(BeTrue())
		f.answer(elected(registration("a", 0, "s:1", "T", "U"), 1))
		Expect(f.IsCold()).To(BeFalse())
		Expect(f.addresses("T")).To(Equal(map[int64]string{0: "s:1", 1: "m:1"}))
		Expect(f.topicNames()).To(ConsistOf("T", "U"))
	})

	It("waits for a demoted master that cannot be asked, though its successor has registered", func() {
		f := s.restart(listed(a), listed(registration("a", 1, "s:1")))
		s.register(elected(registration("a", 0, "s:1", "T", "U"), 1), f)
		s.wait(5 * time.Second)
		Expect(f.Coldness()).To(HaveField("Awaited", ConsistOf("a/0")))
	})

	It("does not wait for a master that hangs, once the slave answers that it has been elected", func() {
		f := s.restart(listed(a), listed(registration("a", 1, "s:1")))
		f.answer(elected(registration("a", 0, "s:1", "T", "U"), 1))
		Expect(f.IsCold()).To(BeFalse())
	})

	It("prefers a broker that has registered to one that answers at its old address", func() {
		f := s.restart(listed(a))
		s.register(registration("a", 0, "moved:1", "T", "V"), f)
		*s.now = s.now.Add(time.Millisecond)
		f.answer(a)
		s.keepAnswering(10*time.Second, f, a)
		Expect(f.addresses("T")).To(Equal(map[int64]string{0: "moved:1"}))
		Expect(f.topicNames()).To(ConsistOf("T", "V"))
	})

	It("stops asking a broker once it has registered, and neither asks nor waits for it once it has unregistered", func() {
		f := s.restart(listed(a), listed(b))
		s.register(a, f)
		Expect(f.Questions()).To(ConsistOf(listed(b)))
		f.Unregister(a.Conn, "a", "m:1")
		Expect(f.Questions()).To(ConsistOf(listed(b)))
		Expect(f.Coldness().Awaited).To(ConsistOf("b/0"))
	})

	It("follows a broker's topics, but keeps an admin's wipe", func() {
		f := s.restart(listed(a))
		f.answer(a)
		f.WipeWritePerm("a")
		s.keepAnswering(4*time.Second, f, registration("a", 0, "m:1", "T", "W"))
		Expect(f.topicNames()).To(ConsistOf("T", "W"))
		Expect(f.perm("T")).To(Equal(protocol.PermRead))
	})
})

var _ = Describe("A broker that has yet to find the replicas' new addresses", func() {
	var (
		s      *set
		f      *fixture
		broker *Registration
	)
	BeforeEach(func() {
		s, broker = newSet(1), registration("a", 0, "m:1", "T", "U")
		broker.Lease = 10 * time.Second
		s.register(broker, s.replicas[0])
		f = s.add()
		Expect(f.Questions()).To(BeEmpty())
		s.down[s.replicas[0]] = true
		s.wait(time.Second)
	})

	It("stays routed on its answers, for five minutes", func() {
		epoch := f.Epoch()
		s.keepAnswering(askTime-2*time.Second, f, broker)
		Expect(f.Epoch()).To(BeIdenticalTo(epoch))
		Expect(f.Brokers()).To(ConsistOf(HaveField("Origin", Asked)))
		s.keepAnswering(2*grace, f, broker)
		Expect(f.left).To(ConsistOf("m:1 lenders_gone"))
	})

	It("leaves when its address refuses, if that has ever answered", func() {
		f.TakeAbsence(listed(broker), *s.now)
		s.keepAnswering(2*time.Second, f, broker)
		Expect(f.left).To(BeEmpty())
		f.TakeAbsence(listed(broker), *s.now)
		Expect(f.heard().left).To(ConsistOf("m:1 connection_closed"))
	})
})
