package kv

import (
	"context"
	"errors"
)

// markerSuffix turns the name of the table's file, or ConfigMap key, into that of the had-brokers marker.
const markerSuffix = ".had-brokers"

var errConflict = errors.New("another replica wrote first")

// Store is where a Table is kept. The Table calls read and write one at a time.
type Store interface {
	// boot reads local files only, so that a server can start while the network is down.
	boot() (record, error)
	// read returns what is stored now. held is what the caller last saw.
	read(ctx context.Context, held record) (record, error)
	// write replaces old with next for good, or returns errConflict if old is no longer what is stored.
	write(ctx context.Context, old, next record) error
	// watch calls changed whenever someone else may have written. The caller starts it again when it returns.
	watch(ctx context.Context, changed func() error) error
}

// record is the content of a Store.
type record struct {
	table      string // in Java's format, or empty
	hadBrokers bool
	source     string // where it was read, for messages
	envelope   string // what the store needs from a read in order to write over it
}
