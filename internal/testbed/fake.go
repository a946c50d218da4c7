package testbed

import (
	"context"
	"net"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"

	"namesrv.dev/operator/nameserver/protocol"
)

// Script fills in the reply to a request. The reply starts as an empty success.
type Script func(conn *FakeConn, request, reply *protocol.Command)

// FakeConn is a Fake's end of a connection.
type FakeConn struct{ socket *net.TCPConn }

// HangUp closes the connection as the peer sees it. Requests on their way are still kept.
func (c *FakeConn) HangUp() { _ = c.socket.CloseWrite() }

// Accept answers every request with an empty success.
func Accept(*FakeConn, *protocol.Command, *protocol.Command) {}

// HangUp is what a cold replica does with a read.
func HangUp(conn *FakeConn, _, _ *protocol.Command) { conn.HangUp() }

// Refuse answers every request with an error.
func Refuse(code protocol.Code, remark string) Script {
	return func(_ *FakeConn, _, reply *protocol.Command) { reply.Code, reply.Remark = code, remark }
}

// Fake is a server that follows a script, and keeps what it was sent.
type Fake struct {
	Address string
	// Stop closes its port and its connections, as the death of a process does.
	Stop func()

	mu       sync.Mutex
	script   Script
	requests []*protocol.Command
	closes   int
}

// StartFake starts a server that follows script.
func StartFake(script Script) *Fake { return startFakeOn(Listen(), script) }

func startFakeOn(listener net.Listener, script Script) *Fake {
	f := &Fake{Address: listener.Addr().String(), script: script}
	f.Stop = Background(func(ctx context.Context) {
		context.AfterFunc(ctx, func() { listener.Close() })
		var serving sync.WaitGroup
		defer serving.Wait()
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer GinkgoRecover()
				f.serve(ctx, socket)
			})
		}
	})
	return f
}

// Play changes the script.
func (f *Fake) Play(script Script) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.script = script
}

func (f *Fake) serve(ctx context.Context, socket net.Conn) {
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	defer socket.Close()
	for {
		request, err := protocol.Read(socket, maxFrameBytes)
		if err != nil {
			break
		}
		reply := &protocol.Command{
			Encoding: request.Encoding, Version: protocol.CurrentVersion, Opaque: request.Opaque, Flag: protocol.FlagReply,
		}
		f.record(request)(&FakeConn{socket.(*net.TCPConn)}, request, reply)
		if !request.IsOneWay() {
			_, _ = socket.Write(reply.Append(nil)) // fails after a hang-up
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closes++
}

func (f *Fake) record(request *protocol.Command) Script {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, request.Clone())
	return f.script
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
