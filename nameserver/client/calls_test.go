package client_test

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// patient options make a spec that waits for a timeout fail, not pass slowly.
var patient = client.Options{Timeout: time.Hour}

func fakeAddress(script testbed.Script) func() string {
	return func() string { return testbed.StartFake(script).Address }
}

var _ = Describe("A read", func() {
	lookup := &protocol.Command{Code: protocol.GetRoute}

	DescribeTable("moves on from a server that", func(ctx context.Context, badAddress func() string) {
		file := testbed.File(badAddress())
		c := testbed.Follow(client.FromFile(file), patient) // alone in the list, it becomes the preferred one
		testbed.Rewrite(file, c.Addresses()[0]+";"+testbed.StartFake(testbed.Accept).Address)
		Eventually(c.Addresses).Should(HaveLen(2))
		Expect(c.Call(ctx, lookup)).To(HaveField("Code", protocol.Success))
	},
		Entry("is down", testbed.DeadAddress, SpecTimeout(time.Minute)),
		Entry("hangs", testbed.HungAddress, SpecTimeout(time.Minute)),
		Entry("hangs up", fakeAddress(testbed.HangUp), SpecTimeout(time.Minute)),
		Entry("is not ready", fakeAddress(testbed.Refuse(protocol.SystemError, "not ready"))),
		Entry("is busy", fakeAddress(testbed.Refuse(protocol.SystemBusy, "busy"))),
		Entry("is going away", fakeAddress(testbed.Refuse(protocol.GoAway, "go away"))),
	)

	It("stays with the server that answered", func(ctx context.Context) {
		busy := testbed.StartFake(testbed.Refuse(protocol.SystemBusy, "busy"))
		c := testbed.Connect(patient, busy.Address, testbed.StartFake(testbed.Accept).Address)
		for range 50 {
			Expect(c.Call(ctx, lookup)).Error().NotTo(HaveOccurred())
		}
		Expect(len(busy.Requests())).To(BeNumerically("<", 10), "only a slow answer sends it back")
	})

	It("names every server when none answers", func(ctx context.Context) {
		dead, hung := testbed.DeadAddress(), testbed.HungAddress()
		_, err := testbed.Connect(client.Options{Timeout: 200 * time.Millisecond}, dead, hung).Call(ctx, lookup)
		Expect(err).To(MatchError(context.DeadlineExceeded))
		Expect(err).To(MatchError(And(ContainSubstring(dead), ContainSubstring(hung+": no answer in time"))))
	})

	It("gives a refusal as a typed error", func(ctx context.Context) {
		_, err := testbed.Connect(patient, testbed.StartFake(testbed.Refuse(protocol.NoPermission, "no")).Address).Call(ctx, lookup)
		Expect(err).To(MatchError(client.ErrDenied))
		refusal, _ := errors.AsType[*client.ReplyError](err)
		Expect(refusal).To(Equal(&client.ReplyError{Code: protocol.NoPermission, Remark: "no"}))
	})

	It("costs no failure when the old connection turns out to be dead", func(ctx context.Context) {
		var requests atomic.Int32
		c := testbed.Connect(patient, testbed.StartFake(func(conn *testbed.FakeConn, _, _ *protocol.Command) {
			if requests.Add(1) == 2 {
				conn.HangUp()
			}
		}).Address)
		Expect(c.Call(ctx, lookup)).Error().NotTo(HaveOccurred())
		Expect(c.Call(ctx, lookup)).Error().NotTo(HaveOccurred())
	})

	It("ends with its context", func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(testbed.Connect(patient, testbed.HungAddress()).Call(ctx, lookup)).Error().To(MatchError(context.DeadlineExceeded))
	})

	It("fails once the client is closed", func(ctx context.Context) {
		c := testbed.Connect(patient, testbed.StartFake(testbed.Accept).Address)
		Expect(c.Close()).To(Succeed())
		Expect(c.Call(ctx, lookup)).Error().To(MatchError(client.ErrClosed))
	})
})

var _ = Describe("A write", func() {
	It("reaches the servers that are up, and reports on each", func(ctx context.Context) {
		up, dead := testbed.StartReplica().Address, testbed.DeadAddress()
		results, err := testbed.Connect(patient, dead, up).PutKV(ctx, "space", "key", "value")
		Expect(err).To(MatchError(ContainSubstring(dead)))
		Expect(results).To(ConsistOf(client.WriteResult{Address: up}, And(HaveField("Address", dead), HaveField("Err", HaveOccurred()))))
		Expect(testbed.Connect(patient, up).GetKV(ctx, "space", "key")).To(Equal("value"))
	})

	It("keeps its place in line at each server, and waits for no other", func(ctx context.Context) {
		fake := testbed.StartFake(testbed.Accept)
		c := testbed.Connect(patient, testbed.HungAddress(), fake.Address)
		var sent []protocol.Code
		for code := range protocol.Code(100) {
			c.Broadcast(ctx, &protocol.Command{Code: code})
			sent = append(sent, code)
		}
		Eventually(fake.Codes).Should(Equal(sent))
	})

	It("is signed", func(ctx context.Context) {
		address := testbed.StartReplica(testbed.Account("admin", "the-secret")).Address
		put := func(options client.Options) error {
			_, err := testbed.Connect(options, address).PutKV(ctx, "space", "key", "value")
			return err
		}
		Expect(put(client.Options{AccessKey: "admin", SecretKey: "the-secret"})).To(Succeed())
		Expect(put(client.Options{AccessKey: "admin", SecretKey: "wrong"})).To(MatchError(client.ErrDenied))
		Expect(put(client.Options{})).To(MatchError(client.ErrDenied))
	})
})
