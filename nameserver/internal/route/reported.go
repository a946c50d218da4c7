package route

import (
	"errors"

	"namesrv.dev/operator/nameserver/protocol"
)

// Fingerprint identifies the bytes of a topic table. The zero value matches none.
type Fingerprint struct {
	Size  int
	Hash  uint64
	Count int
}

// Topic is one topic of a registration. Its name is copied only if it is new.
type Topic struct {
	Name   []byte
	Queues Queues
}

// TopicTable is the part of a registration that describes topics.
type TopicTable struct {
	Fingerprint Fingerprint
	// Undecoded says that Topics is unset, because the table was recognised by its fingerprint.
	Undecoded bool
	Topics    []Topic
	Mappings  map[string]protocol.Mapping
}

// ErrTooManyTopics marks what would grow a table past its limit.
var ErrTooManyTopics = errors.New("too many topics")
