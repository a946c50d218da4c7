// Package testbed gives Ginkgo specs name servers to talk to, on loopback: real ones, scripted ones and broken ones.
// Each ends with its spec.
package testbed

import (
	"context"
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
)

// Setting changes a replica's config.
type Setting func(*nameserver.Config)

// Replica is a real name server in this process.
type Replica struct {
	Address string
	// Stop ends it as SIGTERM does.
	Stop   func()
	config nameserver.Config
}

// StartReplica starts a replica that has no peers.
func StartReplica(settings ...Setting) *Replica {
	GinkgoHelper()
	r := &Replica{config: nameserver.DefaultConfig()}
	r.config.BindAddress, r.config.ListenPort, r.config.HTTPPort = "127.0.0.1", 0, 0
	r.config.KVConfigPath = filepath.Join(GinkgoT().TempDir(), "kvConfig.json")
	for _, set := range settings {
		set(&r.config)
	}
	r.Start()
	return r
}

// Start runs the replica again after Stop, on the same port and files.
func (r *Replica) Start() {
	GinkgoHelper()
	server, err := nameserver.New(r.config, GinkgoLogr)
	Expect(err).NotTo(HaveOccurred())
	r.Stop = Background(func(ctx context.Context) { Expect(server.Run(ctx)).To(Succeed()) })
	Eventually(server.Listening()).Should(BeClosed())
	r.Address = server.Addr()
	r.config.ListenPort = int(netip.MustParseAddrPort(r.Address).Port())
}

// Background runs work until the spec ends or stop is called. Either waits for work to return.
func Background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer GinkgoRecover()
		defer close(done)
		work(ctx)
	}()
	stop = func() {
		cancel()
		<-done
	}
	DeferCleanup(stop)
	return stop
}

// Listen returns a listener on a free port.
func Listen() net.Listener {
	GinkgoHelper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { listener.Close() })
	return listener
}

// Connect returns a client of some addresses.
func Connect(options client.Options, addresses ...string) *client.Client {
	GinkgoHelper()
	return Follow(client.FromList(strings.Join(addresses, ";")), options)
}

// Follow returns a client of source.
func Follow(source client.Source, options client.Options) *client.Client {
	GinkgoHelper()
	c, err := client.New(context.Background(), source, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(c.Close)
	return c
}
