package peer

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Replicas that have lost the only one that brokers know", func() {
	const sweepInterval = 5 * time.Second
	var (
		s             *story
		first, second *node
		lapse         time.Time // by when every borrowed route has run out
	)
	BeforeEach(func() {
		s = &story{world: newWorld(1, 1, 2)}
		s.registered = func(*process, []string) {}
		for _, n := range s.nodes {
			s.start(n)
		}
		s.launch("plain", 0, nil)
		Expect(s.settle()).To(Succeed())
		s.kill(s.nodes[0])
		Expect(s.settle()).To(Succeed())
		first, second, lapse = s.nodes[1], s.nodes[2], s.now.Add(longLease)
	})

	It("do not hand lapsed routes back and forth, though they sweep in turn", func() {
		s.now = lapse
		for range 3 {
			for _, n := range s.running() {
				n.replica.Table.Sweep()
				s.now = s.now.Add(sweepInterval / 2)
				Expect(s.settle()).To(Succeed())
				Expect(n.replica.State()).To(Equal(Cold))
				Expect(n.replica.Table.Brokers()).To(BeEmpty())
			}
		}
	})

	Context("and lose their routes between a bulletin and the fetch of its topics", func() {
		var whole *Bulletin
		BeforeEach(func() {
			whole = second.replica.Bulletin()
			Expect(whole.isWhole()).To(BeTrue())
			s.now = lapse
			first.replica.Table.Sweep()
			second.replica.Table.Sweep()
		})

		It("do not warm a cold replica", func(ctx context.Context) {
			Expect(first.replica.Follow(ctx, second.name, whole, s.fetch)).To(BeFalse())
			Expect(first.replica.State()).To(Equal(Cold))
		})

		It("leave a starting replica cold", func(ctx context.Context) {
			joiner := s.newReplica()
			joiner.Join(ctx, map[string]*Bulletin{second.name: whole}, s.fetch)
			Expect(joiner.State()).To(Equal(Cold))
		})
	})
})
