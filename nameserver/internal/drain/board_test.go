package drain

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A drain", func() {
	var s *server
	BeforeEach(func() {
		s = newServer()
		s.register("a", 0, "a:1", "orders", "only-a")
		s.register("b", 0, "b:1", "orders")
	})

	It("closes what has another home, outlasts registrations, and leaves no trace", func() {
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		s.register("a", 0, "a:1", "orders", "only-a", "new")
		s.register("b", 0, "b:1", "orders", "new")
		s.Replica.AddWritePerm("a")
		Expect([]string{s.perms("orders"), s.perms("new"), s.perms("only-a")}).To(Equal([]string{"a:r b:rw", "a:r b:rw", "a:rw"}))
		Expect(s.Stop("a")).To(Succeed())
		Expect(s.perms("orders")).To(Equal("a:rw b:rw"))

		s.Replica.WipeWritePerm("a")
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		Expect(s.Stop("a")).To(Succeed())
		Expect(s.perms("orders")).To(Equal("a:r b:rw"), "what was closed before stays so")
	})

	It("never closes the last way in", func() {
		Expect(s.Start("b", DefaultLength)).To(Succeed())
		s.pass(time.Second)
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		Expect(s.Start("b", DefaultLength)).To(Succeed(), "which keeps its turn")
		Expect(s.perms("orders")).To(Equal("a:rw b:r"))
		Expect(s.Stop("a")).To(Succeed())
		s.crash("a:1")
		Expect(s.perms("orders")).To(Equal("b:rw"))
	})

	It("spares the topics whose producers ignore permissions", func() {
		s.register("a", 0, "a:1", "orders", "only-a", "ordered", "static")
		s.register("b", 0, "b:1", "orders", "ordered", "static")
		s.Routes.SetMapping("a", "static", protocol.Mapping{BrokerName: "a"})
		spared := Equal([]Spared{{"only-a", route.OnlyHere}, {"ordered", route.OrderedTopic}, {"static", route.StaticTopic}})
		Expect(s.progress("a")).To(And(HaveField("Drain", BeNil()), HaveField("Spared", spared)))
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		Expect(s.progress("a").Spared).To(spared)
		Expect(s.perms("static")).To(Equal("a:rw b:rw"))
	})

	DescribeTable("keeps a group that has gone in the routes, and ends when its master returns", func(address string) {
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		s.crash("a:1")
		Expect([]string{s.perms("orders"), s.perms("only-a")}).To(Equal([]string{"a:r b:rw", "none"}))
		s.register("a", 0, address, "orders")
		Expect(s.perms("orders")).To(Equal("a:rw b:rw"))
		s.crash(address)
		Expect(s.perms("orders")).To(Equal("b:rw"))
	}, Entry("at its old address", "a:1"), Entry("at a new one", "a:2"))

	It("does not take a slave's restart, or a master's silence, for that", func() {
		s.register("a", 1, "slave:1")
		Expect(s.Start("a", 3*time.Hour)).To(Succeed())
		s.crash("slave:1")
		s.register("a", 1, "slave:2")
		s.pass(2 * time.Hour)
		s.register("a", 0, "a:1", "orders")
		Expect(s.InForce()).To(HaveLen(1))
	})

	It("lasts, after a hand-over, until the old master is back and in sync", func() {
		s.register("a", 2, "heir:1")
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		s.inSync["heir:1"], s.inSync["a:1"] = true, true
		s.register("a", 1, "a:1")
		s.register("a", 0, "heir:1", "orders")
		s.crash("a:1")
		s.register("a", 1, "a:2")
		Expect(s.perms("orders")).To(Equal("a:r b:rw"))
		s.inSync["a:2"] = true
		s.pass(time.Second)
		Expect(s.perms("orders")).To(Equal("a:rw b:rw"))
	})

	It("ends at its deadline, which a later command only puts off", func() {
		Expect(s.Start("a", DefaultLength)).To(Succeed())
		Expect(s.Start("a", time.Minute)).To(Succeed())
		s.crash("a:1")
		s.pass(DefaultLength - 2*time.Second)
		Expect(s.perms("orders")).To(Equal("a:r b:rw"))
		s.pass(time.Second)
		Expect(s.perms("orders")).To(Equal("b:rw"))
		Expect(s.Review()).To(BeFalse())
	})

	It("that is held outlasts the broker's restarts and its hook, and keeps no route while it is away", func() {
		Expect(s.Start("a", 0)).To(Succeed())
		Expect(s.Start("a", time.Minute)).To(Succeed())
		s.crash("a:1")
		Expect(s.perms("orders")).To(Equal("b:rw"))
		s.pass(30 * time.Minute)
		s.register("a", 0, "a:2", "orders")
		Expect(s.perms("orders")).To(Equal("a:r b:rw"))
	})

	It("that is declared is lifted only there", func() {
		Expect(s.declare(`{"version":1,"drains":[{"broker":"a"},{"broker":"later"}]}`)).To(Succeed())
		s.register("later", 0, "later:1", "orders")
		Expect(s.Stop("a")).To(MatchError(ErrDeclared))
		Expect(s.declare("{")).NotTo(Succeed())
		Expect(s.perms("orders")).To(Equal("a:r b:rw later:r"))
		Expect(s.declare("")).To(Succeed())
		Expect(s.perms("orders")).To(Equal("a:rw b:rw later:rw"))
	})

	It("is refused for a name that no broker has", func() {
		Expect(s.Start("A", 0)).To(MatchError(ErrNoSuchBroker))
		Expect(s.Stop("A")).To(MatchError(ErrNoSuchBroker))
		Expect(s.Digest()).To(BeZero())
	})

	It("comes out alike at all replicas, whatever they were told in whatever order", func() {
		dice := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		outcomes := map[string]int{}
		for range 100 {
			set := []*server{newServer(), newServer(), newServer()}
			for i, replica := range set {
				replica.register("a", 0, "a:1", "orders")
				replica.register("b", 0, "b:1", "orders")
				replica.pass(time.Duration(i) * time.Millisecond) // no two clocks tick together
			}
			for range 12 {
				replica, broker := set[dice.IntN(3)], []string{"a", "b"}[dice.IntN(2)]
				switch dice.IntN(4) {
				case 0:
					Expect(replica.Start(broker, time.Duration(dice.IntN(2))*time.Hour)).To(Succeed())
				case 1:
					Expect(replica.Stop(broker)).To(Succeed())
				default:
					Expect(replica.Merge(set[dice.IntN(3)].Encode())).To(Succeed())
				}
				for _, replica := range set {
					replica.pass(time.Second)
					Expect(replica.perms("orders")).To(ContainSubstring(":rw"))
				}
			}
			for i := range 2 * len(set) {
				Expect(set[(i+1)%3].Merge(set[i%3].Encode())).To(Succeed())
			}
			for _, replica := range set {
				Expect(replica.Digest()).To(Equal(set[0].Digest()))
				Expect(replica.perms("orders")).To(Equal(set[0].perms("orders")))
			}
			outcomes[set[0].perms("orders")]++
		}
		Expect(outcomes).To(HaveLen(3), "both open, and each of the two closed")
	})

	Describe("in a store", func() {
		It("opens from version 1", func() {
			const path = "testdata/v1/kvConfig.json"
			Keep(s.Board, Place{store.File(path + suffix), store.File(path + declaredSuffix)})
			Expect(s.InForce()).To(HaveExactElements(HaveField("Kind()", Declared), HaveField("Kind()", Held), HaveField("Kind()", Temporary)))
			Expect(os.ReadFile(path + suffix)).To(BeEquivalentTo(s.Encode()))

			s.pass(retention + time.Hour)
			Expect(s.Encode()).To(And(ContainSubstring(`"a"`), Not(MatchRegexp(`"[bc]"`))), "what has ended is forgotten")
		})

		DescribeTable("is written over damage, but not over a later release's", func(found string, outcome OmegaMatcher, drainsAfterRestart int) {
			path := filepath.Join(GinkgoT().TempDir(), "kvConfig.json")
			Expect(os.WriteFile(path+suffix, []byte(found), 0o600)).To(Succeed())
			keeper := Keep(s.Board, InFile(path))
			Expect(s.Start("a", 0)).To(Succeed())
			Expect(keeper.Sync(context.Background())).To(outcome)
			restarted := newServer()
			Keep(restarted.Board, InFile(path))
			Expect(restarted.InForce()).To(HaveLen(drainsAfterRestart))
		},
			Entry("cut off", `{"version":1,"dra`, Succeed(), 1),
			Entry("an editor's", "\uFEFF{\"version\":1}\r\n", Succeed(), 1),
			Entry("later", `{"version":2}`, MatchError(store.ErrLaterFormat), 0),
		)
	})
})
