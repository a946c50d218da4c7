package client_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("A connection", func() {
	var (
		conn   *client.Conn
		server net.Conn
	)
	BeforeEach(func(ctx context.Context) {
		listener := testbed.Listen()
		var err error
		conn, err = client.Dial(ctx, listener.Addr().String(), client.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(conn.Close)
		server, err = listener.Accept()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { server.Close() })
	})
	receive := func() *protocol.Command {
		GinkgoHelper()
		request, err := protocol.Read(server, 1<<30)
		Expect(err).NotTo(HaveOccurred())
		return request
	}
	echo := func(request *protocol.Command) {
		GinkgoHelper()
		request.Flag = protocol.FlagReply
		Expect(server.Write(request.Append(nil))).Error().NotTo(HaveOccurred())
	}
	call := func(ctx context.Context, request *protocol.Command) <-chan error {
		outcome := make(chan error, 1)
		go func() {
			_, err := conn.Call(ctx, request)
			outcome <- err
		}()
		return outcome
	}

	It("sends a request as it was given, and leaves it unchanged", func(ctx context.Context) {
		request := &protocol.Command{Code: 7, Encoding: protocol.Binary, Language: protocol.LanguageGo, Version: 317, Body: []byte("b")}
		request.Fields.Set("key", "value")
		expected := request.Clone()
		Expect(conn.Send(ctx, request)).To(Succeed())
		Expect(request).To(Equal(expected))

		expected.Opaque, expected.Flag = 1, protocol.FlagOneWay
		Expect(receive()).To(Equal(expected))
	})

	It("fills in a missing version", func(ctx context.Context) {
		Expect(conn.Send(ctx, &protocol.Command{})).To(Succeed())
		Expect(receive().Version).To(Equal(protocol.CurrentVersion))
	})

	It("pairs replies that come in any order", func(ctx context.Context) {
		var callers sync.WaitGroup
		var requests []*protocol.Command
		for i := range 50 {
			callers.Go(func() {
				defer GinkgoRecover()
				Expect(conn.Call(ctx, &protocol.Command{Remark: fmt.Sprint(i)})).To(HaveField("Remark", fmt.Sprint(i)))
			})
			requests = append(requests, receive())
		}
		for _, request := range slices.Backward(requests) {
			echo(request)
		}
		callers.Wait()
	})

	It("stays whole when a caller gives up in the middle of a large request", func(ctx context.Context) {
		large := &protocol.Command{Body: make([]byte, 16<<20)}
		impatient, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		Expect(conn.Call(impatient, large)).Error().To(MatchError(context.DeadlineExceeded))

		outcome := call(ctx, &protocol.Command{Code: 7})
		next := receive()
		for ; next.Code != 7; next = receive() {
			next.Body = nil
			echo(next) // too late
		}
		echo(next)
		Eventually(outcome).Should(Receive(Succeed()))
	})

	It("delivers a reply that is followed by a hang-up", func(ctx context.Context) {
		outcome := call(ctx, &protocol.Command{})
		echo(receive())
		Expect(server.Close()).To(Succeed())
		Eventually(outcome).Should(Receive(Succeed()))
	})

	DescribeTable("fails its calls with ErrClosed", func(ctx context.Context, end func()) {
		outcome := call(ctx, &protocol.Command{})
		receive()
		end()
		Eventually(outcome).Should(Receive(MatchError(client.ErrClosed)))
		Expect(conn.Done()).To(BeClosed())
		Expect(conn.Send(ctx, &protocol.Command{})).To(MatchError(client.ErrClosed))
	},
		Entry("when it is closed", func() { conn.Close() }),
		Entry("when the server hangs up", func() { server.Close() }),
		Entry("when the server speaks another protocol", func() { fmt.Fprint(server, "HTTP/1.1 400 Bad Request\r\n\r\n") }),
	)
})
