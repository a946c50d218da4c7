// Package limits_test floods the real program, under a memory cap, while a healthy broker and client use it.
package limits_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	mebibyte = 1 << 20
	// memoryCap is half of what the operator gives a pod. Go's own limit is 85% of it, as there.
	memoryCap = 256 * mebibyte
)

func TestLimits(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Patience)
	RunSpecs(t, "Survival")
}

var program Binary

var _ = BeforeSuite(func() { program = Build() })

// serve starts the program with a broker and a client, who must be served until the spec ends.
func serve(replica *Replica, launcher ...string) *Process {
	// The data limit ends a runaway. It counts address space that Go has given back, so the cap itself is checked below.
	capped := []string{"env", fmt.Sprint("GOMEMLIMIT=", memoryCap*85/100), "prlimit", fmt.Sprint("--data=", 4*memoryCap)}
	server := program.Run(replica, slices.Concat(launcher, capped)...)

	// The tables take turns, so that every registration is decoded.
	topics := Names(1000)
	broker := keepAsking(server, "broker", 100*time.Millisecond, Registration("healthy", topics...), Registration("healthy", topics[1:]...))
	broker.awaitReply()
	client := keepAsking(server, "client", 10*time.Millisecond, Lookup("orders"))
	DeferCleanup(func() {
		broker.awaitReply()
		client.awaitReply()
		Expect(server.Routed()).To(ContainElement("healthy.invalid:10911"), "a new client is served afterwards")
		Expect(server.Log("Broker left", "broker=healthy")()).To(BeEmpty())
		Expect(server.Session).NotTo(gexec.Exit())
		peak := PeakMemory(server.Session)
		AddReportEntry("cost", fmt.Sprintf("peak %d MiB; longest wait of the broker %s, of the client %s",
			peak/mebibyte, broker.longest(), client.longest()))
		Expect(peak).To(BeNumerically("<", memoryCap))
	})
	return server
}

type user struct{ replies, longestWait atomic.Int64 }

func keepAsking(server *Process, who string, pause time.Duration, requests ...*protocol.Command) *user {
	u, wire := &user{}, Dial(server.Address)
	Background(func(ctx context.Context) {
		for i := 0; ctx.Err() == nil; i++ {
			began := time.Now()
			Expect(wire.Call(requests[i%len(requests)])).To(BeAccepted(), who)
			u.longestWait.Store(max(u.longestWait.Load(), int64(time.Since(began))))
			u.replies.Add(1)
			time.Sleep(pause)
		}
	})
	return u
}

func (u *user) longest() time.Duration {
	return time.Duration(u.longestWait.Load()).Round(time.Millisecond)
}

func (u *user) awaitReply() {
	GinkgoHelper()
	Eventually(u.replies.Load).Should(BeNumerically(">", u.replies.Load()))
}

// crowd is many connections, and the work that goes on over them.
type crowd struct {
	wires   []*Wire
	working sync.WaitGroup
}

func gather(address string, size int) *crowd {
	GinkgoHelper()
	c := &crowd{}
	DeferCleanup(c.leave)
	for range size {
		socket, err := net.DialTimeout("tcp", address, Patience)
		Expect(err).NotTo(HaveOccurred())
		c.wires = append(c.wires, &Wire{Conn: socket})
	}
	return c
}

// each starts work on every connection at once.
func (c *crowd) each(work func(*Wire)) *sync.WaitGroup {
	for _, wire := range c.wires {
		c.working.Go(func() {
			defer GinkgoRecover()
			work(wire)
		})
	}
	return &c.working
}

// push writes data to every connection, for as long as the server takes it.
func (c *crowd) push(data []byte) {
	c.each(func(wire *Wire) { _, _ = wire.Write(data) })
}

func (c *crowd) leave() {
	for _, wire := range c.wires {
		wire.Close()
	}
	c.working.Wait()
}
