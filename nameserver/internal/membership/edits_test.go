package membership

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/protocol"
)

const writable = protocol.PermRead | protocol.PermWrite

var _ = Describe("Among three replicas, a group's topics", func() {
	var (
		s          *set
		r0, r1, r2 *fixture
		master     *Registration
	)
	BeforeEach(func() {
		s = newSet(3)
		r0, r1, r2 = s.replicas[0], s.replicas[1], s.replicas[2]
		master = s.register(registration("a", 0, "m:1", "T", "U", "V"), r0, r1, r2)
		s.wait(5 * time.Second)
	})
	expectPerm := func(perm protocol.Perm) {
		GinkgoHelper()
		s.wait(2 * time.Second)
		for i, f := range s.replicas {
			Expect(f.perm("T")).To(Equal(perm), "at r%d", i)
		}
	}
	expectTopics := func(topics ...string) {
		GinkgoHelper()
		s.wait(2 * time.Second)
		for i, f := range s.replicas {
			Expect(f.topicNames()).To(ConsistOf(topics), "at r%d", i)
		}
	}

	It("take the later of a wipe and a restore that were made apart", func() {
		s.silent[r0] = true
		r0.AddWritePerm("a")
		s.wait(time.Second)
		r1.WipeWritePerm("a")
		clear(s.silent)
		expectPerm(protocol.PermRead)
	})

	It("stay wiped at a new replica, until the broker's version changes at any", func() {
		r0.WipeWritePerm("a")
		s.register(master, s.add())
		expectPerm(protocol.PermRead)
		master.Version.Counter++
		s.register(master, r2)
		expectPerm(writable)
	})

	It("stay wiped when the master goes and its slave speaks for them", func() {
		slave := s.register(registration("a", 1, "s:1", "T", "U", "V"), r0, r1, r2)
		r0.WipeWritePerm("a")
		s.wait(time.Second)
		r0.Unregister(master.Conn, "a", "m:1")
		s.add()
		s.keepRegistering(2*time.Minute, slave, s.replicas...)
		expectPerm(protocol.PermRead)
	})

	It("are not left read-only by a replica that had only lost touch with the master", func() {
		slave := registration("a", 1, "s:1", "T", "U", "V")
		slave.ActingMaster = true
		s.register(slave, r0, r1, r2)
		s.silent[r0] = true
		s.wait(time.Second)
		r0.Disconnect(master.Conn.ID)
		s.keepRegistering(5*time.Second, slave, r0)
		Expect(r0.perm("T")).To(Equal(protocol.PermRead))
		clear(s.silent)
		expectPerm(writable)
	})

	It("lose a wipe when the broker restarts, even at a replica that was away", func() {
		r0.WipeWritePerm("a")
		s.wait(time.Second)
		s.silent[r0] = true
		r1.Unregister(master.Conn, "a", "m:1")
		s.wait(5 * time.Second)
		s.register(registration("a", 0, "m:2", "T", "U"), r1, r2)
		clear(s.silent)
		expectPerm(writable)
		expectTopics("T", "U")
	})

	It("lose a deleted topic, which only a fresh registration brings back", func() {
		s.register(master, r1, r2) // and is still on its way to r0
		s.wait(2 * time.Second)
		r1.DeleteTopic("U", "")
		s.wait(time.Second)
		s.register(master, r0)
		expectTopics("T", "V")
		s.register(master, r0)
		expectTopics("T", "U", "V")
	})

	It("lose within two minutes a topic that the broker no longer names, but not one that an admin put", func() {
		Expect(r1.PutTopic("Put", []protocol.Queues{{BrokerName: "a", Perm: writable}})).To(Succeed())
		s.keepRegistering(time.Minute, registration("a", 0, "m:1", "T", "V"), r0)
		expectTopics("T", "U", "V", "Put")
		s.keepRegistering(30*time.Second, registration("a", 0, "m:1", "T", "V"), r0)
		expectTopics("T", "V", "Put")
	})

	It("lose nothing to partial registrations, nor to one that is followed by silence", func() {
		s.register(registration("a", 0, "m:1", "T"), r0)
		Expect(r0.asksAgain(master)).To(BeTrue())
		s.wait(100 * time.Second)
		for range 5 {
			s.register(registration("a", 0, "m:1", "T", "U"), r0)
			s.register(registration("a", 0, "m:1", "V"), r0)
			s.wait(time.Minute)
			expectTopics("T", "U", "V")
		}
	})

	It("are asked for in full by a replica that borrowed them", func() {
		borrower := s.add()
		s.register(registration("a", 0, "m:1", "T", "Partial"), borrower)
		Expect(borrower.asksAgain(master)).To(BeTrue())
		s.register(registration("a", 0, "m:1", "T", "U", "V", "Partial"), borrower)
		Expect(borrower.asksAgain(master)).To(BeFalse())
	})
})
