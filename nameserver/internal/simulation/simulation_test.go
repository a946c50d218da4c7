package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

func TestSimulation(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The simulation")
}

// mustReach are the states without which the stories would prove little.
var mustReach = []string{
	"answer while isolated", "cold replica", "lease ended", "late message", "late bulletin", "broker gives up on a connection",
	"pause", "kill", "reset", "roles swap", string(killed), string(stopped), string(hung),
	"blackout", "broker answers", "refusal", "question unanswered", "answer soon after a blackout",
	"delete", "edit spreads", "answer that bears out a wipe or restore",
}

var _ = DescribeTable("In seeded stories of kills, pauses, cuts, moves and edits, no answer is wrong and all replicas converge",
	func(firstSeed, stories int) {
		var (
			tellers  errgroup.Group
			mu       sync.Mutex
			counts   = map[string]int{}
			seeds    = map[string][]int{}
			examples = map[string]string{}
		)
		tellers.SetLimit(2)
		for seed := firstSeed; seed < firstSeed+stories; seed++ {
			tellers.Go(func() error {
				s := newStory(uint64(seed), []int{3, 3, 3, 2, 4}[seed%5], seed%2 == 1)
				s.tell()
				mu.Lock()
				defer mu.Unlock()
				for state, count := range s.counts {
					counts[state] += count
				}
				for kind, wrong := range s.judge.wrongs {
					if seeds[kind] = append(seeds[kind], seed); examples[kind] == "" {
						examples[kind] = fmt.Sprintf("seed %d: %s, in:\n%s", seed, wrong, strings.Join(s.diary, "\n"))
					}
				}
				return nil
			})
		}
		Expect(tellers.Wait()).To(Succeed())
		for _, state := range slices.Sorted(maps.Keys(counts)) {
			GinkgoWriter.Printf("%9d %s\n", counts[state], state)
		}
		for kind, example := range examples {
			GinkgoWriter.Printf("\n%d stories: %s\n%s\n", len(seeds[kind]), kind, example)
		}
		Expect(seeds).To(BeEmpty())
		for _, state := range mustReach {
			Expect(counts[state]).To(BeNumerically(">=", stories/10), state)
		}
	},
	Entry("sixty", 0, 60),
	Entry("many more", Label("slow"), 60, 1140),
)
