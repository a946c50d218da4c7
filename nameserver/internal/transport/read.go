package transport

import (
	"fmt"
	"net"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// An inbox starts small, since most connections send one short request now and then.
// Frames that outgrow the largest one are charged to the shared budget.
const (
	smallestInbox = 256
	largestInbox  = 4 << 10
)

// inbox holds the bytes that were read and not yet handled: data[handled:].
type inbox struct {
	data    []byte
	handled int
}

func (in *inbox) unread() []byte { return in.data[in.handled:] }

// makeRoom moves the unread bytes to the front, of a larger buffer if the last read filled this one.
func (in *inbox) makeRoom() {
	buffer := in.data[:0]
	if size := cap(in.data); len(in.data) == size && size < largestInbox {
		buffer = make([]byte, 0, min(max(2*size, smallestInbox), largestInbox))
	}
	buffer = append(buffer, in.unread()...)
	in.data, in.handled = buffer, 0
}

// fill waits for more bytes.
func (c *Conn) fill() error {
	c.in.makeRoom()
	watch := &c.resting
	if len(c.in.data) > 0 {
		watch = &c.reading
	}
	watch.start(c.server.now())
	n, err := c.stream.Read(c.in.data[len(c.in.data):cap(c.in.data)])
	watch.stop()
	c.in.data = c.in.data[:len(c.in.data)+n]
	if n > 0 {
		return nil // an error comes again at the next read
	}
	return err
}

// handleArrived handles every whole frame in the inbox, and a large one that has begun.
func (c *Conn) handleArrived() error {
	batch := newBatch(c.server.now())
	defer batch.release()
	err := c.handleFrames(batch)
	c.flush(batch)
	return err
}

func (c *Conn) handleFrames(batch *batch) error {
	for len(c.in.unread()) >= protocol.PrefixSize {
		unread := c.in.unread()
		size, err := c.server.options.Limits.frameSize(unread)
		switch {
		case err != nil:
		case size <= len(unread):
			c.in.handled += size
			err = c.handle(batch, unread[:size])
		case size > largestInbox:
			c.flush(batch)
			err = c.handleLarge(batch, size)
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Limits) frameSize(start []byte) (int, error) {
	prefix, err := protocol.ParsePrefix(start)
	switch {
	case err != nil:
		return 0, refusal{err, BadFrame}
	case prefix.FrameSize > l.FrameBytes:
		return 0, refusal{fmt.Errorf("%d bytes, and maxFrameBytes is %d", prefix.FrameSize, l.FrameBytes), FrameTooLarge}
	case prefix.HeaderSize > l.HeaderBytes:
		return 0, refusal{fmt.Errorf("%d bytes, and maxHeaderBytes is %d", prefix.HeaderSize, l.HeaderBytes), HeaderTooLarge}
	}
	return prefix.FrameSize, nil
}

// handleLarge receives the rest of a frame, into a buffer that grows only as bytes arrive.
func (c *Conn) handleLarge(batch *batch, size int) error {
	loan := c.server.arriving.open(size, c.proven)
	defer loan.repay()

	frame := c.in.unread()
	c.in.data, c.in.handled = c.in.data[:0], 0
	var progress stride
	for len(frame) < size {
		if frame = loan.grow(frame, c.closed.Load); frame == nil {
			return net.ErrClosed
		}
		if err := c.readFull(frame[len(frame):cap(frame)], &progress); err != nil {
			return err
		}
		frame = frame[:cap(frame)]
	}
	batch.clock = c.server.now()
	return c.handle(batch, frame)
}

// stride is a sender's progress towards its next strideBytes. Waiting for the budget is not its fault, and does not count.
type stride struct {
	bytes  int
	waited time.Duration
}

func (c *Conn) readFull(into []byte, progress *stride) error {
	defer c.reading.stop()
	defer c.receiving.stop()
	for now := c.server.now(); len(into) > 0; {
		began := now
		c.reading.start(began)
		c.receiving.start(began - progress.waited)
		n, err := c.stream.Read(into)
		if into = into[n:]; err != nil && len(into) > 0 {
			return err
		}
		now = c.server.now()
		if progress.bytes, progress.waited = progress.bytes+n, progress.waited+now-began; progress.bytes >= strideBytes {
			*progress = stride{}
		}
	}
	return nil
}
