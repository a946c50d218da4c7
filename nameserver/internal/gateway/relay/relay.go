// Package relay passes bytes between the clients of some ports and whatever each port leads to. It reads none of them,
// so signatures and TLS pass intact.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/internal/transport"
)

const dialTimeout = 5 * time.Second

// The reasons for which a connection is turned away, beside transport.TooManyConnections.
const (
	NoBroker    transport.Reason = "no_broker"
	Unreachable transport.Reason = "broker_unreachable"
)

// Stream is the far side of a relayed connection.
type Stream interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// Options configure a Relay. All are required.
type Options struct {
	// Resolve returns the address that a port leads to, or "". It may wait a moment for news.
	Resolve func(ctx context.Context, port int) string
	// Holds reports whether a connection from a port to an address may go on.
	Holds          func(port int, address string) bool
	Dial           func(ctx context.Context, address string) (Stream, error)
	MaxConnections int
	Idle           time.Duration
	Refuse         func(peer string, reason transport.Reason, cause error)
}

// Relay serves any number of ports, under one limit.
type Relay struct {
	Options
	// Bytes relayed, and connections cut because their port leads elsewhere now.
	FromClients, ToClients, Cut atomic.Uint64

	running sync.WaitGroup
	mu      sync.Mutex
	pairs   map[*pair]bool
}

// New returns a relay with no ports.
func New(options Options) *Relay { return &Relay{Options: options, pairs: map[*pair]bool{}} }

// Run relays the connections of some TCP listeners until ctx ends. It then closes those, and each connection when no answer is due on it.
func (r *Relay) Run(ctx context.Context, listeners []net.Listener) {
	dialling, stopDialling := context.WithCancel(context.WithoutCancel(ctx))
	var accepting sync.WaitGroup
	for _, listener := range listeners {
		context.AfterFunc(ctx, func() { listener.Close() })
		accepting.Go(func() { r.accept(dialling, listener) })
	}
	r.sweepUntil(ctx)
	accepting.Wait()
	r.drain()
	stopDialling()
	r.running.Wait()
}

func (r *Relay) accept(ctx context.Context, listener net.Listener) {
	port := listener.Addr().(*net.TCPAddr).Port
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			r.Refuse(listener.Addr().String(), transport.TooManyConnections, err)
			time.Sleep(transport.AcceptBackoff)
		default:
			r.admit(ctx, &pair{client: socket.(*net.TCPConn), port: port})
		}
	}
}

func (r *Relay) admit(ctx context.Context, p *pair) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pairs) >= r.MaxConnections {
		r.Refuse(p.peer(), transport.TooManyConnections, fmt.Errorf("the limit is %d", r.MaxConnections))
		p.close()
		return
	}
	r.pairs[p] = true
	r.running.Go(func() { r.open(ctx, p) })
}

// open hands the copying to new goroutines, since dialling grows a stack that an idle connection would keep.
func (r *Relay) open(ctx context.Context, p *pair) {
	broker := r.connect(ctx, p)
	if broker == nil {
		r.finish(p)
		return
	}
	r.running.Go(func() { r.pump(p, broker, p.client, fromClient, &r.FromClients) })
	r.running.Go(func() { r.pump(p, p.client, broker, fromBroker, &r.ToClients) })
}

// connect waits for the client's first byte, so that a load balancer's check is neither a call nor passed on.
func (r *Relay) connect(ctx context.Context, p *pair) Stream {
	if !awaitBytes(p.client) {
		return nil
	}
	p.note(fromClient)
	address := r.Resolve(ctx, p.port)
	if address == "" {
		r.Refuse(p.peer(), NoBroker, fmt.Errorf("no broker is registered for port %d", p.port))
		return nil
	}
	if p.address.Store(&address); !r.Holds(p.port, address) { // it moved just before Review could see this pair
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	broker, err := r.Dial(ctx, address)
	if err != nil {
		r.Refuse(p.peer(), Unreachable, err)
		return nil
	}
	p.attach(broker)
	return broker
}

// pump passes an end of the stream on, so that what was sent just before a close still arrives.
func (r *Relay) pump(p *pair, to, from Stream, way direction, total *atomic.Uint64) {
	err := copyWhileReadable(to, from, func(bytes int) {
		p.note(way)
		total.Add(uint64(bytes))
	})
	if err != nil || to.CloseWrite() != nil {
		p.close()
	}
	if p.endedWays.Add(1) == 2 {
		r.finish(p)
	}
}

func (r *Relay) finish(p *pair) {
	p.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.pairs, p)
}

// Connections returns how many are open.
func (r *Relay) Connections() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pairs)
}

func (r *Relay) openPairs() []*pair {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.pairs))
}

// Review cuts the connections that Holds no longer allows.
func (r *Relay) Review() {
	for _, p := range r.openPairs() {
		if address := p.address.Load(); address != nil && !r.Holds(p.port, *address) && p.close() {
			r.Cut.Add(1)
		}
	}
}
