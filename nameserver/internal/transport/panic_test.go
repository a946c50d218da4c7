package transport_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

type panicking struct{}

func (panicking) Handle(conn *transport.Conn, request, reply *protocol.Command) {
	switch request.Code {
	case protocol.GetRoute:
		panic("at once")
	case protocol.PutKVConfig:
		conn.Later(request, reply, func(context.Context, *protocol.Command, *protocol.Command) { panic("later") })
	}
}

func (panicking) Closed(*transport.Conn) {}

var _ = It("loses only that request to a panic", func() {
	const plenty = 1 << 24
	listener := Listen()
	server := transport.NewServer(panicking{}, transport.Options{Limits: transport.Limits{
		FrameBytes: plenty, HeaderBytes: plenty, Connections: plenty, BytesInFlight: plenty, QueuedBytes: plenty,
	}})
	Background(func(ctx context.Context) { server.Serve(ctx, listener) })

	wire := Dial(listener.Addr().String())
	Expect(wire.Call(Lookup("orders"))).To(BeAnswered(protocol.SystemError, "internal error"))
	Expect(wire.Call(PutKV("key", "value"))).To(BeAnswered(protocol.SystemError, "internal error"))
	Expect(wire.Call(Request(protocol.GetClusterInfo))).To(BeAccepted())
})
