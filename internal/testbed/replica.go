// Package testbed gives Ginkgo specs name servers to talk to, on loopback: real ones, scripted ones and broken ones.
// Each ends with its spec.
package testbed

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
)

// Setting changes a replica's config.
type Setting func(*nameserver.Config)

// Replica is a real name server in this process. Its ports and files outlast a restart.
type Replica struct {
	Address, HTTPAddress string
	// Config is read at each start.
	Config nameserver.Config
	// Options are what Route and Routed connect with.
	Options client.Options
	// Stop ends it as SIGTERM does.
	Stop func()

	log *gbytes.Buffer
}

// NewReplica returns a replica that is yet to be started.
func NewReplica(settings ...Setting) *Replica {
	GinkgoHelper()
	r := &Replica{Config: nameserver.DefaultConfig(), log: gbytes.NewBuffer()}
	r.Config.BindAddress, r.Config.ListenPort, r.Config.HTTPPort = "127.0.0.1", reservePort(), reservePort()
	r.Address, r.HTTPAddress = loopback(r.Config.ListenPort), loopback(r.Config.HTTPPort)
	r.Config.KVConfigPath = filepath.Join(GinkgoT().TempDir(), "kvConfig.json")
	r.Config.TLSConfigFile, r.Config.ScanNotActiveBrokerInterval = "", 100
	r.Config.AskBrokers = false // most specs' brokers have made-up addresses, which must not be dialled
	for _, set := range settings {
		set(&r.Config)
	}
	return r
}

// StartReplica starts a replica.
func StartReplica(settings ...Setting) *Replica {
	GinkgoHelper()
	r := NewReplica(settings...)
	r.Start()
	return r
}

// NewSet returns replicas that have each other as peers, and are yet to be started.
func NewSet(size int, settings ...Setting) (set []*Replica) {
	GinkgoHelper()
	var peers []string
	for i := range size {
		set = append(set, NewReplica(settings...))
		peers = append(peers, set[i].HTTPAddress)
	}
	for _, r := range set {
		Peers(peers...)(&r.Config)
	}
	return set
}

// StartSet starts replicas that have each other as peers.
func StartSet(size int, settings ...Setting) []*Replica {
	GinkgoHelper()
	set := NewSet(size, settings...)
	for _, r := range set {
		r.Start()
	}
	return set
}

// Peers has a replica borrow from these HTTP addresses.
func Peers(addresses ...string) Setting {
	return func(config *nameserver.Config) { config.Peers = strings.Join(addresses, ";") }
}

// Addresses returns the remoting address of each replica.
func Addresses(set []*Replica) (addresses []string) {
	for _, r := range set {
		addresses = append(addresses, r.Address)
	}
	return addresses
}

// Start runs the replica, and returns once it listens.
func (r *Replica) Start() {
	GinkgoHelper()
	log := logr.FromSlogHandler(slog.NewTextHandler(r.logWriter(), &slog.HandlerOptions{Level: slog.LevelDebug}))
	server, err := nameserver.New(r.Config, log)
	Expect(err).NotTo(HaveOccurred())
	r.Stop = Background(func(ctx context.Context) { Expect(server.Run(ctx)).To(Succeed()) })
	Eventually(server.Listening()).Should(BeClosed())
}

func (r *Replica) logWriter() io.Writer { return io.MultiWriter(r.log, GinkgoWriter) }

// Background runs work until the spec ends or stop is called. Either waits for work to return.
func Background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer GinkgoRecover()
		work(ctx)
	}()
	stop = func() {
		cancel()
		<-done
	}
	DeferCleanup(stop)
	return stop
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
