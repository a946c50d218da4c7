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
	largeBody      *[]byte // lent to the handler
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
	b.request.Body, b.reply.Body, b.largeBody = nil, nil, nil
	batches.Put(b)
}

func (s *Server) hasRoomFor(bytes int) bool {
	return bytes <= smallReply || s.unsent.Load()+int64(bytes) <= int64(s.options.Limits.QueuedBytes)
}

func (c *Conn) queue(batch *batch, reply *protocol.Command) {
	if size := sizeOf(reply); !c.server.hasRoomFor(size) {
		c.refuseBusy(reply, fmt.Errorf("no room for a reply of %d bytes: maxQueuedBytes is %d", size, c.server.options.Limits.QueuedBytes))
	}
	if size := sizeOf(reply); size > smallReply {
		const headerBytes = 1 << 10
		frame := c.server.arriving.buffer(size + headerBytes)
		defer c.server.arriving.recycle(frame)
		out := reply.Append((*frame)[:0])
		c.dropBody(batch, reply)
		c.flush(batch)
		c.write(out, batch.clock)
		batch.clock = c.server.now()
		return
	}
	batch.out = reply.Append(batch.out)
	if size := len(reply.Body); size > cap(batch.body) {
		batch.body = make([]byte, 0, size+size/4)
	}
	c.dropBody(batch, reply)
	if len(batch.out) >= flushSize {
		c.flush(batch)
		batch.clock = c.server.now()
	}
}

func (c *Conn) dropBody(batch *batch, reply *protocol.Command) {
	c.server.arriving.recycle(batch.largeBody)
	reply.Body, batch.largeBody = nil, nil
}

// LargeBody returns room for the body of the reply that Handle is making. It is used again once that has been sent:
// a megabyte of garbage for each list would soon have every lookup wait for the collector.
func (c *Conn) LargeBody(size int) []byte {
	c.batch.largeBody = c.server.arriving.buffer(size)
	return (*c.batch.largeBody)[:0]
}

func (c *Conn) flush(batch *batch) {
	if len(batch.out) > 0 {
		c.write(batch.out, batch.clock)
		batch.out = batch.out[:0]
	}
}

// write blocks while the peer does not read, which stops the server reading from it.
// A failed write is left for the reader to find: requests that have arrived still count.
func (c *Conn) write(out []byte, now time.Duration) {
	c.server.unsent.Add(int64(len(out)))
	defer c.server.unsent.Add(-int64(len(out)))

	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if !c.hungUp.Load() {
		c.writing.start(now)
		_, _ = c.stream.Write(out)
		c.writing.stop()
	}
}
