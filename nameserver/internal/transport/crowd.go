package transport

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
)

// descriptors returns how many files the process may open, and how many of them are kept back from remoting
// connections, so that probes, peers and files still work in a flood.
func descriptors() (allowed, spare int) {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for a bad argument
	allowed = int(min(limit.Cur, 1<<30))
	return allowed, min(allowed/4, 512)
}

// DescriptorsForConnections is the most that remoting connections may take.
func DescriptorsForConnections() int {
	allowed, spare := descriptors()
	return allowed - spare
}

// LimitHTTP keeps an HTTP port to half of the spare descriptors. When it is full, a new connection takes the place of the
// oldest from the host that has most. To refuse it instead would let any flood fail the probes.
func (s *Server) LimitHTTP(listener net.Listener) net.Listener {
	_, spare := descriptors()
	return &crowdedListener{Listener: listener, server: s, limit: spare / 2}
}

type crowdedListener struct {
	net.Listener
	server *Server
	limit  int

	mu   sync.Mutex
	open []*counted // oldest first
}

type counted struct {
	net.Conn
	host     netip.Addr
	listener *crowdedListener
}

func (l *crowdedListener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn := &counted{socket, socket.RemoteAddr().(*net.TCPAddr).AddrPort().Addr(), l}
	if displaced := l.admit(conn); displaced != nil {
		l.server.Refuse(displaced.RemoteAddr().String(), TooManyConnections, fmt.Errorf("the HTTP port's limit is %d", l.limit))
		displaced.Close()
	}
	return conn, nil
}

func (l *crowdedListener) admit(conn *counted) (displaced *counted) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open = append(l.open, conn); len(l.open) <= l.limit {
		return nil
	}
	held := map[netip.Addr]int{}
	for _, c := range l.open {
		held[c.host]++
	}
	return slices.MaxFunc(l.open, func(a, b *counted) int { return held[a.host] - held[b.host] })
}

func (c *counted) Close() error {
	l := c.listener
	l.mu.Lock()
	l.open = slices.DeleteFunc(l.open, func(other *counted) bool { return other == c })
	l.mu.Unlock()
	return c.Conn.Close()
}
