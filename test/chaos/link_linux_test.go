package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// link is a broker's connection to one replica. As Java does, it closes when a request times out, and dials when next used.
type link struct {
	broker  *broker
	to      host
	life    context.Context
	timeout time.Duration
	// last is closed when the latest request is done. The world's lock guards it, or the broker is quiet.
	last chan struct{}

	mu   sync.Mutex
	conn *client.Conn
}

func newLink(life context.Context, b *broker, to host) *link {
	l := &link{broker: b, to: to, life: life, timeout: b.w.timeout, last: make(chan struct{})}
	close(l.last)
	return l
}

// send keeps requests in order.
func (l *link) send(command *protocol.Command, done func(error)) {
	ctx, cancel := context.WithTimeout(l.life, l.timeout)
	before, this := l.last, make(chan struct{})
	l.last = this
	l.broker.w.background.Go(func() {
		defer close(this)
		defer cancel()
		<-before
		done(l.call(ctx, command))
	})
}

func (l *link) call(ctx context.Context, command *protocol.Command) error {
	conn, err := l.connect(ctx)
	if err != nil {
		return err
	}
	reply, err := conn.Call(ctx, command)
	if errors.Is(err, context.DeadlineExceeded) {
		w := l.broker.w
		w.record(func() { w.gaveUp[l.to] = append(w.gaveUp[l.to], span{w.now(), w.now()}) })
		conn.Close()
	}
	if err == nil && reply.Code != protocol.Success {
		return fmt.Errorf("code %d: %s", reply.Code, reply.Remark)
	}
	return err
}

func (l *link) sendOneWay(command *protocol.Command) {
	l.broker.w.background.Go(func() {
		ctx, cancel := context.WithTimeout(l.life, heartbeat)
		defer cancel()
		if conn, err := l.connect(ctx); err == nil {
			_ = conn.Send(ctx, command) // a broker cannot tell either
		}
	})
}

func (l *link) connect(ctx context.Context) (*client.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		select {
		case <-l.conn.Done():
		default:
			return l.conn, nil
		}
	}
	conn, err := l.broker.w.dial(ctx, brokers, l.to)
	if err == nil {
		l.conn = conn
		context.AfterFunc(l.life, func() { conn.Close() })
	}
	return conn, err
}
