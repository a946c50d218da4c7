// Package transport serves remoting connections. It turns bytes into commands and back,
// within fixed bounds on memory, and leaves their meaning to a Handler.
//
// Each connection has one goroutine, which reads, handles what has arrived, and writes all
// the replies at once. Timeouts cost requests nothing: one sweeper watches every connection.
package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/protocol"
)

// Handler gives requests their meaning.
type Handler interface {
	// Handle fills in reply, which starts as an empty success whose Body has room to append
	// to. Neither command may be kept after it returns. It holds up the connection's next
	// request, so anything that waits belongs in Conn.Later.
	Handle(conn *Conn, request, reply *protocol.Command)
	// Closed follows the connection's last Handle, and the end of everything given to Later.
	Closed(conn *Conn)
}

// Observer counts what the server does.
type Observer interface {
	Served(request, reply protocol.Code, took time.Duration)
	Refused(reason Reason)
}

// Limits bound what peers can make the server hold.
type Limits struct {
	FrameBytes  int
	HeaderBytes int
	Connections int
	// BytesInFlight is shared by all frames that are still arriving or being handled.
	BytesInFlight int
	// QueuedBytes bounds unsent replies: any one, and all of them together.
	QueuedBytes int
	// Idle is how long a connection may neither read nor write. Zero means for ever.
	Idle time.Duration
}

// LimitsOf returns those of a server's settings.
func LimitsOf(cfg config.Config) Limits {
	return Limits{
		FrameBytes: cfg.MaxFrameBytes, HeaderBytes: cfg.MaxHeaderBytes, Connections: cfg.MaxConnections,
		BytesInFlight: cfg.MaxBytesInFlight, QueuedBytes: cfg.MaxQueuedBytes, Idle: time.Duration(cfg.ServerChannelMaxIdleTimeSeconds) * time.Second,
	}
}

// Options configure a Server. Only Limits is required.
type Options struct {
	Limits Limits
	// TLS serves the clients that start a handshake. Without it they are refused.
	TLS        *tls.Config
	RequireTLS bool
	// TrustedProxies are the networks whose PROXY prefix is believed.
	TrustedProxies []netip.Prefix
	Guest          *Guest
	Observer       Observer
	Log            logr.Logger
}

// Guest is another protocol on the same port. It brings its own TLS and timeouts.
type Guest struct {
	FirstByte byte
	// Serve gets the connection after that byte, and returns when it is done with it. An error counts as a refusal.
	Serve func(net.Conn) error
}

// Server serves the connections of one listener.
type Server struct {
	options    Options
	handler    Handler
	started    time.Time
	arriving   *budget
	handshakes *handshakes
	refusals   refusalLog

	unsent   atomic.Int64 // bytes of replies being written, and of requests waiting in Later
	deferred atomic.Int32 // requests waiting in Later

	mu     sync.Mutex
	conns  map[ConnID]*Conn
	lastID ConnID
}

// NewServer returns a server that hands requests to handler.
func NewServer(handler Handler, options Options) *Server {
	options.Limits.Connections = min(options.Limits.Connections, DescriptorsForConnections())
	return &Server{
		options:    options,
		handler:    handler,
		started:    time.Now(),
		arriving:   newBudget(options.Limits.BytesInFlight),
		handshakes: newHandshakes(),
		conns:      map[ConnID]*Conn{},
	}
}

// Serve runs until ctx ends. It then closes the listener, answers the requests in flight,
// and returns once every connection has closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	// Requests outlive ctx, for as long as the drain allows them.
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()

	var running sync.WaitGroup
	running.Go(func() {
		s.sweepUntil(ctx)
		_ = listener.Close()
	})
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil {
			s.Refuse(listener.Addr().String(), TooManyConnections, err)
			time.Sleep(AcceptBackoff)
			continue
		}
		if conn := s.admit(requests, socket); conn != nil {
			running.Go(conn.serve)
		}
	}
	s.drain()
	abandon()
	running.Wait()
}

// AcceptBackoff is the pause after a failure to accept, as when descriptors have run out.
const AcceptBackoff = 50 * time.Millisecond

func (s *Server) admit(ctx context.Context, socket net.Conn) *Conn {
	if limit := s.options.Limits.Connections; s.Connections() >= limit {
		s.Refuse(socket.RemoteAddr().String(), TooManyConnections, fmt.Errorf("the limit is %d", limit))
		_ = socket.Close()
		return nil
	}
	if tcp, ok := socket.(*net.TCPConn); ok {
		// The kernel would hold megabytes for a peer that does not read, and charge them to the container.
		_ = tcp.SetWriteBuffer(smallReply)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	conn := &Conn{server: s, ctx: ctx, id: s.lastID, socket: socket, opened: time.Now(), stream: socket, peer: socket.RemoteAddr()}
	s.conns[conn.id] = conn
	return conn
}

func (s *Server) forget(conn *Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, conn.id)
}

// Connections returns how many are open.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.conns)
}

// Close closes a connection, if it is still open.
func (s *Server) Close(id ConnID) {
	s.mu.Lock()
	conn := s.conns[id]
	s.mu.Unlock()
	if conn != nil {
		conn.close()
	}
}

func (s *Server) openConns(reuse []*Conn) []*Conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(reuse)
	return slices.AppendSeq(reuse[:0], maps.Values(s.conns))
}

// now is the server's age: half the cost of time.Now, and it fits an atomic.
func (s *Server) now() time.Duration { return time.Since(s.started) }
