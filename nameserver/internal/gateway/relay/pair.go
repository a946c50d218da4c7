package relay

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

type direction bool

const (
	fromClient direction = true
	fromBroker direction = false
)

// pair is a client's connection, and the one made for it.
type pair struct {
	client  *net.TCPConn
	port    int
	address atomic.Pointer[string] // nil until the client has spoken

	// moved is set by any byte, and cleared by whoever watches for silence. That spares reading a clock.
	moved atomic.Bool
	// awaitsAnswer is set while the last bytes were the client's.
	awaitsAnswer atomic.Bool
	endedWays    atomic.Int32
	silence      time.Duration // the sweeper's

	mu     sync.Mutex
	broker Stream
	closed bool
}

func (p *pair) peer() string { return p.client.RemoteAddr().String() }

func (p *pair) note(way direction) {
	p.moved.Store(true)
	p.awaitsAnswer.Store(way == fromClient)
}

func (p *pair) attach(broker Stream) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.broker = broker; p.closed {
		broker.Close()
	}
}

// close reports whether it was open.
func (p *pair) close() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	p.closed = true
	p.client.Close()
	if p.broker != nil {
		p.broker.Close()
	}
	return true
}
