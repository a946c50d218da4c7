package gateway

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/protocol"
)

// answerLife is how long a silent name server's last answer counts beside those of the others.
const answerLife = 3 * time.Second

// listing is a name server's word that a broker has a seat.
type listing struct {
	ports.Seat
	address string
}

type answer struct {
	body     []byte
	listings []listing
	at       time.Time
}

// census joins what all the name servers list, since one of Java's that has just restarted lists nobody.
type census struct {
	mu        sync.Mutex
	answers   map[string]answer
	latest    time.Time
	firstSeen map[listing]time.Time
}

// take records a name server's reply to GetClusterInfo.
func (c *census) take(server string, body []byte, now time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	a, isKnown := c.answers[server]
	if !isKnown || !bytes.Equal(body, a.body) {
		info, err := protocol.DecodeClusterInfo(body)
		if err != nil {
			return err
		}
		a = answer{body: body}
		for name, group := range info.Brokers {
			for id, address := range group.Addresses {
				a.listings = append(a.listings, listing{ports.Seat{Name: name, ID: id}, address})
			}
		}
	}
	if c.answers == nil {
		c.answers = map[string]answer{}
	}
	a.at, c.latest = now, now
	c.answers[server] = a
	return nil
}

// brokers returns the address of each seat. Where name servers differ over a seat or an address, the latest news wins.
func (c *census) brokers() map[ports.Seat]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.answers, func(_ string, a answer) bool { return c.latest.Sub(a.at) > answerLife })
	firstSeen := map[listing]time.Time{}
	for _, a := range c.answers {
		for _, l := range a.listings {
			firstSeen[l] = cmp.Or(c.firstSeen[l], c.latest)
		}
	}
	c.firstSeen = firstSeen

	brokers, seated := map[ports.Seat]string{}, map[string]bool{}
	for _, l := range slices.SortedFunc(maps.Keys(firstSeen), func(a, b listing) int {
		return cmp.Or(firstSeen[b].Compare(firstSeen[a]), a.Compare(b.Seat), strings.Compare(a.address, b.address))
	}) {
		if brokers[l.Seat] == "" && !seated[l.address] {
			brokers[l.Seat], seated[l.address] = l.address, true
		}
	}
	return brokers
}
