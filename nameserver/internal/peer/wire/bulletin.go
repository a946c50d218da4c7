package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/stamp"
)

type bulletin struct {
	Format Format `json:"format"`
	header
	Introduction
	Whole        bool          `json:"whole"`
	Stamp        stamp.Stamp   `json:"stamp"`
	Waited       time.Duration `json:"waited"`
	KVDigest     uint64        `json:"kvDigest,omitempty"`
	DrainsDigest uint64        `json:"drainsDigest,omitempty"`
	GroupsDigest uint64        `json:"groupsDigest,omitempty"`
	Partial      bool          `json:"partial,omitempty"`
	Claims       []claim       `json:"claims,omitempty"`
	Topics       []summary     `json:"topics"`
	Awaited      []listing     `json:"awaited,omitempty"`
}

type listing struct {
	Cluster       string   `json:"cluster"`
	Name          string   `json:"name"`
	ID            int64    `json:"id"`
	Addr          string   `json:"addr"`
	Zone          string   `json:"zone,omitempty"`
	FilterServers []string `json:"filterServers,omitempty"`
	StateVersion  int64    `json:"stateVersion,omitempty"`
	Deposed       bool     `json:"deposed,omitempty"`
	Refuses       bool     `json:"refuses,omitempty"`
}

type claim struct {
	broker
	Registered stamp.Stamp       `json:"registered"`
	Seen       stamp.Stamp       `json:"seen"`
	Lost       stamp.Stamp       `json:"lost,omitempty"`
	Reason     membership.Reason `json:"reason,omitempty"`
	Refuted    stamp.Stamp       `json:"refuted,omitempty"`
	Revoked    stamp.Stamp       `json:"revoked,omitempty"`
	Deposed    stamp.Stamp       `json:"deposed,omitempty"`
	DeposedBy  int64             `json:"deposedBy,omitempty"`
	HeardAge   time.Duration     `json:"heardAge"`
	HeldAge    time.Duration     `json:"heldAge"`
	Routed     bool              `json:"routed,omitempty"`
	Held       bool              `json:"held,omitempty"`
	Witnessed  bool              `json:"witnessed,omitempty"`
}

type summary struct {
	Group      string      `json:"group"`
	Digest     uint64      `json:"digest"`
	Generation uint64      `json:"generation"`
	LastEdit   stamp.Stamp `json:"lastEdit,omitempty"`
}

func toBulletin(b *Bulletin) *bulletin {
	sent := &bulletin{
		Format: Latest, header: header{b.Boot, b.State, b.HadBrokers, b.Revision}, Introduction: b.Introduction,
		Whole: b.Whole, Stamp: b.Stamp, Waited: b.Waited, KVDigest: b.KVDigest, DrainsDigest: b.DrainsDigest, GroupsDigest: b.GroupsDigest, Partial: b.Partial,
		Claims: make([]claim, 0, len(b.Statements)), Topics: make([]summary, 0, len(b.Groups)),
	}
	for _, s := range b.Statements {
		sent.Claims = append(sent.Claims, claim{
			broker: broker(s.Broker), Registered: s.Registered, Seen: s.Seen, Lost: s.Lost.At, Reason: s.Lost.Reason,
			Refuted: s.Refuted, Revoked: s.Revoked, Deposed: s.Deposed.At, DeposedBy: s.Deposed.StateVersion,
			HeardAge: age(s.HeardAt, b.Time), HeldAge: age(s.HeldAt, b.Time), Routed: s.Routed, Held: s.Held, Witnessed: s.Witnessed,
		})
	}
	for _, g := range b.Groups {
		sent.Topics = append(sent.Topics, summary{g.Name, g.Digest, g.Generation, g.LastEdit})
	}
	for _, l := range b.Awaited {
		sent.Awaited = append(sent.Awaited, listing(l))
	}
	return sent
}

// encode takes the claims one by one: encoding/json would keep the buffer of the largest bulletin for good.
func (b bulletin) encode() (_ []byte, err error) {
	claims := make([][]byte, len(b.Claims))
	for i := range claims {
		if claims[i], err = json.Marshal(&b.Claims[i]); err != nil {
			return nil, err
		}
	}
	b.Claims = nil
	rest, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]byte(`{"claims":[`), bytes.Join(claims, []byte(",")), []byte("],"), rest[len("{"):]), nil
}

func (b bulletin) read(poll Poll) (*Bulletin, error) {
	if !b.Stamp.Valid() || b.Waited < 0 {
		return nil, errors.New("an impossible time")
	}
	// The earliest that it can have been made. If times could only grow, passing them round would keep a dead broker alive.
	made := poll.Asked.Add(min(b.Waited, poll.Received.Sub(poll.Asked)))
	read := &Bulletin{Introduction: b.Introduction, KVDigest: b.KVDigest, DrainsDigest: b.DrainsDigest, GroupsDigest: b.GroupsDigest, Waited: b.Waited, Bulletin: membership.Bulletin{
		Boot: b.Boot, Revision: b.Revision, State: b.State, Whole: b.Whole, HadBrokers: b.HadBrokers, Stamp: b.Stamp, Time: made,
		Partial: b.Partial, Statements: make([]membership.Statement, 0, len(b.Claims)), Groups: make([]membership.Group, 0, len(b.Topics)),
	}}
	for _, c := range b.Claims {
		if !c.isPossible() {
			return nil, fmt.Errorf("group %.40q has an impossible member", c.Name)
		}
		read.Statements = append(read.Statements, membership.Statement{Routed: c.Routed, Held: c.Held, Witnessed: c.Witnessed, Claim: membership.Claim{
			Broker: membership.Broker(c.broker), Registered: c.Registered, Seen: c.Seen, Lost: c.loss(),
			Refuted: c.Refuted, Revoked: c.Revoked,
			Deposed: membership.Deposal{StateVersion: c.DeposedBy, At: c.Deposed}, HeardAt: made.Add(-c.HeardAge), HeldAt: made.Add(-c.HeldAge),
		}})
	}
	for _, s := range b.Topics {
		read.Groups = append(read.Groups, membership.Group{Name: s.Group, Digest: s.Digest, Generation: s.Generation, LastEdit: s.LastEdit})
	}
	for _, l := range b.Awaited {
		read.Awaited = append(read.Awaited, membership.Listing(l))
	}
	return read, nil
}

func (c *claim) isPossible() bool {
	return c.Name != "" && c.Addr != "" && c.Seen > 0 && min(c.HeardAge, c.HeldAge) >= 0 &&
		areValid(c.Registered, c.Seen, c.Lost, c.Refuted, c.Revoked, c.Deposed)
}

// loss takes a later release's reason for a closed connection, which a replica that holds the broker can refute.
func (c *claim) loss() membership.Loss {
	switch {
	case c.Lost == 0 && c.Revoked == 0:
		return membership.Loss{}
	case c.Reason == membership.Idle, slices.Contains(membership.Reasons, c.Reason):
		return membership.Loss{At: c.Lost, Reason: c.Reason}
	}
	return membership.Loss{At: c.Lost, Reason: membership.Disconnected}
}
