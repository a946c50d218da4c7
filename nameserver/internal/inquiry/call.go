package inquiry

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// Neither request changes a broker.
const (
	getAllTopicConfig protocol.Code = 21
	getBrokerConfig   protocol.Code = 26
)

const (
	answerTime = 3 * time.Second
	topicsTime = 15 * time.Second
	// maxConfigBytes is fifty times what a 5.5.0 broker sends.
	maxConfigBytes = 1 << 20
)

// errDeclined is for a broker that is there, but will not say.
var errDeclined = errors.New("it declines")

// Refuses reports whether a broker's address refuses a connection. It sends nothing.
func Refuses(ctx context.Context, addr string) bool {
	conn, err := Dial(ctx, addr)
	if err == nil {
		conn.Close()
	}
	return isRefusal(err)
}

func isRefusal(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }

// Dial connects to an address as brokers write it.
func Dial(ctx context.Context, addr string) (net.Conn, error) {
	if i := strings.LastIndexByte(addr, ':'); i >= 0 { // brokers put no brackets round an IPv6 address
		addr = net.JoinHostPort(strings.Trim(addr[:i], "[]"), addr[i+1:])
	}
	return (&net.Dialer{Timeout: answerTime}).DialContext(ctx, "tcp", addr)
}

// Call sends a broker one request whose reply is small, and returns that if it is a success.
func Call(ctx context.Context, addr string, request protocol.Command, config *tls.Config, onlyTLS bool) (*protocol.Command, error) {
	conn, reply, err := connect(ctx, addr, request, config, onlyTLS)
	if err == nil {
		conn.Close()
	}
	return reply, err
}

// connect returns a connection to a broker and its reply to a first request. A broker that enforces TLS hangs up on the first try.
func connect(ctx context.Context, addr string, first protocol.Command, config *tls.Config, onlyTLS bool) (conn net.Conn, reply *protocol.Command, err error) {
	for _, secure := range []bool{onlyTLS, true} {
		if conn, err = Dial(ctx, addr); err != nil {
			break
		}
		if secure {
			conn = tls.Client(conn, config)
		}
		if reply, err = call(ctx, conn, first, answerTime, maxConfigBytes, new(bytes.Buffer)); err == nil {
			return conn, reply, nil
		}
		if conn.Close(); secure || !isHangUp(err) {
			break
		}
	}
	return nil, nil, err
}

func isHangUp(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) }

// call returns a reply that shares memory with frame.
func call(ctx context.Context, conn net.Conn, request protocol.Command, timeout time.Duration, maxBytes int, frame *bytes.Buffer) (*protocol.Command, error) {
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request.Version, request.Opaque = protocol.CurrentVersion, int32(request.Code)
	_ = conn.SetDeadline(time.Now().Add(timeout)) // fails only if the write will too
	if _, err := conn.Write(request.Append(nil)); err != nil {
		return nil, err
	}
	reply, err := readReply(conn, maxBytes, frame)
	switch {
	case err != nil:
		return nil, err
	case !reply.IsReply() || reply.Opaque != request.Opaque:
		return nil, errors.New("it does not reply as a broker does")
	case reply.Code == protocol.SystemBusy:
		return nil, errors.New("it is busy")
	case reply.Code != protocol.Success:
		return nil, fmt.Errorf("%w, with code %d: %.200q", errDeclined, reply.Code, reply.Remark)
	}
	return reply, nil
}

func readReply(conn net.Conn, maxBytes int, frame *bytes.Buffer) (*protocol.Command, error) {
	frame.Reset()
	if _, err := io.CopyN(frame, conn, protocol.PrefixSize); err != nil {
		return nil, err
	}
	prefix, err := protocol.ParsePrefix(frame.Bytes())
	if err != nil {
		return nil, err
	}
	if prefix.FrameSize > maxBytes {
		return nil, fmt.Errorf("its reply of %d bytes is over the limit of %d", prefix.FrameSize, maxBytes)
	}
	frame.Grow(prefix.FrameSize + bytes.MinRead)
	if _, err := io.CopyN(frame, conn, int64(prefix.FrameSize-protocol.PrefixSize)); err != nil {
		return nil, err
	}
	reply := new(protocol.Command)
	return reply, reply.Decode(frame.Bytes())
}
