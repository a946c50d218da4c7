package route

import (
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// Feed is what one replica tells another: everything but the topics. Times are ages,
// so that no two clocks are ever compared.
type Feed struct {
	Revision   uint64          `json:"revision"`
	Groups     []LentGroup     `json:"groups"`
	Departures []LentDeparture `json:"departures"`
	// Cold is set a little early: by the time that the next sweep would strand the table.
	// A cold peer would otherwise copy the lapsed routes, and later hand them back.
	Cold bool `json:"-"`
}

// LentGroup describes a group, and says enough of its topics to tell whether to fetch them.
type LentGroup struct {
	Name         string        `json:"name"`
	Zone         string        `json:"zone,omitempty"`
	ActingMaster bool          `json:"actingMaster,omitempty"`
	Members      []LentMember  `json:"members"` // by id
	Digest       uint64        `json:"digest"`
	TopicCount   int           `json:"topicCount"`
	TopicsAge    time.Duration `json:"topicsAge"`
}

// LentMember describes a broker, and how long ago it was last heard of.
type LentMember struct {
	Broker
	FirstHand     bool          `json:"firstHand"`
	RegisteredAge time.Duration `json:"registeredAge"`
	// HeardHereAge counts only the lender's own contact, and HeardAge also what it has borrowed.
	HeardHereAge time.Duration `json:"heardHereAge"`
	HeardAge     time.Duration `json:"heardAge"`
	VouchedAge   time.Duration `json:"vouchedAge,omitempty"`
}

// LentDeparture says that the lender lost a broker.
type LentDeparture struct {
	Cluster string        `json:"cluster"`
	Addr    string        `json:"addr"`
	Reason  Reason        `json:"reason"`
	Age     time.Duration `json:"age"`
}

// LentTopics is a group's topics, with their edits.
type LentTopics struct {
	Version  protocol.DataVersion        `json:"version"`
	Age      time.Duration               `json:"age"`
	Batches  []TopicBatch                `json:"batches"`
	Mappings map[string]protocol.Mapping `json:"mappings"`
}

// TopicBatch names the topics that share a setting.
type TopicBatch struct {
	Setting Setting  `json:"setting"`
	Names   []string `json:"names"`
}

// Feed describes the table to a peer.
func (t *Table) Feed() Feed {
	t.changing.Lock() // a peer must not take half a change for a whole one
	defer t.changing.Unlock()
	now := t.options.Now()
	feed := Feed{Revision: t.revision, Cold: t.IsCold() || t.isStranded(now)}
	for _, g := range t.sortedGroups() {
		lent := LentGroup{
			Name: g.name, Zone: g.zone, ActingMaster: g.actingMaster,
			Digest: g.digest, TopicCount: len(g.topics), TopicsAge: now.Sub(g.asOf),
		}
		for _, m := range g.members {
			lent.Members = append(lent.Members, m.lend(now))
		}
		feed.Groups = append(feed.Groups, lent)
	}
	for key, d := range t.departures {
		feed.Departures = append(feed.Departures, LentDeparture{key.cluster, key.addr, d.reason, now.Sub(d.at)})
	}
	return feed
}

func (m *member) lend(now time.Time) LentMember {
	lent := LentMember{Broker: m.Broker, FirstHand: m.firstHand(), RegisteredAge: now.Sub(m.registeredAt)}
	lent.HeardHereAge = now.Sub(m.heardHereAt)
	if m.firstHand() {
		// Contact that was itself borrowed is not passed on, or two replicas would keep a dead broker alive.
		lent.HeardAge = lent.HeardHereAge
	} else {
		lent.HeardAge, lent.VouchedAge = now.Sub(m.heardAt), now.Sub(m.vouchedAt)
	}
	return lent
}

// LendTopics returns a group's topics for a peer.
func (t *Table) LendTopics(name string) (LentTopics, bool) {
	t.changing.Lock()
	defer t.changing.Unlock()
	g := t.groups[name]
	if g == nil {
		return LentTopics{}, false
	}
	lent := LentTopics{Version: g.version, Age: t.options.Now().Sub(g.asOf), Mappings: map[string]protocol.Mapping{}}
	batchOf := map[Setting]int{}
	for _, topic := range g.topics {
		setting, _ := topic.settingOn(g)
		i, seen := batchOf[setting]
		if !seen {
			i, batchOf[setting] = len(lent.Batches), len(lent.Batches)
			lent.Batches = append(lent.Batches, TopicBatch{Setting: setting})
		}
		lent.Batches[i].Names = append(lent.Batches[i].Names, topic.name)
	}
	for topic, m := range g.mappings {
		lent.Mappings[topic] = m.Mapping
	}
	return lent, true
}
