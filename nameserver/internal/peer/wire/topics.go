package wire

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

type topics struct {
	Format     Format                 `json:"format"`
	Generation uint64                 `json:"generation"`
	Wiped      stamp.Stamp            `json:"wiped,omitempty"`
	Restored   stamp.Stamp            `json:"restored,omitempty"`
	Cleared    stamp.Stamp            `json:"cleared,omitempty"`
	LastEdit   stamp.Stamp            `json:"lastEdit,omitempty"`
	Deleted    map[string]stamp.Stamp `json:"deleted,omitempty"`
	Batches    []batch                `json:"batches"`
	Mappings   map[string]mapping     `json:"mappings,omitempty"`
}

type batch struct {
	Reported   queues      `json:"reported,omitzero"`
	NamedAt    stamp.Stamp `json:"namedAt,omitempty"`
	Put        queues      `json:"put,omitzero"`
	PutAt      stamp.Stamp `json:"putAt,omitempty"`
	EditsEnded stamp.Stamp `json:"editsEnded,omitempty"`
	Names      []string    `json:"names"`
}

type mapping struct {
	Mapping protocol.Mapping `json:"mapping"`
	At      stamp.Stamp      `json:"at"`
}

func toTopics(t *membership.Topics) *topics {
	e := t.Edits
	sent := &topics{Latest, t.Generation, e.Wiped, e.Restored, e.Cleared, e.Last, e.Deleted, nil, map[string]mapping{}}
	for _, alike := range t.Batches {
		b := alike.Setting.Basis
		sent.Batches = append(sent.Batches, batch{queues(b.Reported), b.NamedAt, queues(b.Put), b.PutAt, b.EditsEnded, alike.Names})
	}
	for topic, m := range t.Mappings {
		sent.Mappings[topic] = mapping{m.Mapping, m.At}
	}
	return sent
}

func readTopics(body []byte) (*membership.Topics, error) {
	var t topics
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	if t.Format < Latest {
		return nil, errNotTopics
	}
	stamps := append(slices.Collect(maps.Values(t.Deleted)), t.Wiped, t.Restored, t.Cleared, t.LastEdit)
	read := &membership.Topics{
		Generation: t.Generation, Mappings: map[string]membership.Mapping{},
		Edits: membership.Edits{Wiped: t.Wiped, Restored: t.Restored, Deleted: t.Deleted, Cleared: t.Cleared, Last: t.LastEdit},
	}
	for _, b := range t.Batches {
		basis := route.Basis{Reported: b.Reported.read(), NamedAt: b.NamedAt, Put: b.Put.read(), PutAt: b.PutAt, EditsEnded: b.EditsEnded}
		read.Batches = append(read.Batches, membership.Batch{Setting: route.Setting{Basis: basis}, Names: b.Names})
		stamps = append(stamps, b.NamedAt, b.PutAt, b.EditsEnded)
	}
	for topic, m := range t.Mappings {
		read.Mappings[topic], stamps = membership.Mapping{Mapping: m.Mapping, At: m.At}, append(stamps, m.At)
	}
	if !areValid(stamps...) {
		return nil, errors.New("an impossible time")
	}
	return read, nil
}
