package membership

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// dice make up facts from so few stamps and values that ties are common.
type dice struct{ *rand.Rand }

func (d dice) stamp() stamp.Stamp { return stamp.Stamp(d.IntN(6)) }

func (d dice) queues() route.Queues {
	return route.Queues{Read: d.Int32N(2), Perm: protocol.Perm(2 + 2*d.IntN(3))}
}

func (d dice) claim() Claim {
	return Claim{
		Broker:     Broker{Name: fmt.Sprint(d.IntN(2)), ID: d.Int64N(2), ActingMaster: d.IntN(2) == 0, Version: protocol.DataVersion{Counter: d.Int64N(2)}},
		Registered: d.stamp(), Seen: d.stamp(), Refuted: d.stamp(), Revoked: d.stamp(), Lost: Loss{d.stamp(), Reasons[d.IntN(3)]},
		Deposed: Deposal{d.Int64N(3), d.stamp()}, HeardAt: time.Unix(d.Int64N(4), 0), HeldAt: time.Unix(d.Int64N(4), 0),
	}
}

// topics are as a replica would have them: nothing ends an edit that is later than itself.
func (d dice) topics() *Topics {
	t := &Topics{Mappings: map[string]Mapping{}, Edits: Edits{Wiped: d.stamp(), Restored: d.stamp(), Cleared: d.stamp() / 3, Last: d.stamp()}}
	for _, topic := range []string{"T", "U", "V"} {
		b := route.Basis{Reported: d.queues(), NamedAt: d.stamp()}
		b.EditsEnded = min(b.NamedAt, d.stamp())
		if d.IntN(3) == 0 {
			b.Put, b.PutAt = d.queues(), d.stamp()
		}
		t.Batches = append(t.Batches, Batch{Setting: route.Setting{Basis: b}, Names: []string{topic}})
		if d.IntN(3) == 0 {
			t.Edits.delete(topic, d.stamp())
		}
		if d.IntN(3) == 0 {
			t.Mappings[topic] = Mapping{protocol.Mapping{Topic: topic, Epoch: d.Int64N(2)}, d.stamp()}
		}
	}
	return t
}

// order has each of four parts at least once, and some again.
func (d dice) order() []int {
	order := append(d.Perm(4), d.Perm(4)[:d.IntN(5)]...)
	d.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

var _ = Describe("Merging in any order, and any number of times, gives the same", func() {
	It("claim", func() {
		for seed := range uint64(2000) {
			d := dice{rand.New(rand.NewPCG(seed, 0))}
			parts := []Claim{d.claim(), d.claim(), d.claim(), d.claim()}
			merged := func() Claim {
				order := d.order()
				c := parts[order[0]]
				for _, i := range order[1:] {
					c.merge(&parts[i])
				}
				return c
			}
			Expect(merged()).To(Equal(merged()), "seed %d", seed)
		}
	})

	It("topics, edits and routes", func() {
		type result struct {
			Settings map[string]route.Setting
			Edits    Edits
			Mappings map[string]Mapping
			Summary  route.Summary
		}
		for seed := range uint64(1000) {
			d := dice{rand.New(rand.NewPCG(seed, 0))}
			parts := []*Topics{d.topics(), d.topics(), d.topics(), d.topics()}
			merged := func() result {
				f := newFixture(new(time.Unix(1e9, 0)), true)
				member := Claim{Broker: Broker{Name: "a", Addr: "m:1", Lease: lease}, Seen: 1, HeardAt: *f.now}
				f.Hear("peer", &Bulletin{State: Warm, Statements: []Statement{{Claim: member}}}, *f.now)
				for _, i := range d.order() {
					Expect(f.MergeTopics("peer", "a", parts[i])).To(Succeed())
				}
				t := f.groups["a"].topics
				got := result{maps.Collect(f.Settings("a")), t.edits, map[string]Mapping{}, f.Summary("a")}
				maps.Copy(got.Mappings, t.mappings)
				return got
			}
			Expect(merged()).To(Equal(merged()), "seed %d", seed)
		}
	})
})
