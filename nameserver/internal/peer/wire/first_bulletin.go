package wire

import (
	"fmt"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

// firstBulletin has routed brokers and recent departures, and no stamps. Its readers refuse all of it
// for an empty group, a negative age or a reason that they do not know.
type firstBulletin struct {
	header
	firstFeed
}

type firstFeed struct {
	Groups     []firstGroup     `json:"groups"`
	Departures []firstDeparture `json:"departures"`
}

type firstGroup struct {
	Name         string        `json:"name"`
	Zone         string        `json:"zone,omitempty"`
	ActingMaster bool          `json:"actingMaster,omitempty"`
	Members      []firstMember `json:"members"` // by id
	Digest       uint64        `json:"digest"`
	TopicCount   int           `json:"topicCount"`
	TopicsAge    time.Duration `json:"topicsAge"`
}

type firstMember struct {
	broker
	FirstHand     bool          `json:"firstHand"`
	RegisteredAge time.Duration `json:"registeredAge"`
	// HeardHereAge counts only the sender's own contact, and HeardAge also what it has borrowed.
	HeardHereAge time.Duration `json:"heardHereAge"`
	HeardAge     time.Duration `json:"heardAge"`
	HeldAge      time.Duration `json:"vouchedAge,omitempty"`
}

type firstDeparture struct {
	Cluster string            `json:"cluster"`
	Addr    string            `json:"addr"`
	Reason  membership.Reason `json:"reason"`
	Age     time.Duration     `json:"age"`
}

var firstReasons = []membership.Reason{membership.Unregistered, membership.Disconnected, membership.Expired}

// firstRetention is how long the first format tells of a departure.
const firstRetention = 2 * time.Minute

func toFirstBulletin(b *membership.Bulletin) *firstBulletin {
	sent := &firstBulletin{header: header{b.Boot, b.State, b.HadBrokers, b.Revision}}
	if b.State == membership.Warm && b.HadBrokers && !b.Whole {
		sent.State = membership.Cold // or it would be copied as whole
	}
	ageOf := func(s stamp.Stamp) time.Duration { return max(time.Duration(b.Stamp-s), 0) }
	members := map[string][]firstMember{}
	for _, s := range b.Statements {
		m := firstMember{broker(s.Broker), s.Held, ageOf(s.Registered), age(s.HeardHere, b.Time), age(s.HeardAt, b.Time), age(s.HeldAt, b.Time)}
		if s.Held {
			m.RegisteredAge, m.HeardAge, m.HeldAge = age(s.RegisteredHere, b.Time), m.HeardHereAge, 0
		}
		switch reason := s.Lost.Reason.Shown(); {
		case s.Routed:
			members[s.Name] = append(members[s.Name], m)
		case slices.Contains(firstReasons, reason) && ageOf(s.Lost.At) < firstRetention:
			sent.Departures = append(sent.Departures, firstDeparture{s.Cluster, s.Addr, reason, ageOf(s.Lost.At)})
		}
	}
	for _, g := range b.Groups {
		sent.Groups = append(sent.Groups, firstGroup{g.Name, g.Zone, g.ActingMaster, members[g.Name], g.Digest, g.Topics, age(g.ChangedAt, b.Time)})
	}
	return sent
}

func (b firstBulletin) read(poll Poll) (*Bulletin, error) {
	now := poll.Received
	read := &Bulletin{Bulletin: membership.Bulletin{
		Boot: b.Boot, Revision: b.Revision, State: b.State, HadBrokers: b.HadBrokers, Time: now, Unstamped: true,
		Whole: b.State == membership.Warm && len(b.Groups) > 0, // its sender may be empty for having been cut off
	}}
	for _, g := range b.Groups {
		if len(g.Members) == 0 || g.TopicsAge < 0 {
			return nil, fmt.Errorf("group %.40q has no members, or a negative age", g.Name)
		}
		read.Groups = append(read.Groups, membership.Group{Name: g.Name, Digest: g.Digest, Generation: g.Digest})
		for _, m := range g.Members {
			if m.Name != g.Name || m.Addr == "" || min(m.RegisteredAge, m.HeardHereAge, m.HeardAge, m.HeldAge) < 0 {
				return nil, fmt.Errorf("group %.40q has an impossible member", g.Name)
			}
			read.Statements = append(read.Statements, m.read(poll, poll.CatchingUp && read.Whole))
		}
	}
	for _, d := range b.Departures {
		if d.Age >= 0 && slices.Contains(firstReasons, d.Reason) {
			lost := membership.Claim{Lost: membership.Loss{At: poll.Clock.At(now.Add(-d.Age)), Reason: d.Reason}}
			lost.Cluster, lost.Addr = d.Cluster, d.Addr
			read.Statements = append(read.Statements, membership.Statement{Claim: lost, Aside: true})
		}
	}
	return read, nil
}

// read takes a borrowed member only as part of a whole copy: its ages grow a little younger each time that they are passed on.
func (m *firstMember) read(poll Poll, copying bool) membership.Statement {
	now := poll.Received
	s := membership.Statement{Routed: true, Held: m.FirstHand, Aside: !m.FirstHand && !copying}
	s.Broker, s.HeardAt = membership.Broker(m.broker), now.Add(-m.HeardHereAge)
	if !s.Aside {
		s.Registered, s.HeardAt, s.HeldAt = poll.Clock.At(now.Add(-m.RegisteredAge)), now.Add(-m.HeardAge), now.Add(-m.HeldAge)
		s.Seen = max(s.Registered, poll.Clock.At(s.HeardAt), 1)
	}
	return s
}
