package membership

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Among three replicas, a broker", func() {
	var (
		s          *set
		r0, r1, r2 *fixture
		master     *Registration
	)
	BeforeEach(func() {
		s = newSet(3)
		r0, r1, r2 = s.replicas[0], s.replicas[1], s.replicas[2]
		master = s.register(registration("a", 0, "m:1", "T", "U"), r0, r1, r2)
		s.wait(5 * time.Second)
	})
	expectEverywhere := func(addresses map[int64]string) {
		GinkgoHelper()
		for i, f := range s.replicas {
			Expect(f.addresses("T")).To(Equal(addresses), "at r%d", i)
		}
	}

	It("that one replica loses stays, even when those that held it then restart", func() {
		r0.Disconnect(master.Conn.ID)
		s.wait(time.Second)
		s.down[r1], s.down[r2] = true, true
		s.wait(grace)
		Expect(r0.addresses("T")).To(HaveLen(1))
	})

	Describe("that gave up on a replica during a short pause, in which its polls timed out too,", func() {
		pause := func() {
			asked := *s.now
			s.paused[r0] = true
			s.wait(pauseLimit - 2*PulseInterval)
			clear(s.paused)
			r0.MissPeer("r1", true, asked)
			r0.MissPeer("r2", true, asked)
			r0.Pulse()
		}
		BeforeEach(func() {
			pause()
			r0.Disconnect(master.Conn.ID)
		})
		hearAnotherBroker := func() {
			*s.now = s.now.Add(time.Millisecond)
			s.register(registration("b", 0, "b:1", "V", "W"), r0)
			r0.Tick()
		}

		It("stays there", func() {
			hearAnotherBroker()
			s.wait(time.Second)
			Expect(r0.left).To(BeEmpty())
			expectEverywhere(map[int64]string{0: "m:1"})
		})

		It("goes if the next polls fail as well, even in another pause", func() {
			pause()
			hearAnotherBroker()
			Expect(r0.addresses("U")).To(BeEmpty())
		})
	})

	It("that unregisters at one replica goes from all", func() {
		r0.Unregister(master.Conn, "a", "m:1")
		s.wait(time.Second)
		expectEverywhere(nil)
	})

	It("that two replicas saw go is not revived by the third, which was cut off", func() {
		s.silent[r0] = true
		s.wait(time.Second)
		r1.Disconnect(master.Conn.ID)
		r2.Disconnect(master.Conn.ID)
		s.wait(5 * time.Second)
		clear(s.silent)
		s.wait(time.Second)
		expectEverywhere(nil)
		Expect(r1.left).To(ConsistOf("m:1 connection_closed"))
	})

	It("that moved is not displaced by its old registration, delivered late", func() {
		s.silent[r0] = true
		s.wait(time.Second)
		s.register(registration("a", 0, "m:2", "T", "U"), r1, r2)
		s.wait(5 * time.Second)
		s.register(master, r0)
		clear(s.silent)
		s.wait(time.Second)
		expectEverywhere(map[int64]string{0: "m:2"})
		r0.Disconnect(master.Conn.ID)
		s.wait(time.Second)
		expectEverywhere(map[int64]string{0: "m:2"})
	})

	DescribeTable("keeps its role when a replica that was away reads an earlier one from its backlog",
		func(away func(), knownBefore bool) {
			inRole := func(addr string, id, stateVersion int64) *Registration {
				reg := registration("a", id, addr, "T", "U")
				reg.Version.StateVersion = stateVersion
				return reg
			}
			if knownBefore {
				s.register(inRole("m:2", 1, 0), r0, r1, r2)
				s.wait(time.Second)
			}
			away()
			s.wait(2 * time.Second)
			promoted := s.register(inRole("m:2", 0, 1), r1, r2)
			s.register(inRole("m:1", 1, 1), r1, r2)
			s.wait(5 * time.Second)
			s.register(inRole("m:1", 0, 2), r1, r2)
			s.register(inRole("m:2", 1, 2), r1, r2)
			s.wait(time.Second)

			clear(s.paused)
			r0.Pulse()
			s.register(promoted, r0)
			clear(s.silent)
			s.wait(time.Second)
			expectEverywhere(map[int64]string{0: "m:1", 1: "m:2"})
		},
		Entry("after a pause", func() { s.paused[r0] = true }, true),
		Entry("after a pause in which it joined", func() { s.paused[r0] = true }, false),
		Entry("after a cut", func() { s.silent[r0] = true }, true),
	)

	It("takes over an id at once at a replica that hears no peer", func() {
		slave := s.register(registration("a", 1, "m:2", "T", "U"), r0, r1, r2)
		s.silent[r0] = true
		s.wait(5 * time.Second)
		s.keepRegistering(time.Minute, master, r0)
		slave.ID = 0
		s.register(slave, r0)
		Expect(r0.addresses("T")).To(Equal(map[int64]string{0: "m:2"}))
	})

	It("gets its id back at once from a dead broker whose whole life arrives late", func() {
		ghost := s.register(registration("a", 0, "m:2", "T", "U"), r0)
		r0.Disconnect(ghost.Conn.ID)
		s.wait(time.Second)
		expectEverywhere(map[int64]string{0: "m:1"})
	})

	It("that hung and was replaced does not return when its successor goes", func() {
		successor := s.register(registration("a", 0, "m:2", "T", "U"), r0, r1, r2)
		s.wait(2 * time.Second)
		for _, f := range s.replicas {
			f.Disconnect(successor.Conn.ID)
		}
		s.wait(time.Second)
		expectEverywhere(nil)
	})

	It("that was deposed stays so after the elected master has gone, until it is elected again", func() {
		elected := registration("a", 0, "m:2", "T", "U")
		elected.Version.StateVersion = 1
		s.register(elected, r1)
		s.wait(time.Second)
		r1.Disconnect(elected.Conn.ID)
		s.wait(time.Second)
		Expect(r0.try(master)).Error().To(MatchError(ErrOutranked))
		expectEverywhere(nil)

		master.Version.StateVersion = 2
		s.register(master, r0)
		s.wait(time.Second)
		expectEverywhere(map[int64]string{0: "m:1"})
	})

	It("that hangs goes when its lease ends, and every replica stays warm", func() {
		s.wait(lease)
		expectEverywhere(nil)
		for _, f := range s.replicas {
			Expect(f.left).To(ConsistOf("m:1 lease_expired"))
			Expect(f.IsCold()).To(BeFalse())
		}
	})

	It("is left out of a bulletin while nothing about it changes", func() {
		last := r0.Bulletin(0)
		s.wait(2 * time.Second)
		Expect(r0.Bulletin(last.Stamp).Statements).To(BeEmpty())
		r0.Heartbeat(master.Conn, "c", "m:1")
		Expect(r0.Bulletin(last.Stamp).Statements).To(HaveLen(1))
	})

	It("that has gone is forgotten in the end", func() {
		r0.Unregister(master.Conn, "a", "m:1")
		s.wait(lease + retention + time.Second)
		for _, f := range s.replicas {
			Expect([]int{len(f.claims), len(f.groups)}).To(HaveEach(0))
		}
	})

	It("that takes ever new addresses does not grow a replica", func() {
		for i := range 100 {
			s.register(registration("a", 0, string(rune('A'+i)), "T", "U"), r0)
		}
		Expect(len(r0.claims)).To(BeNumerically("<=", 2*r0.options.MaxBrokers))
	})
})
