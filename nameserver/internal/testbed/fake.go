package testbed

import (
	"context"
	"slices"
	"sync"

	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// Script fills in the reply to a request. The reply starts as an empty success.
type Script func(conn *transport.Conn, request, reply *protocol.Command)

// Accept answers every request with an empty success.
func Accept(*transport.Conn, *protocol.Command, *protocol.Command) {}

// HangUp is what a cold replica does with a read.
func HangUp(conn *transport.Conn, _, _ *protocol.Command) { conn.HangUp() }

// Refuse answers every request with an error.
func Refuse(code protocol.Code, remark string) Script {
	return func(_ *transport.Conn, _, reply *protocol.Command) { transport.Fail(reply, code, remark) }
}

// Fake is a server that follows a script, and keeps what it was sent.
type Fake struct {
	Address string

	mu       sync.Mutex
	script   Script
	requests []*protocol.Command
	closes   int
}

// StartFake starts a server that follows script.
func StartFake(script Script) *Fake {
	const plenty = 1 << 24
	listener := Listen()
	f := &Fake{Address: listener.Addr().String(), script: script}
	server := transport.NewServer(f, transport.Options{Limits: transport.Limits{
		FrameBytes: plenty, HeaderBytes: plenty, Connections: plenty, BytesInFlight: plenty, QueuedBytes: plenty,
	}})
	Background(func(ctx context.Context) { server.Serve(ctx, listener) })
	return f
}

// Play changes the script.
func (f *Fake) Play(script Script) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.script = script
}

// Handle implements transport.Handler.
func (f *Fake) Handle(conn *transport.Conn, request, reply *protocol.Command) {
	f.mu.Lock()
	f.requests = append(f.requests, request.Clone())
	script := f.script
	f.mu.Unlock()
	script(conn, request, reply)
}

// Closed implements transport.Handler.
func (f *Fake) Closed(*transport.Conn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closes++
}

// Closes returns how many connections have ended.
func (f *Fake) Closes() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.closes
}

// Requests returns what it was sent, oldest first.
func (f *Fake) Requests() []*protocol.Command {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Codes returns the codes of Requests.
func (f *Fake) Codes() (codes []protocol.Code) {
	for _, request := range f.Requests() {
		codes = append(codes, request.Code)
	}
	return codes
}
