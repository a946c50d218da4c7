package client

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/auth/signature"
	"namesrv.dev/operator/nameserver/protocol"
)

const maxReplyBytes = 128 << 20

// keepAlive finds a vanished host within one registration period.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}

// Conn is one connection, which any number of goroutines may use at once. It does not reconnect.
type Conn struct {
	socket  net.Conn
	options Options
	outbox  chan outgoing
	opaque  atomic.Int32

	// open ends with the connection; its cause says why.
	open context.Context
	end  context.CancelCauseFunc

	mu      sync.Mutex
	waiting map[int32]chan<- *protocol.Command
}

type outgoing struct {
	frame []byte
	// written, if set, is closed once the socket has taken the frame.
	written chan<- *protocol.Command
}

// Dial connects to host:port. The context covers only the connecting.
func Dial(ctx context.Context, address string, options Options) (*Conn, error) {
	dialer := &net.Dialer{Timeout: options.timeout(), KeepAliveConfig: keepAlive}
	dial := dialer.DialContext
	if options.TLS != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: options.TLS}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &Conn{
		socket:  socket,
		options: options,
		outbox:  make(chan outgoing),
		waiting: map[int32]chan<- *protocol.Command{},
	}
	c.open, c.end = context.WithCancelCause(context.Background())
	go c.readReplies()
	go c.writeRequests()
	return c, nil
}

// Call sends a request and returns its reply, whatever the reply's code.
// The request goes as given, under an opaque of the connection's choosing;
// a zero Version stands for protocol.CurrentVersion.
func (c *Conn) Call(ctx context.Context, request *protocol.Command) (*protocol.Command, error) {
	opaque, replied := c.opaque.Add(1), make(chan *protocol.Command, 1)
	c.mu.Lock()
	c.waiting[opaque] = replied
	c.mu.Unlock()
	defer c.takeWaiter(opaque)

	frame := c.encode(*request, opaque, request.Flag&^protocol.FlagOneWay)
	return c.exchange(ctx, outgoing{frame: frame}, replied)
}

// Send is Call for a one-way request. It returns once the request is written.
func (c *Conn) Send(ctx context.Context, request *protocol.Command) error {
	frame := c.encode(*request, c.opaque.Add(1), request.Flag|protocol.FlagOneWay)
	written := make(chan *protocol.Command)
	_, err := c.exchange(ctx, outgoing{frame, written}, written)
	return err
}

// Done is closed when the connection ends, whichever side ends it.
func (c *Conn) Done() <-chan struct{} { return c.open.Done() }

// Close ends the connection. Calls in flight fail with ErrClosed.
func (c *Conn) Close() error {
	c.fail(ErrClosed)
	return nil
}

func (c *Conn) fail(cause error) {
	c.end(cause)
	c.socket.Close()
}

func (c *Conn) encode(request protocol.Command, opaque int32, flag protocol.Flag) []byte {
	request.Opaque, request.Flag = opaque, flag
	request.Version = cmp.Or(request.Version, protocol.CurrentVersion)
	if c.options.AccessKey != "" {
		signature.Sign(&request, c.options.AccessKey, c.options.SecretKey)
	}
	const usualHeaderBytes = 256
	return request.Append(make([]byte, 0, usualHeaderBytes+len(request.Body)))
}

func (c *Conn) exchange(ctx context.Context, request outgoing, outcome <-chan *protocol.Command) (*protocol.Command, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for outbox := c.outbox; ; outbox = nil {
		select {
		case outbox <- request:
		case reply := <-outcome:
			return reply, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-c.Done():
			select {
			case reply := <-outcome: // the server answered, then hung up
				return reply, nil
			default:
				return nil, context.Cause(c.open)
			}
		}
	}
}

// writeRequests has its own goroutine so that a caller who gives up never leaves half a frame behind.
func (c *Conn) writeRequests() {
	for {
		select {
		case <-c.Done():
			return
		case request := <-c.outbox:
			request = c.gather(request)
			if _, err := c.socket.Write(request.frame); err != nil {
				c.fail(fmt.Errorf("%w: %w", ErrClosed, err))
				return
			}
			if request.written != nil {
				close(request.written)
			}
		}
	}
}

// gather joins the requests of other callers that are ready to go, so that they share one write.
func (c *Conn) gather(batch outgoing) outgoing {
	const enoughBytes = 32 << 10
	runtime.Gosched() // callers whose replies came together are about to ask again
	for batch.written == nil && len(batch.frame) < enoughBytes {
		select {
		case next := <-c.outbox:
			batch = outgoing{append(batch.frame, next.frame...), next.written}
		default:
			return batch
		}
	}
	return batch
}

func (c *Conn) readReplies() {
	frames := bufio.NewReader(c.socket)
	for {
		command, err := protocol.Read(frames, maxReplyBytes)
		if err != nil {
			c.fail(fmt.Errorf("%w: %w", ErrClosed, err))
			return
		}
		if !command.IsReply() {
			continue
		}
		if waiter := c.takeWaiter(command.Opaque); waiter != nil {
			waiter <- command
		}
	}
}

func (c *Conn) takeWaiter(opaque int32) chan<- *protocol.Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiter := c.waiting[opaque]
	delete(c.waiting, opaque)
	return waiter
}
