package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/callers"
)

// ConnID names a connection for the life of the server. It is never zero.
type ConnID uint64

// Conn is one peer's connection. Its methods may be called from any goroutine, but for Later, Arrived and LargeBody.
type Conn struct {
	// Line is for Handle to keep.
	Line *callers.Line

	server *Server
	ctx    context.Context
	id     ConnID
	socket net.Conn
	opened time.Time

	// Only the connection's own goroutine changes these.
	stream    net.Conn // socket, or TLS over it; fixed before the first request
	in        inbox
	batch     *batch        // of the request being handled
	postponed bool          // the request being handled went to Later
	began     time.Duration // of the request being handled
	proven    bool          // a whole frame has arrived before

	peerMu sync.Mutex
	peer   net.Addr

	resting   stopwatch // waiting for a frame to begin
	reading   stopwatch // waiting for more of one
	receiving stopwatch // all the waiting for the next stride of a large frame
	writing   stopwatch

	writeMu  sync.Mutex
	hungUp   atomic.Bool
	timedOut atomic.Bool
	closed   atomic.Bool
	deferred atomic.Int32
	later    sync.WaitGroup
}

// ID returns the connection's name.
func (c *Conn) ID() ConnID { return c.id }

// Opened returns when the connection was accepted.
func (c *Conn) Opened() time.Time { return c.opened }

// Arrived returns when the request that Handle was given was taken up. It costs no reading of the clock.
func (c *Conn) Arrived() time.Time { return c.server.started.Add(c.began) }

// IsTLS reports whether the requests come encrypted.
func (c *Conn) IsTLS() bool {
	_, isTLS := c.stream.(*tls.Conn)
	return isTLS
}

// IsClosed reports whether the connection has ended, so that no reply can reach the peer.
func (c *Conn) IsClosed() bool { return c.closed.Load() }

// TimedOut reports whether the connection was closed for being idle.
func (c *Conn) TimedOut() bool { return c.timedOut.Load() }

// Peer returns the peer's address, or what a trusted proxy said it is.
func (c *Conn) Peer() string {
	c.peerMu.Lock()
	defer c.peerMu.Unlock()
	return c.peer.String()
}

func (c *Conn) serve() {
	err := c.greet()
	for err == nil {
		if err = c.handleArrived(); err == nil {
			err = c.fill()
		}
	}
	c.finish(err)
}

func (c *Conn) finish(cause error) {
	if refused, ok := errors.AsType[refusal](cause); ok {
		c.Refuse(refused.reason, refused.error)
	}
	c.close()
	c.later.Wait()
	c.server.handler.Closed(c)
	c.server.forget(c)
}

func (c *Conn) close() {
	c.closed.Store(true)
	_ = c.socket.Close()
	c.server.arriving.wake()
}

// lingerTime is how long a peer has to notice a hang-up.
const lingerTime = time.Second

// HangUp closes the connection as the peer sees it. Replies already written still reach
// it, and requests already on their way are still handled, though not answered.
func (c *Conn) HangUp() {
	if c.hungUp.Swap(true) {
		return
	}
	_ = c.socket.SetDeadline(time.Now().Add(lingerTime))
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	if socket, ok := c.socket.(*net.TCPConn); !ok || socket.CloseWrite() != nil {
		c.close()
	}
}

// HungUp reports whether HangUp was called.
func (c *Conn) HungUp() bool { return c.hungUp.Load() }
