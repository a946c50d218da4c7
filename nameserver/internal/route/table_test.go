package route

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func asReported(_ Setting, queues Queues) Setting { return Setting{Queues: queues} }

func named(names ...string) (topics []Topic) {
	for _, name := range names {
		topics = append(topics, Topic{[]byte(name), Queues{Read: 4, Write: 4, Perm: 6}})
	}
	return topics
}

func goroutines() string {
	stacks := make([]byte, 1<<20)
	return string(stacks[:runtime.Stack(stacks, true)])
}

// changeBoth makes one random change to a table, and to a model that has each topic's setting on each group.
func changeBoth(table *Table, model map[string]map[string]Setting, dice *rand.Rand) (kind string) {
	group, pick := fmt.Sprint("g", dice.IntN(3)), func() string { return fmt.Sprint("t", dice.IntN(8)) }
	table.SetGroup(Group{Name: group, Members: []Member{{Cluster: group}}})
	switch dice.IntN(8) {
	case 0:
		table.RemoveGroup(group)
		for _, settings := range model {
			delete(settings, group)
		}
		return "group"
	case 1:
		name := pick()
		table.Remove(name, group)
		delete(model[name], group)
		return "remove"
	case 2:
		gone := pick()
		table.Rewrite(group, func(name string, old Setting) Setting {
			if old.Queues.Read, model[name][group] = 1, (Setting{Queues: Queues{Read: 1}}); name == gone {
				delete(model[name], group)
				return Setting{}
			}
			return old
		})
		return "rewrite"
	}
	var topics []Topic
	for range dice.IntN(12) { // some twice
		name, queues := pick(), Queues{Read: 1 + dice.Int32N(2)}
		if topics = append(topics, Topic{[]byte(name), queues}); model[name] == nil {
			model[name] = map[string]Setting{}
		}
		model[name][group] = Setting{Queues: queues}
	}
	table.Put(group, topics, asReported)
	return "put"
}

var _ = Describe("The table", func() {
	var table *Table
	add := func(name string, topics ...string) {
		table.SetGroup(Group{Name: name, Members: []Member{{Cluster: "c", Addr: name + ":1"}}})
		table.Put(name, named(topics...), asReported)
	}
	BeforeEach(func() {
		table = New()
		add("a", "T", "U")
	})

	It("rebuilds its index once many topics have gone, with all that remain", func() {
		index := func() string { return fmt.Sprintf("%p", table.topics.byName) }
		first := index()
		add("b", "T", "V")
		table.Compact()
		Expect(index()).To(Equal(first))

		table.RemoveGroup("b")
		table.Compact()
		rebuilt := index()
		Expect(rebuilt).NotTo(Equal(first))
		Expect(table.Topics()).To(ConsistOf("T", "U"))
		table.Compact()
		Expect(index()).To(Equal(rebuilt))
	})

	It("has one digest for the same routes, however they came about", func() {
		add("b", "V", "U", "T")
		Expect(table.Summary("b").TopicsDigest).NotTo(Equal(table.Summary("a").TopicsDigest))
		Expect(table.Remove("V", "c")).To(ConsistOf("b"))
		table.Rewrite("b", func(_ string, old Setting) Setting { return Setting{Queues: old.Queues, Basis: Basis{NamedAt: 1}} })
		Expect(table.Summary("b").TopicsDigest).To(Equal(table.Summary("a").TopicsDigest))
	})

	It("answers a lookup in the middle of a long registration", func() {
		const total = 8 * topicsBetweenLookups
		topics := make([]Topic, total)
		for i := range topics {
			topics[i] = Topic{fmt.Append(nil, "topic-", i), Queues{Read: int32(i), Perm: 6}} // no two alike, so each is settled
		}
		seen := make(chan int, 1)
		table.Put("a", topics, func(old Setting, queues Queues) Setting {
			if queues.Read == 0 {
				go func() { seen <- table.TopicCount() }()
				Eventually(goroutines, time.Minute).Should(ContainSubstring("[sync.RWMutex.RLock"))
			}
			return asReported(old, queues)
		})
		Expect(<-seen).To(BeNumerically("<", total))
	})

	It("shares placements, and gives the routes that a plain map would, through any changes", func() {
		reached := map[string]int{}
		for seed := range uint64(50) {
			table = New()
			dice, model := rand.New(rand.NewPCG(seed, 0)), map[string]map[string]Setting{}
			for range 60 {
				reached[changeBoth(table, model, dice)]++
				users, distinct := map[*placement]int{}, map[string]bool{}
				for name, settings := range model {
					Expect(table.SettingsOf(name)).To(Equal(settings), "seed %d", seed)
					if len(settings) > 0 {
						users[table.topics.byName[name].placement]++
						distinct[fmt.Sprint(settings)] = true
					}
				}
				Expect(table.placements).To(HaveLen(len(distinct)), "seed %d", seed)
				for p, count := range users {
					Expect(p.users).To(Equal(count), "seed %d", seed)
					reached[fmt.Sprint("shared: ", count > 1)]++
				}
			}
		}
		Expect(reached).To(And(HaveLen(6), HaveEach(BeNumerically(">", 100))))
	})
})
