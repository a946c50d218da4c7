package route

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// BrokerStatus is a broker as people and monitors see it.
type BrokerStatus struct {
	Broker
	FirstHand   bool
	LastContact time.Time
	// Topics and Digest are its group's. Replicas that agree on the group's routes have one digest.
	Topics int
	Digest uint64
}

// Departed is a broker that has left.
type Departed struct {
	Broker
	Reason Reason
	At     time.Time
}

// Brokers returns every broker, by name and id.
func (t *Table) Brokers() (brokers []BrokerStatus) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, g := range t.sortedGroups() {
		digest := g.digest + xxhash.Sum64(g.encoded.brokerData[Legacy]) + xxhash.Sum64(g.encoded.filterServers)
		for _, m := range g.members {
			brokers = append(brokers, BrokerStatus{m.Broker, m.firstHand(), m.heardAt, len(g.topics), digest})
		}
	}
	return brokers
}

// TopicCount returns how many topics have a route.
func (t *Table) TopicCount() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.topics.byName)
}

// RecentDepartures returns the last few brokers to leave, the latest first.
func (t *Table) RecentDepartures() []Departed {
	t.mu.RLock()
	defer t.mu.RUnlock()
	recent := slices.Clone(t.recent)
	slices.Reverse(recent)
	return recent
}

// Disagreements names the groups whose members or topics are not the same in a peer's feed.
func (t *Table) Disagreements(feed *Feed) (names []string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	listed := map[string]bool{}
	for _, lent := range feed.Groups {
		listed[lent.Name] = true
		g := t.groups[lent.Name]
		if g == nil || g.digest != lent.Digest || !slices.EqualFunc(g.members, lent.Members, isSameSeat) {
			names = append(names, lent.Name)
		}
	}
	for name := range t.groups {
		if !listed[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isSameSeat(m *member, lent LentMember) bool { return m.ID == lent.ID && m.Addr == lent.Addr }
