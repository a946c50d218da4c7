package route

import (
	"unique"

	"github.com/cespare/xxhash/v2"

	"namesrv.dev/operator/nameserver/internal/laxjson"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/protocol"
)

// Queues describes a topic's queues on one broker group.
type Queues struct {
	Read, Write int32
	Perm        protocol.Perm
	SysFlag     int32
}

func (q Queues) closed() Queues {
	q.Perm &^= protocol.PermWrite
	return q
}

func (q Queues) encode() string {
	encoded := laxjson.AppendInt(nil, `"perm":`, int32(q.Perm))
	encoded = laxjson.AppendInt(encoded, `,"readQueueNums":`, q.Read)
	encoded = laxjson.AppendInt(encoded, `,"topicSysFlag":`, q.SysFlag)
	return string(append(laxjson.AppendInt(encoded, `,"writeQueueNums":`, q.Write), "},"...))
}

// Setting is a topic on one group. The zero value stands for a topic that is not there.
type Setting struct {
	// Queues is what clients are told.
	Queues Queues
	Basis  Basis
}

// Basis is what the writer derived a setting from. The table only keeps it, at no cost for each topic.
type Basis struct {
	// Reported is what the broker said when it last named the topic, if NamedAt is set.
	Reported Queues
	NamedAt  stamp.Stamp
	// Put is what an admin asked for, if PutAt is set.
	Put   Queues
	PutAt stamp.Stamp
	// EditsEnded is the stamp up to which edits no longer apply to the topic.
	EditsEnded stamp.Stamp
}

// shape is a Setting with its part of a reply. Millions of entries share a handful of shapes.
type shape struct {
	Setting
	// closed is encoded without the write bit, for a drain.
	encoded, closed string
	hash            uint64
}

// shapes interns settings, sparing the shared table for the ones that an operation repeats.
type shapes map[Setting]unique.Handle[shape]

func (s shapes) of(setting Setting) unique.Handle[shape] {
	handle, seen := s[setting]
	if !seen {
		encoded := setting.Queues.encode()
		handle = unique.Make(shape{setting, encoded, setting.Queues.closed().encode(), xxhash.Sum64String(encoded)})
		s[setting] = handle
	}
	return handle
}
