// Package memory keeps the routes from growing until the process is killed. It goes by Go's memory limit, and by what is
// really in use, so that connections and callers count too.
package memory

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// ErrFull marks what there is no memory for.
var ErrFull = errors.New("the name server is out of memory")

// Share is how much of Go's limit may be in use, in percent, once something has been admitted. The rest is for
// garbage, and for requests in flight.
type Share int

const (
	// New is the share for what brokers and admins add.
	New Share = 70
	// Returning is for a group that has just left, so that a full server lets its brokers restart.
	Returning Share = 77
	// Borrowed is larger, so that a replica can always copy a peer that has the same limit.
	Borrowed Share = 85
	// Warning is where people are told.
	Warning Share = 55
)

// leastSpare is what even the largest share leaves free, up to half of the limit. The runtime's own memory and a
// request in flight are no smaller under a small limit.
const leastSpare = 24 << 20

// readingLife bounds the collections that a full server makes, to see whether memory has been freed.
const readingLife = 5 * time.Second

// Budget admits growth. Its Reserve has one caller at a time.
type Budget struct {
	// whole is what the shares are taken of.
	whole int

	// measured is what was in use after the collection at measuredAt, and granted what has been admitted since.
	measured, granted int
	measuredAt        time.Time
}

// Open returns nil if the process has no limit.
func Open() *Budget {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		return nil
	}
	most := max(limit-leastSpare, limit/2)
	return &Budget{whole: int(min(limit, most/int64(Borrowed)*100))}
}

// Allowed returns a share in bytes.
func (b *Budget) Allowed(share Share) int { return b.whole / 100 * int(share) }

// InUse returns what the last collection left.
func InUse() int { return withStacks("/gc/heap/live:bytes") }

func withStacks(heap string) int {
	samples := []metrics.Sample{{Name: heap}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// Reserve admits growth by up to some bytes. It collects garbage only when that could change its answer.
func (b *Budget) Reserve(bytes int, share Share) error {
	room := b.Allowed(share) - bytes
	if withGarbage := withStacks("/memory/classes/heap/objects:bytes"); bytes > 0 && withGarbage > room {
		if time.Since(b.measuredAt) > readingLife || b.measured <= room && b.measured+b.granted > room {
			runtime.GC()
			b.measured, b.granted, b.measuredAt = InUse(), 0, time.Now()
		}
		if b.measured+b.granted > room {
			return fmt.Errorf("%w: %d MiB are in use, this could take %d more, and its memory limit leaves %d",
				ErrFull, b.measured>>20, bytes>>20+1, b.Allowed(share)>>20)
		}
	}
	b.granted += bytes
	return nil
}
