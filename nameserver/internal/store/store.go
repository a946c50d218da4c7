// Package store keeps a named document in a file or a ConfigMap: read, watch, and compare-and-swap.
package store

import (
	"context"
	"errors"
	"time"
)

// ErrConflict means that the document must be read again before it is written.
var ErrConflict = errors.New("another replica wrote first")

// ErrUnavailable means that the API server is down or overloaded, and has refused nothing.
var ErrUnavailable = errors.New("the Kubernetes API server cannot be reached")

// Document is one stored text. Its owner calls Read and Swap one at a time.
type Document interface {
	// Boot reads local files only, so that a server can start while the network is down.
	Boot() (Content, error)
	// Read returns what is stored now. held is what the caller last saw.
	Read(ctx context.Context, held Content) (Content, error)
	// Swap replaces old with text for good, or returns ErrConflict if old may no longer be what is stored.
	Swap(ctx context.Context, old Content, text string) (Content, error)
	// CheckWritable says why Swap would be refused. It changes nothing.
	CheckWritable(ctx context.Context, held Content) error
	Watched
}

// Content is a Document at one moment.
type Content struct {
	Text     string
	Exists   bool
	Source   string    // where it was read, for messages
	Modified time.Time // known only to Boot
	// Origin differs between an object and a copy of it that was restored. Only a ConfigMap has one.
	Origin string
	// Edited means that some other program wrote Text, such as kubectl. Only a ConfigMap knows.
	Edited bool
	// Version is for a store that numbers its writes.
	Version uint64

	object string // the whole ConfigMap, which Swap needs in order to write over it
}
