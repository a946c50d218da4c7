package limits_test

import (
	"crypto/tls"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/protocol"
)

var _ = Describe("The server serves all of", func() {
	It("32 brokers that register at once over slow links", func() {
		const piece, pause = 50 << 10, 50 * time.Millisecond // 1 MB a second
		server := serve(NewReplica())
		brokers, names := gather(server.Address, 32), Names(12_000)
		brokers.each(func(wire *Wire) {
			name := fmt.Sprint("slow-", wire.LocalAddr())
			Expect(wire.Call(Registration(name))).To(BeAccepted())
			for some := range slices.Chunk(Registration(name, names...).Append(nil), piece) {
				wire.SendBytes(some)
				time.Sleep(pause)
			}
			Expect(wire.Receive()).To(BeAccepted())
		}).Wait()
		Expect(server.Refusals("stalled_sender")()).To(BeZero())
	})

	It("5,000 clients that open TLS at once on its one core, and keeps its brokers' leases", Label("slow"), func() {
		lab, err := harness.New()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(lab.Close)
		certificate, err := lab.RSACertificate()
		Expect(err).NotTo(HaveOccurred())
		server := serve(NewReplica(func(c *nameserver.Config) {
			c.TLSTestModeEnable, c.TLSServerCertPath, c.TLSServerKeyPath = false, certificate.CertFile, certificate.KeyFile
		}), "env", "GOMAXPROCS=1")
		keepAsking(server, "broker on a short lease", time.Second, With(Registration("leased"), "heartbeatTimeoutMillis", "4000")).awaitReply()

		const clients = 5000
		var computing sync.Mutex
		var hellos sync.WaitGroup
		hellos.Add(clients)
		gather(server.Address, clients).each(func(wire *Wire) {
			computing.Lock()
			defer computing.Unlock()
			socket := &crowdSocket{Conn: wire.Conn, computing: &computing, awaitOthers: sync.OnceFunc(func() { hellos.Done(); hellos.Wait() })}
			secured := tls.Client(socket, &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}})
			Expect(secured.SetDeadline(time.Now().Add(3 * time.Minute))).To(Succeed())
			Expect(secured.Handshake()).To(Succeed())
			Expect((&Wire{Conn: secured}).Call(Lookup("orders"))).To(HaveField("Code", protocol.Success))
		}).Wait()
		Expect(server.Log("Broker left")()).To(BeEmpty())
	})
})

// crowdSocket lets one client of a crowd compute at a time, or the test's own broker would wait behind them all and miss
// its lease. The clients still send their first bytes together.
type crowdSocket struct {
	net.Conn
	computing   *sync.Mutex
	awaitOthers func()
}

func (s *crowdSocket) Read(data []byte) (int, error) {
	s.computing.Unlock()
	defer s.computing.Lock()
	return s.Conn.Read(data)
}

func (s *crowdSocket) Write(data []byte) (int, error) {
	s.computing.Unlock()
	defer s.computing.Lock()
	s.awaitOthers()
	return s.Conn.Write(data)
}
