package membership

import (
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

var storyTopics = []string{"T", `a "quoted" 名`, membershipPrefix + "g"}

// twins are a table and its plain implementation, which are told the same story.
type twins struct {
	*rand.Rand
	table  *fixture
	plain  plainTable
	groups int
	sent   map[string]*Registration
}

var _ = DescribeTable("A lone replica answers as a plain implementation does, in seeded stories", func(stories, groups, steps int) {
	for seed := range uint64(stories) {
		t := twins{rand.New(rand.NewPCG(seed, 0)), newLone(), plainTable{}, groups, map[string]*Registration{}}
		t.table.options.MaxBrokers = 1000
		for step := range steps {
			t.act()
			if step%4 == 0 {
				t.table.Sweep()
			}
			for _, topic := range storyTopics {
				query := route.Query{Topic: []byte(topic), Dialect: route.Dialect(t.IntN(2)), ActingMaster: t.oneIn(2), Zone: t.either("", "Z"), OrderConf: t.either("", "a:1")}
				Expect(t.table.ask(query)).To(Equal(t.plain.route(query)), "seed %d, step %d", seed, step)
			}
		}
	}
},
	Entry("of two groups", 100, 2, 100),
	Entry("of more groups than a topic searches one by one", 3, 30, 300),
)

func (t *twins) oneIn(n int) bool { return t.IntN(n) == 0 }

func (t *twins) either(texts ...string) string { return texts[t.IntN(len(texts))] }

func (t *twins) act() {
	name, topic := fmt.Sprint("g", t.IntN(t.groups)), t.either(storyTopics...)
	addr, g := fmt.Sprint(name, ":", t.IntN(3)), t.plain[name]
	switch action := t.IntN(12); {
	case action == 0:
		t.table.Disconnect(registration(name, 0, addr).Conn.ID)
		t.plain.leave(name, addr)
	case action == 1 && t.oneIn(t.groups/2):
		t.table.DeleteTopic(topic, t.either("", "c"))
		for _, g := range t.plain {
			g.deleteTopic(topic)
		}
	case action == 2 && g != nil:
		Expect(t.table.WipeWritePerm(name)).To(Equal(len(g.topics)))
		g.editPerms(withoutWrite)
	case action == 3 && g != nil:
		Expect(t.table.AddWritePerm(name)).To(Equal(len(g.topics)))
		g.editPerms(func(protocol.Perm) protocol.Perm { return 6 })
	case action == 4 && g != nil:
		Expect(t.table.PutTopic(topic, []protocol.Queues{{BrokerName: name, Perm: 6, Read: 9}})).To(Succeed())
		g.topics[topic] = plainSetting{Queues: route.Queues{Read: 9, Perm: 6}, Reported: g.topics[topic].Reported, WasReported: g.topics[topic].WasReported, Edited: true}
	default:
		r := t.nextRegistration(name, addr)
		_, err := t.table.try(r)
		Expect(fmt.Sprint(err)).To(Equal(fmt.Sprint(t.plain.register(*r))))
	}
}

// nextRegistration mostly repeats the broker's last, since that is what the fast paths are for.
func (t *twins) nextRegistration(name, addr string) *Registration {
	r := t.sent[addr]
	isNew := r == nil
	if isNew {
		r = registration(name, 0, addr)
		t.sent[addr] = r
	}
	if isNew || t.oneIn(10) {
		r.ID, r.Version.StateVersion, r.Zone = t.Int64N(3), t.Int64N(2), t.either("", "z", "y")
		r.MayLead, r.Prune, r.FilterServers = !t.oneIn(4), t.oneIn(4), []string{"filter:1"}[:t.IntN(2)]
		r.ActingMaster = r.MayLead && t.oneIn(2)
	}
	if t.oneIn(4) {
		r.Version.Counter++
	}
	if isNew || t.oneIn(4) {
		t.changeTopics(r)
	}
	return r
}

func (t *twins) changeTopics(r *Registration) {
	r.Topics, r.Mappings = nil, map[string]protocol.Mapping{}
	for _, topic := range storyTopics {
		if t.oneIn(4) {
			continue
		}
		r.Topics = append(r.Topics, route.Topic{Name: []byte(topic), Queues: route.Queues{Read: t.Int32N(2), Write: 4, Perm: protocol.Perm(4 + 2*t.IntN(2))}})
		if t.oneIn(6) {
			r.Mappings[topic] = protocol.Mapping{BrokerName: r.Name, QueueIDs: map[int32]int32{0: t.Int32N(2), 1: 1}, Topic: topic}
		}
	}
	r.Fingerprint = fingerprintOf(r.Topics)
}
