package peer

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/protocol"
)

// FuzzExchange checks that whatever a peer says, a replica goes on giving routes that clients can read.
func FuzzExchange(f *testing.F) {
	lender := newStory(0).nodes[0].replica
	topics, _ := lender.Table.LendTopics("paired")
	bulletinSeed, _ := json.Marshal(lender.Bulletin())
	topicsSeed, _ := json.Marshal(topics)
	f.Add(bulletinSeed, topicsSeed, true)
	f.Add(bulletinSeed, topicsSeed, false)

	f.Fuzz(func(t *testing.T, bulletinBody, topicsBody []byte, cold bool) {
		bulletin, err := decodeBulletin(bulletinBody)
		if err != nil {
			return
		}
		s := newStory(0)
		n := s.nodes[0]
		if cold {
			n.replica.Table.Chill()
		}
		for range 2 {
			_, _ = n.replica.Follow(context.Background(), "stranger", bulletin,
				func(context.Context, string, string) (*route.LentTopics, error) { return decodeTopics(topicsBody) })
			expectReadable(NewWithT(t), n)
			s.now = s.now.Add(time.Minute)
			n.replica.Table.Sweep()
		}
	})
}

func expectReadable(g Gomega, n *node) {
	g.Expect(protocol.DecodeClusterInfo(n.replica.Table.AppendClusterInfo(nil))).Error().NotTo(HaveOccurred())
	for _, topic := range n.replica.Table.Topics() {
		g.Expect(n.lookUp(topic).Brokers).To(HaveEach(HaveField("Addresses", Not(BeEmpty()))))
	}
	// What it passes on must not make the other replicas turn away from it.
	g.Expect(n.replica.Bulletin().Validate()).To(Succeed())
}
