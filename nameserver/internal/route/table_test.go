package route

import (
	"fmt"
	"runtime"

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
				Eventually(goroutines).Should(ContainSubstring("[sync.RWMutex.RLock"))
			}
			return asReported(old, queues)
		})
		Expect(<-seen).To(BeNumerically("<", total))
	})
})
