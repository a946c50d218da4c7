package drain

import (
	"maps"
	"slices"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/internal/callers"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/times"
	"namesrv.dev/operator/nameserver/internal/topicname"
)

// Progress is how far a drain has come at one replica. Without a Drain, it is what one would do.
type Progress struct {
	Drain        *Drain `json:"drain,omitempty"`
	IsRegistered bool   `json:"registered,omitempty"`
	Moved        int    `json:"moved"`
	// Spared leaves out the topics that brokers make for themselves.
	Spared []Spared `json:"spared,omitempty"`
	// Holders may still go by a route that lets them write to the group. WasUsed is set if anyone did lately.
	Holders []callers.Identity `json:"holders,omitempty"`
	WasUsed bool               `json:"used,omitempty"`
	// Doubt says why there may be holders that the replica does not know of.
	Doubt string `json:"doubt,omitempty"`
	// IsSparedInUse is set if clients go by the route of a spared topic, other than a consumer group's own.
	IsSparedInUse bool `json:"sparedInUse,omitempty"`
	// Ahead names the groups whose restarts came first, if topics in use are spared until those are over.
	Ahead []string `json:"ahead,omitempty"`
}

// IsSafe reports whether no producer that this replica served would notice the group stop, but for spared topics.
func (p *Progress) IsSafe() bool { return p.Drain != nil && len(p.Holders) == 0 && p.Doubt == "" }

// Spared is a topic that stays writable on a drained group.
type Spared struct {
	Topic string     `json:"topic"`
	Why   route.Fate `json:"why"`
}

// Explain says why a topic is spared.
func Explain(fate route.Fate) string {
	return map[route.Fate]string{
		route.OnlyHere:      "no other group takes writes for it",
		route.OthersDrained: "its other groups were drained first",
		route.StaticTopic:   "it is static, and producers ignore its permissions",
		route.OrderedTopic:  "it is ordered, and producers ignore its permissions",
	}[fate]
}

// Witness is what a replica knows of the routes that clients hold.
type Witness struct {
	// Callers is nil if they are not recorded.
	Callers *callers.Book
	// PeerLeft is when a replica last left the set, with what it knew.
	PeerLeft  time.Time
	IsOrdered func(topic string) bool
	// RouteLife is how long a client may go by a route.
	RouteLife time.Duration
}

// Progress returns that of a group's drain.
func (b *Board) Progress(broker string, w Witness) *Progress {
	now, members, fates := b.Now(), b.Replica.Members(broker), b.Routes.Fates(broker, w.IsOrdered)
	p := &Progress{IsRegistered: len(members) > 0}
	since, sparedAt := now, map[string]time.Time{}
	b.mu.Lock()
	if e := b.inForce[broker]; e != nil {
		p.Drain, since, sparedAt = new(e.Drain), e.since, maps.Clone(e.sparedAt)
	}
	b.mu.Unlock()

	// The last moment at which each topic was offered on the group.
	moved, lastOffer := map[string]time.Time{}, since
	for topic, fate := range fates {
		isBrokersOwn := topicname.IsBuiltIn(topic) || topic == broker || p.IsRegistered && topic == members[0].Cluster
		switch {
		case fate == route.Moved:
			moved[topic] = times.Later(since, sparedAt[topic])
			lastOffer = times.Later(lastOffer, moved[topic])
		case fate.IsSpared() && !isBrokersOwn:
			p.Spared = append(p.Spared, Spared{topic, fate})
		}
	}
	slices.SortFunc(p.Spared, func(a, b Spared) int { return strings.Compare(a.Topic, b.Topic) })
	if p.Moved = len(moved); p.Moved > 0 {
		p.Doubt = w.doubt(lastOffer, now)
	}
	if w.Callers != nil {
		p.Holders, p.WasUsed = w.Callers.Stale(moved, w.RouteLife, now)
	}
	p.IsSparedInUse = w.isAnyInUse(p.sparedWhere(func(s Spared) bool { return !topicname.IsAutomatic(s.Topic) }), now)

	blocked := p.sparedWhere(func(s Spared) bool { return s.Why == route.OnlyHere || s.Why == route.OthersDrained })
	if p.Drain != nil && len(blocked) > 0 && (w.isAnyInUse(blocked, now) || w.doubt(now, now) != "") {
		p.Ahead = b.ahead(*p.Drain, slices.ContainsFunc(p.Spared, func(s Spared) bool { return s.Why == route.OthersDrained }))
	}
	return p
}

func (p *Progress) sparedWhere(matches func(Spared) bool) (topics []string) {
	for _, spared := range p.Spared {
		if matches(spared) {
			topics = append(topics, spared.Topic)
		}
	}
	return topics
}

// isAnyInUse takes the worst for granted if callers are not recorded.
func (w Witness) isAnyInUse(topics []string, now time.Time) bool {
	if w.Callers == nil {
		return len(topics) > 0
	}
	asOfNow := map[string]time.Time{}
	for _, topic := range topics {
		asOfNow[topic] = now
	}
	_, isUsed := w.Callers.Stale(asOfNow, w.RouteLife, now)
	return isUsed
}

// doubt says why routes may be in use, from up to lastOffer, that the replica has no record of.
func (w Witness) doubt(lastOffer, now time.Time) string {
	oldestInUse := now.Add(-w.RouteLife)
	switch {
	case !lastOffer.After(oldestInUse):
		return ""
	case w.Callers == nil:
		return "it does not record callers"
	case w.Callers.Coverage().Since.After(oldestInUse):
		return "it has just started, and does not know which routes were given out before"
	case w.Callers.Coverage().LostBefore.After(oldestInUse):
		return "it has had no room for some callers"
	case w.PeerLeft.After(oldestInUse):
		return "another replica has just left, and with it the record of its callers"
	}
	return ""
}

// ahead cannot tell which topics a group had that is away, so it waits for any such.
func (b *Board) ahead(of Drain, sharesTopics bool) (brokers []string) {
	for _, d := range b.InForce() {
		if d.Kind() == Temporary && d.compareTurn(of) < 0 && (sharesTopics || len(b.Replica.Members(d.Broker)) == 0) {
			brokers = append(brokers, d.Broker)
		}
	}
	return brokers
}
