package store

import (
	"context"
	"time"

	"namesrv.dev/operator/nameserver/internal/times"
)

// Watched is a document that tells of writes by others.
type Watched interface {
	// Watch calls changed whenever someone else may have written this document, or another in its ConfigMap.
	// The caller starts it again when it returns.
	Watch(ctx context.Context, changed func() error) error
}

// Follow calls mayHaveChanged whenever the document is worth reading again, until ctx ends.
// It keeps quiet about a watch that fails: the reads that follow say what is wrong.
func Follow(ctx context.Context, document Watched, mayHaveChanged func()) {
	for ctx.Err() == nil {
		mayHaveChanged() // a watch can take seconds to begin
		_ = document.Watch(ctx, func() error {
			mayHaveChanged()
			return nil
		})
		times.Sleep(ctx, time.Second)
	}
}
