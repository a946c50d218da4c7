package wire

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// FuzzExchange checks that whatever a peer says, a replica goes on giving routes that clients can read.
func FuzzExchange(f *testing.F) {
	for _, format := range []string{"1", "2"} {
		f.Add(golden("bulletin-"+format), golden("topics-"+format), true)
		f.Add(golden("bulletin-"+format), golden("topics-"+format), false)
	}
	f.Fuzz(func(t *testing.T, bulletinBody, topicsBody []byte, cold bool) {
		g, now, routes := NewWithT(t), now, route.New()
		tell := func() time.Time { return now }
		replica := membership.New(membership.Options{
			Routes: routes, Now: tell, Clock: stamp.NewClock(tell), Grace: time.Minute, MaxBrokers: 10, MaxTopics: 100,
			HasPeers: true, HadBrokers: func() bool { return cold },
		})
		replica.Join()
		for range 2 {
			poll := Poll{Asked: now, Received: now, Clock: replica.Clock(), CatchingUp: cold}
			b, err := DecodeBulletin(bulletinBody, poll)
			if err != nil {
				return
			}
			replica.Hear("stranger", &b.Bulletin, now)
			wanted, _ := replica.Wanted("stranger")
			for _, group := range wanted {
				if topics, err := DecodeTopics(topicsBody, b, group, replica.Clock(), now); err == nil {
					_ = replica.MergeTopics("stranger", group, topics)
				}
			}
			expectReadable(g, routes)
			// What it passes on must not make the other replicas turn away from it.
			for _, format := range []Format{First, Latest} {
				passedOn, err := EncodeBulletin(&Bulletin{Bulletin: *replica.Bulletin(0)}, format)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(DecodeBulletin(passedOn, poll)).Error().NotTo(HaveOccurred())
			}
			now = now.Add(2 * time.Second)
			replica.Pulse()
			replica.Tick()
			replica.Sweep()
		}
	})
}

func expectReadable(g Gomega, routes *route.Table) {
	g.Expect(protocol.DecodeClusterInfo(routes.AppendClusterInfo(nil))).Error().NotTo(HaveOccurred())
	for _, topic := range routes.Topics() {
		body, _ := routes.AppendRoute(nil, &route.Query{Topic: []byte(topic)})
		g.Expect(protocol.DecodeRoute(body)).To(HaveField("Brokers", HaveEach(HaveField("Addresses", Not(BeEmpty())))))
	}
}
