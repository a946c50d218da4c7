package chaos_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Random faults", func() {
	story("draw no wrong answer, from a fixed seed", randomStory(1, 45*time.Second))

	It("draw no wrong answer, round after round", Label("soak"), func(ctx SpecContext) {
		length, err := time.ParseDuration(cmp.Or(os.Getenv("CHAOS_TIME"), "1h"))
		Expect(err).NotTo(HaveOccurred())
		next := func() uint64 { return uint64(rand.Uint32()) }
		if text := os.Getenv("CHAOS_SEED"); text != "" {
			seed, err := strconv.ParseUint(text, 10, 64)
			Expect(err).NotTo(HaveOccurred())
			next = func() uint64 { return seed }
			if os.Getenv("CHAOS_TIME") == "" {
				length = 0
			}
		}

		var failed []uint64
		counts := tally{}
		for began := time.Now(); ctx.Err() == nil && (counts["rounds"] == 0 || time.Since(began) < length); counts["rounds"]++ {
			seed := next()
			fmt.Printf("Round %d, at %s: CHAOS_SEED=%d\n", counts["rounds"]+1, time.Since(began).Round(time.Second), seed)
			if failure := run(randomStory(seed, 80*time.Second), counts); failure != "" {
				failed = append(failed, seed)
				fmt.Printf("CHAOS_SEED=%d failed.\n%s\n\n", seed, failure)
			}
		}
		fmt.Printf("Reached:%s\n", counts)
		Expect(failed).To(BeEmpty(), "these seeds failed")
	})
})

// randomStory plays faults for a time, ends them, and waits for all replicas to agree with the truth.
func randomStory(seed uint64, length time.Duration) func(*world) {
	return func(w *world) {
		d := &dice{world: w, Rand: rand.New(rand.NewPCG(seed, 0))}
		d.all = []*group{w.addGroup(group{name: "a"}, 2), w.addGroup(group{name: "b", acting: true}, 2), w.addGroup(group{name: "c"}, 1)}
		d.play(length)

		for _, g := range d.all {
			if g.members[0] == nil {
				w.startBroker(g, 0, g.newAddress())
			}
		}
		w.awaitDelivery()
		w.everywhere(lease+returnTime, members, Equal(w.liveMembers()))
		w.everywhere(2*longestPeriod+returnTime, topics, Equal(w.liveTopics()))
		w.everywhere(returnTime, readiness, Equal(ready))
		w.within(returnTime, w.differences(route), BeEmpty())
		w.within(returnTime, w.differences(values), BeEmpty())
	}
}

// differences returns a function that lists the replicas' answers, unless they are the same.
func (w *world) differences(q question) func() (string, error) {
	return func() (_ string, err error) {
		var texts [3]string
		for _, r := range replicas {
			if texts[r], err = w.asking(r, q)(); err != nil {
				return "", err
			}
		}
		if texts[r0] == texts[r1] && texts[r1] == texts[r2] {
			return "", nil
		}
		return fmt.Sprintf("r0: %s\nr1: %s\nr2: %s", texts[r0], texts[r1], texts[r2]), nil
	}
}
