package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"
)

// WithOptionalTLS returns a listener whose connections are TLS if the client begins with a
// handshake, and plain otherwise, so that one HTTP port can serve both.
func WithOptionalTLS(listener net.Listener, config *tls.Config) net.Listener {
	s := &sniffer{Listener: listener, config: config, sniffed: make(chan net.Conn)}
	s.open, s.cancel = context.WithCancel(context.Background())
	go s.acceptAll()
	return s
}

type sniffer struct {
	net.Listener
	config  *tls.Config
	sniffed chan net.Conn
	open    context.Context
	cancel  context.CancelFunc
}

func (s *sniffer) acceptAll() {
	for {
		switch conn, err := s.Listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(AcceptBackoff)
		default:
			go s.sniff(conn)
		}
	}
}

func (s *sniffer) sniff(socket net.Conn) {
	ctx, cancel := context.WithTimeout(s.open, greetingTimeout)
	defer cancel()
	spare := context.AfterFunc(ctx, func() { _ = socket.Close() })
	first := make([]byte, 1)
	if _, err := socket.Read(first); err != nil || !spare() {
		return
	}
	conn := replay(socket, first)
	if first[0] == tlsHandshakeByte {
		conn = tls.Server(conn, s.config)
	}
	select {
	case s.sniffed <- conn:
	case <-s.open.Done():
		_ = socket.Close()
	}
}

func (s *sniffer) Accept() (net.Conn, error) {
	select {
	case conn := <-s.sniffed:
		return conn, nil
	case <-s.open.Done():
		return nil, net.ErrClosed
	}
}

func (s *sniffer) Close() error {
	s.cancel()
	return s.Listener.Close()
}
