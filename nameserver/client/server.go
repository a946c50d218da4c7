package client

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"namesrv.dev/operator/nameserver/protocol"
)

var errTimeout = fmt.Errorf("no answer in time: %w", context.DeadlineExceeded)

// server is one listed name server, and the connection to it, which is made when needed.
type server struct {
	address string
	options Options

	// listed ends when the server leaves the list or the Client closes.
	listed context.Context
	unlist context.CancelFunc

	// slot holds the connection, or nil. Whoever has taken it out may replace it.
	slot chan *Conn
	down atomic.Bool
	line line
}

func newServer(address string, options Options) *server {
	s := &server{address: address, options: options, slot: make(chan *Conn, 1), line: line{last: make(chan struct{})}}
	s.listed, s.unlist = context.WithCancel(context.Background())
	s.slot <- nil
	close(s.line.last)
	return s
}

func (s *server) close() {
	s.unlist()
	if conn := <-s.slot; conn != nil {
		conn.Close()
	}
	s.slot <- nil
}

// call makes one request, within the timeout.
func (s *server) call(ctx context.Context, request *protocol.Command) Result {
	ctx, cancel := context.WithTimeoutCause(ctx, s.options.timeout(), errTimeout)
	defer cancel()
	reply, reused, err := s.attempt(ctx, request)
	if reused && errors.Is(err, ErrClosed) {
		// A restarted server may only now have reset the old connection. Every request is safe to repeat.
		reply, _, err = s.attempt(ctx, request)
	}
	if !errors.Is(ctx.Err(), context.Canceled) && s.listed.Err() == nil {
		s.noteHealth(err)
	}
	return s.result(reply, err)
}

// noteHealth logs once when the server stops answering, and once when it is back.
func (s *server) noteHealth(err error) {
	switch wasDown := s.down.Swap(err != nil); {
	case err != nil && !wasDown:
		s.options.Log.Error(err, "A name server does not answer", "address", s.address)
	case err == nil && wasDown:
		s.options.Log.Info("A name server answers again", "address", s.address)
	}
}

func (s *server) result(reply *protocol.Command, err error) Result {
	if reply != nil {
		err = replyError(reply)
	}
	return Result{Address: s.address, Reply: reply, Err: err}
}

func (s *server) attempt(ctx context.Context, request *protocol.Command) (reply *protocol.Command, reused bool, err error) {
	conn, reused, err := s.connect(ctx)
	if err != nil {
		return nil, false, err
	}
	if request.IsOneWay() {
		err = conn.Send(ctx, request)
	} else {
		reply, err = conn.Call(ctx, request)
	}
	if errors.Is(err, errTimeout) {
		conn.Close() // it may lead nowhere, and TCP takes minutes to find that out
	}
	return reply, reused, err
}

func (s *server) connect(ctx context.Context) (conn *Conn, reused bool, err error) {
	select {
	case conn = <-s.slot:
	case <-ctx.Done():
		return nil, false, context.Cause(ctx)
	}
	defer func() { s.slot <- conn }()
	if s.listed.Err() != nil {
		return conn, false, ErrClosed
	}
	if conn != nil && conn.open.Err() == nil {
		return conn, true, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.listed, cancel)()
	conn, err = Dial(ctx, s.address, s.options)
	return conn, false, err
}
