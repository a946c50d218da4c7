package transport

import (
	"crypto/tls"
	"errors"
	"net"
	"runtime"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/yield"
)

// handshakes lets a crowd of TLS clients compute in turn. Left to Go's scheduler, every lookup would wait behind all of them.
type handshakes struct {
	// newcomers is a queue of one, so that a handshake that has been answered passes those that have not.
	newcomers sync.Mutex
	turns     chan *yield.Pacer
}

func newHandshakes() *handshakes {
	h := &handshakes{turns: make(chan *yield.Pacer, max(1, runtime.GOMAXPROCS(0)/2))}
	for range cap(h.turns) {
		h.turns <- new(yield.Pacer)
	}
	return h
}

func (c *Conn) startTLS() error {
	if c.server.options.TLS == nil {
		return refusal{errors.New("a TLS handshake, but TLS is disabled"), TLSRefused}
	}
	socket := &takingTurns{Conn: c.rewind(), handshakes: c.server.handshakes, patience: greetingTimeout}
	secured := tls.Server(socket, c.server.options.TLS)
	err := secured.Handshake()
	if socket.finish(); err != nil {
		return refusal{err, TLSRefused}
	}
	c.stream = secured
	return nil
}

// takingTurns is a socket whose handshake holds a turn at all times but while it waits for the peer.
type takingTurns struct {
	net.Conn
	handshakes *handshakes // nil once the handshake is over
	turn       *yield.Pacer
	isAnswered bool
	// patience is what is left of the peer's time. Waiting for a turn uses none of it.
	patience time.Duration
}

func (t *takingTurns) Read(data []byte) (int, error) {
	if t.handshakes == nil {
		return t.Conn.Read(data)
	}
	return t.withoutTurn(t.Conn.Read, data)
}

func (t *takingTurns) Write(data []byte) (int, error) {
	if t.handshakes == nil {
		return t.Conn.Write(data)
	}
	t.isAnswered = true
	return t.withoutTurn(t.Conn.Write, data)
}

func (t *takingTurns) withoutTurn(transfer func([]byte) (int, error), data []byte) (int, error) {
	t.endTurn()
	began := time.Now()
	_ = t.SetDeadline(began.Add(t.patience)) // fails only if the transfer will too
	n, err := transfer(data)
	if t.patience -= time.Since(began); err == nil {
		t.awaitTurn()
	}
	return n, err
}

func (t *takingTurns) awaitTurn() {
	if !t.isAnswered {
		t.handshakes.newcomers.Lock()
		defer t.handshakes.newcomers.Unlock()
	}
	t.turn = <-t.handshakes.turns
	t.turn.Yield()
}

func (t *takingTurns) endTurn() {
	if t.turn != nil {
		t.handshakes.turns <- t.turn
		t.turn = nil
	}
}

func (t *takingTurns) finish() {
	t.endTurn()
	t.handshakes = nil
	_ = t.SetDeadline(time.Time{}) // fails only if the next read will too
}
