// Package times has the two things that the time package lacks.
package times

import (
	"context"
	"time"
)

// Later is max for times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Sleep reports whether it slept to the end, which it does not if ctx ends.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
