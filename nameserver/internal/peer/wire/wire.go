// Package wire is what replicas send each other, as JSON.
//
// There are two formats. A replica asks for the latest that it knows, and reads whichever comes,
// so that neighbouring releases lend to each other. A reader skips the fields that it does not know.
// Times travel as ages, so that no two machines' clocks are compared.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// Format numbers a version of the wire.
type Format int

// The formats. The first does not name itself.
const (
	First  Format = 1
	Latest Format = 2
)

// Bulletin is the answer to a poll.
type Bulletin struct {
	membership.Bulletin
	Introduction
	// KVDigest sums up the key-value config, if that is kept in a file.
	KVDigest uint64
	// DrainsDigest sums up the drains that were commanded, if there are any.
	DrainsDigest uint64
	// GroupsDigest sums up Groups, which are left out for a poll that names it. Earlier releases give none.
	GroupsDigest uint64
	// Waited is how long the poll waited for news.
	Waited time.Duration
}

// Introduction is how a replica is shown to people. Earlier releases give none.
type Introduction struct {
	Name       string `json:"replicaName,omitempty"`
	ListenPort int    `json:"listenPort,omitempty"`
}

// Poll says when a bulletin was asked for and received, and by whom.
type Poll struct {
	Asked, Received time.Time
	Clock           *stamp.Clock
	// CatchingUp is set if the asker is starting or cold.
	CatchingUp bool
}

// EncodeBulletin writes a bulletin for a peer that reads a format.
func EncodeBulletin(b *Bulletin, format Format) ([]byte, error) {
	if format < Latest {
		return json.Marshal(toFirstBulletin(&b.Bulletin))
	}
	return toBulletin(b).encode()
}

// DecodeBulletin reads a bulletin of either format, and refuses one that no replica would send.
func DecodeBulletin(body []byte, poll Poll) (*Bulletin, error) {
	var either struct {
		bulletin
		firstFeed
	}
	if err := json.Unmarshal(body, &either); err != nil {
		return nil, fmt.Errorf("bad bulletin: %w", err)
	}
	if state := either.State; either.Boot == "" || state != membership.Starting && state != membership.Cold && state != membership.Warm {
		return nil, errors.New("bad bulletin: it is not from a name server")
	}
	read := either.read
	if either.Format < Latest {
		read = firstBulletin{either.header, either.firstFeed}.read
	}
	b, err := read(poll)
	if err != nil {
		return nil, fmt.Errorf("bad bulletin: %w", err)
	}
	return b, nil
}

// EncodeTopics writes a group's topics for a peer that reads a format.
func EncodeTopics(t *membership.Topics, format Format, now time.Time) ([]byte, error) {
	if format < Latest {
		return json.Marshal(toFirstTopics(t, now))
	}
	return json.Marshal(toTopics(t))
}

// DecodeTopics reads the topics of one of a bulletin's groups.
func DecodeTopics(body []byte, of *Bulletin, group string, clock *stamp.Clock, now time.Time) (t *membership.Topics, err error) {
	if of.Unstamped {
		t, err = readFirstTopics(body, of, group, clock, now)
	} else {
		t, err = readTopics(body)
	}
	if err != nil {
		return nil, fmt.Errorf("bad topics: %w", err)
	}
	return t, nil
}

var errNotTopics = errors.New("they are not from a name server")

// What the formats share.

type header struct {
	Boot       string           `json:"boot"`
	State      membership.State `json:"state"`
	HadBrokers bool             `json:"hadBrokers"`
	Revision   uint64           `json:"revision"`
}

type broker struct {
	Cluster       string               `json:"cluster"`
	Name          string               `json:"name"`
	ID            int64                `json:"id"`
	Addr          string               `json:"addr"`
	HAAddr        string               `json:"haAddr,omitempty"`
	Zone          string               `json:"zone,omitempty"`
	ActingMaster  bool                 `json:"actingMaster,omitempty"`
	Lease         time.Duration        `json:"lease"`
	Version       protocol.DataVersion `json:"version"`
	FilterServers []string             `json:"filterServers,omitempty"`
}

type queues struct {
	Read    int32         `json:"read"`
	Write   int32         `json:"write"`
	Perm    protocol.Perm `json:"perm"`
	SysFlag int32         `json:"sysFlag"`
}

func (q queues) read() route.Queues { return route.Queues(q) }

func areValid(stamps ...stamp.Stamp) bool {
	for _, s := range stamps {
		if !s.Valid() {
			return false
		}
	}
	return true
}

func age(then, now time.Time) time.Duration { return max(now.Sub(then), 0) }
