package registration

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// expectStencilsToAgree reads a table with stencils, and again by parsing every topic.
func expectStencilsToAgree(g Gomega, table []byte) {
	readAll := func(read func(*laxjson.Reader) route.Topic) string {
		r := laxjson.NewReader(table, laxjson.DefaultDepth)
		var topics []route.Topic
		for range r.Object() {
			topics = append(topics, read(r))
		}
		if r.End() != nil {
			return "refused"
		}
		return fmt.Sprint(topics)
	}
	g.Expect(readAll(new(stencils).readTopic)).To(Equal(readAll(func(r *laxjson.Reader) route.Topic {
		topic, _ := parseTopic(r)
		return topic
	})), "%s", table)
}

// randomTable has few enough parts for its topics to resemble each other in every way.
func randomTable(random *rand.Rand) []byte {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var table strings.Builder
	for range random.IntN(40) {
		fmt.Fprintf(&table, `k:{%s%s"topicName":%s%s%s`,
			pick(`"perm":6,`, `"perm":6,`, `"perm":7,`, ""), pick("", "", `topicName:"first",`),
			pick(`"a"`, `"b"`, `'c'`, `"\u8ba2\""`, "bare", "null", ` "d" `, `""`),
			pick(`,"writeQueueNums":1`, `,"writeQueueNums":16`, ` x:{"topicName":"inner"}`, ""), pick("},", "} ,", "}"))
	}
	return []byte("{" + table.String() + "}")
}

var _ = It("Stencils read what parsing each topic would", func() {
	for seed := range uint64(2000) {
		expectStencilsToAgree(Default, randomTable(rand.New(rand.NewPCG(seed, 0))))
	}
})

func FuzzStencils(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(randomTable(rand.New(rand.NewPCG(seed, 0))))
	}
	f.Fuzz(func(t *testing.T, table []byte) { expectStencilsToAgree(NewWithT(t), table) })
}

func BenchmarkDecode(b *testing.B) {
	for _, kinds := range []int32{1, 4, 100} {
		b.Run(fmt.Sprint(kinds, "-kinds-of-topic"), func(b *testing.B) {
			var r protocol.Registration
			random := rand.New(rand.NewPCG(0, 0))
			for i := range 10_000 {
				queues := 1 + random.Int32N(kinds)
				r.Topics = append(r.Topics, protocol.TopicConfig{Name: fmt.Sprintf("orders-region-01-topic-%06d", i), ReadQueues: queues, WriteQueues: queues})
			}
			source, err := open(r.Encode(), protocol.CurrentVersion)
			var body Body
			for err == nil && b.Loop() {
				body, err = source.Decode(body.Topics, func() {})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
