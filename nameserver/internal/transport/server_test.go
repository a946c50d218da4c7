package transport_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/internal/transport"
	"namesrv.dev/operator/nameserver/protocol"
)

// What the test's handler does, by request code.
const (
	echo protocol.Code = iota
	panics
	panicsLater
	waits
)

type echoes struct {
	release chan struct{}
	waiting atomic.Int32
}

func (e *echoes) Closed(*transport.Conn) {}

func (e *echoes) Handle(conn *transport.Conn, request, reply *protocol.Command) {
	switch reply.Body = append(reply.Body, request.Body...); request.Code {
	case panics:
		panic("a fault")
	case panicsLater:
		conn.Later(request, reply, func(context.Context, *protocol.Command, *protocol.Command) { panic("a fault") })
	case waits:
		conn.Later(request, reply, func(context.Context, *protocol.Command, *protocol.Command) {
			e.waiting.Add(1)
			<-e.release
		})
	}
}

var _ = Describe("The server", func() {
	var (
		handler *echoes
		address string
		stop    context.CancelFunc
	)
	BeforeEach(func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		handler, address = &echoes{release: make(chan struct{})}, listener.Addr().String()
		server := transport.NewServer(handler, transport.Options{Log: logr.Discard(), Limits: transport.Limits{
			FrameBytes: 8 << 20, HeaderBytes: 1 << 10, Connections: 100, BytesInFlight: 1 << 20, QueuedBytes: 64 << 20,
		}})
		ctx, cancel := context.WithCancel(context.Background())
		var serving sync.WaitGroup
		serving.Go(func() { server.Serve(ctx, listener) })
		stop = cancel
		DeferCleanup(func() {
			cancel()
			serving.Wait()
		})
	})
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		return conn
	}
	send := func(conn net.Conn, request protocol.Command) {
		Expect(conn.Write(request.Append(nil))).Error().NotTo(HaveOccurred())
	}
	receive := func(conn net.Conn) (*protocol.Command, error) { return protocol.Read(conn, 16<<20) }

	DescribeTable("finds frames of every size, however the stream is cut", func(piece int) {
		conn, sizes := dial(), []int{1, 100, 160, 300, 3990, 4000, 4096, 5000, 1, 40_000, 300_000, 2}
		var stream []byte
		for i, size := range sizes {
			stream = (&protocol.Command{Opaque: int32(i), Body: bytes.Repeat([]byte{byte(i)}, size)}).Append(stream)
		}
		go func() {
			_, _ = io.CopyBuffer(struct{ io.Writer }{conn}, io.LimitReader(bytes.NewReader(stream), 1<<30), make([]byte, piece))
		}()
		for i, size := range sizes {
			Expect(receive(conn)).To(And(HaveField("Opaque", int32(i)), HaveField("Body", bytes.Repeat([]byte{byte(i)}, size))))
		}
	}, Entry("in 7 bytes", 7), Entry("in 1,000", 1000), Entry("not at all", 1<<20))

	It("finishes frames that together, and each alone, are over the budget", func() {
		var senders sync.WaitGroup
		for i := range 8 {
			conn, body := dial(), bytes.Repeat([]byte{byte(i)}, 2<<20)
			senders.Go(func() {
				defer GinkgoRecover()
				send(conn, protocol.Command{Body: body})
				Expect(receive(conn)).To(HaveField("Body", body))
			})
		}
		senders.Wait()
	})

	DescribeTable("loses only the request that panics", func(code protocol.Code) {
		conn := dial()
		send(conn, protocol.Command{Code: code, Body: []byte("half a reply")})
		Expect(receive(conn)).To(And(HaveField("Code", protocol.SystemError), HaveField("Body", BeEmpty())))
		send(conn, protocol.Command{Code: echo})
		Expect(receive(conn)).To(HaveField("Code", protocol.Success))
	}, Entry("at once", panics), Entry("later", panicsLater))

	It("lets requests pass one that waits, and says busy when too many do", func() {
		conn := dial()
		defer close(handler.release)
		for i := range int32(257) {
			send(conn, protocol.Command{Code: waits, Opaque: i})
		}
		send(conn, protocol.Command{Code: echo, Opaque: -1})
		Expect(receive(conn)).To(And(HaveField("Opaque", int32(256)), HaveField("Code", protocol.SystemBusy)))
		Expect(receive(conn)).To(And(HaveField("Opaque", int32(-1)), HaveField("Code", protocol.Success)))
	})

	It("answers a request in flight before it closes its connection", func() {
		busy, idle := dial(), dial()
		send(idle, protocol.Command{Code: echo})
		Expect(receive(idle)).Error().NotTo(HaveOccurred())
		send(busy, protocol.Command{Code: waits})
		Eventually(handler.waiting.Load, time.Minute).Should(BeEquivalentTo(1))
		stop()
		Expect(receive(idle)).Error().To(MatchError(io.EOF))
		close(handler.release)
		Expect(receive(busy)).To(HaveField("Code", protocol.Success))
		Expect(receive(busy)).Error().To(MatchError(io.EOF))
	})
})
