package transport

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/pires/go-proxyproto"
)

const (
	tlsHandshakeByte = 0x16
	greetingTimeout  = 10 * time.Second
)

// greet reads a connection's first bytes, and gets past a PROXY prefix and a TLS handshake.
// A frame starts with its size, whose first byte is too small to be taken for either.
func (c *Conn) greet() error {
	if err := c.fill(); err != nil {
		return err
	}
	if first := c.in.unread(); startsLike(first, "PROXY ") || startsLike(first, string(proxyproto.SIGV2)) {
		if err := c.readProxyPrefix(); err != nil {
			return err
		}
	}
	switch first, guest := c.in.unread(), c.server.options.Guest; {
	case guest != nil && first[0] == guest.FirstByte:
		c.in.handled++
		if err := guest.Serve(c.rewind()); err != nil {
			return refusal{err, WrongProtocol}
		}
		return io.EOF
	case first[0] == tlsHandshakeByte:
		return c.startTLS()
	case int(first[0])<<24 > c.server.options.Limits.FrameBytes && first[0] >= '\t':
		return refusal{fmt.Errorf("not RocketMQ remoting: it looks like %s", describe(first)), WrongProtocol}
	case c.server.options.RequireTLS:
		return refusal{errors.New("a plain connection, but tls.server.mode is enforcing"), TLSRefused}
	}
	return nil
}

func startsLike(data []byte, signature string) bool {
	n := min(len(data), len(signature))
	return string(data[:n]) == signature[:n]
}

func describe(first []byte) string {
	switch {
	case bytes.HasPrefix(first, []byte("PRI * HTTP/2")):
		return "gRPC or HTTP/2 (gRPC clients need a RocketMQ proxy)"
	case bytes.Contains(first, []byte(" HTTP/1")):
		return "HTTP"
	case bytes.HasPrefix(first, []byte("SSH-")):
		return "SSH"
	}
	return fmt.Sprintf("%.16q", first)
}

func (c *Conn) readProxyPrefix() error {
	timeout := time.AfterFunc(greetingTimeout, c.close)
	reader := bufio.NewReader(c.rewind())
	header, err := proxyproto.Read(reader)
	timeout.Stop()
	if err != nil {
		return refusal{fmt.Errorf("bad PROXY prefix: %w", err), WrongProtocol}
	}
	if header.SourceAddr != nil && c.isTrustedProxy() {
		c.peerMu.Lock()
		c.peer = header.SourceAddr
		c.peerMu.Unlock()
	}
	rest, _ := reader.Peek(reader.Buffered())
	if len(rest) == 0 {
		return c.fill()
	}
	c.in = inbox{data: bytes.Clone(rest)}
	return nil
}

func (c *Conn) isTrustedProxy() bool {
	from, err := netip.ParseAddrPort(c.socket.RemoteAddr().String())
	return err == nil && slices.ContainsFunc(c.server.options.TrustedProxies, func(network netip.Prefix) bool {
		return network.Contains(from.Addr().Unmap())
	})
}

// rewind takes back what the inbox has read, and returns the socket as if it had not.
func (c *Conn) rewind() net.Conn {
	unread := c.in.unread()
	c.in = inbox{}
	return replay(c.socket, unread)
}

// replay returns conn with the bytes that were already read from it put back.
func replay(conn net.Conn, read []byte) net.Conn {
	return replayed{conn, io.MultiReader(bytes.NewReader(read), conn)}
}

type replayed struct {
	net.Conn
	reader io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.reader.Read(p) }
