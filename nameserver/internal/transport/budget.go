package transport

import (
	"math/bits"
	"sync"
)

// budget lends the buffers of large frames, and makes readers wait when too much is out. Large replies share its pools.
//
// If it only made them wait, half-read frames could use it all and none would finish. So
// one frame in each lane may overdraw. Lanes go by size, so that huge frames hold up no
// ordinary ones, and set connections that have sent a whole frame apart from strangers.
type budget struct {
	mu        sync.Mutex
	repaid    *sync.Cond
	free      int
	overdrawn map[lane]bool
	waiters   int

	pools [largestPooled + 1]sync.Pool // by the size's power of two
}

type lane struct {
	sizeClass int
	proven    bool
}

const (
	largestPooled = 23
	// growthStep is eightfold: little is copied, and a loan stays in proportion to what has arrived.
	growthStep = 3
)

func newBudget(limit int) *budget {
	b := &budget{free: limit, overdrawn: map[lane]bool{}}
	b.repaid = sync.NewCond(&b.mu)
	return b
}

func (b *budget) hasWaiters() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.waiters > 0
}

// wake lets waiters see that their connection has closed.
func (b *budget) wake() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.repaid.Broadcast()
}

// loan is the buffer of one frame.
type loan struct {
	budget    *budget
	frameSize int
	lane      lane
	buffer    *[]byte
	charged   int
	overdraws bool
}

func (b *budget) open(frameSize int, proven bool) *loan {
	return &loan{budget: b, frameSize: frameSize, lane: lane{sizeClass(frameSize), proven}}
}

func sizeClass(size int) int { return bits.Len(uint(size - 1)) }

// grow returns the bytes that have arrived in a larger buffer, or nil if cancelled while it waits.
func (l *loan) grow(arrived []byte, cancelled func() bool) []byte {
	class := l.lane.sizeClass
	for 1<<(class-growthStep) > max(len(arrived), largestInbox) {
		class -= growthStep
	}
	size := min(1<<class, l.frameSize)
	if !l.charge(size-l.charged, cancelled) {
		return nil
	}
	larger := l.budget.buffer(size)
	grown := (*larger)[:len(arrived):size]
	copy(grown, arrived)
	l.budget.recycle(l.buffer)
	l.buffer = larger
	return grown
}

func (l *loan) charge(bytes int, cancelled func() bool) bool {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	for bytes > b.free && !l.overdraws {
		switch {
		case cancelled():
			return false
		case !b.overdrawn[l.lane]:
			b.overdrawn[l.lane], l.overdraws = true, true
		default:
			b.waiters++
			b.repaid.Wait()
			b.waiters--
		}
	}
	b.free -= bytes
	l.charged += bytes
	return true
}

func (l *loan) repay() {
	b := l.budget
	b.recycle(l.buffer)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free += l.charged
	if l.overdraws {
		delete(b.overdrawn, l.lane)
	}
	b.repaid.Broadcast()
}

func (b *budget) buffer(size int) *[]byte {
	class := sizeClass(size)
	if class > largestPooled {
		return new(make([]byte, size))
	}
	if buffer, ok := b.pools[class].Get().(*[]byte); ok && len(*buffer) >= size {
		return buffer
	}
	return new(make([]byte, min(size+size/8, 1<<class))) // a fleet's frames are of about one size
}

func (b *budget) recycle(buffer *[]byte) {
	if buffer != nil && sizeClass(len(*buffer)) <= largestPooled {
		b.pools[sizeClass(len(*buffer))].Put(buffer)
	}
}
