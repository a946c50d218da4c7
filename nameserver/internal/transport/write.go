package transport

import (
	"fmt"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// flushSize is where a batch is written out before all its requests are handled.
	flushSize = 32 << 10
	// smallReply is the size that is always queued, so that lookups go on when memory is short.
	smallReply = 128 << 10
)

// batch is the scratch space for the requests of one read. It is pooled, so that an idle
// connection holds none.
type batch struct {
	request, reply protocol.Command
	body           []byte
	out            []byte
	clock          time.Duration // when the work on the current request began
}

var batches = sync.Pool{New: func() any { return &batch{body: make([]byte, 0, 4<<10)} }}

func newBatch(now time.Duration) *batch {
	b := batches.Get().(*batch)
	b.clock = now
	return b
}

func (b *batch) release() {
	// They point into the frame, which may be huge.
	clear(b.request.Fields)
	b.request.Body = nil
	batches.Put(b)
}

func (s *Server) hasRoomFor(bytes int) bool {
	return bytes <= smallReply || s.unsent.Load()+int64(bytes) <= int64(s.options.Limits.QueuedBytes)
}

func (c *Conn) queue(batch *batch, reply *protocol.Command) {
	if size := sizeOf(reply); !c.server.hasRoomFor(size) {
		c.refuseBusy(reply, fmt.Errorf("no room for a reply of %d bytes: maxQueuedBytes is %d", size, c.server.options.Limits.QueuedBytes))
	}
	batch.out = reply.Append(batch.out)
	if size := len(reply.Body); size > cap(batch.body) && size <= smallReply {
		batch.body = make([]byte, 0, size+size/4)
	}
	reply.Body = nil
	if len(batch.out) >= flushSize {
		c.flush(batch)
		batch.clock = c.server.now()
	}
}

// flush blocks while the peer does not read, which stops the server reading from it.
// A failed write is left for the reader to find: requests that have arrived still count.
func (c *Conn) flush(batch *batch) {
	out := batch.out
	if len(out) == 0 {
		return
	}
	if batch.out = out[:0]; cap(out) > 2*smallReply {
		batch.out = nil // it counts against no limit once it is written
	}
	c.server.unsent.Add(int64(len(out)))
	defer c.server.unsent.Add(-int64(len(out)))

	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if !c.hungUp.Load() {
		c.writing.start(batch.clock)
		_, _ = c.stream.Write(out)
		c.writing.stop()
	}
}
