// Package gateway serves clients that cannot reach the brokers' own addresses. It answers their reads from the name
// servers, with its own address in place of each broker's, and relays a port for each broker name and id.
package gateway

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/gateway/ports"
	"namesrv.dev/operator/nameserver/internal/gateway/relay"
	"namesrv.dev/operator/nameserver/internal/inquiry"
	"namesrv.dev/operator/nameserver/internal/metrics"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/internal/transport"
)

// The defaults of Options.
const (
	DefaultMaxConnections = 20_000
	// DefaultIdle is above the two minutes after which stock clients and brokers close a connection themselves.
	DefaultIdle = 3 * time.Minute
	DefaultHold = time.Hour
)

var refusals = []transport.Reason{notAllowed, notARead, relay.NoBroker, relay.Unreachable}

// Options configure a Gateway.
type Options struct {
	NameServers client.Source
	// Upstream says how to reach them. Its keys sign only the gateway's own calls.
	Upstream client.Options
	// Listen is the lookup port's host:port. The relayed ports are on the same host.
	Listen string
	// Advertise is the host that clients reach those by.
	Advertise string
	// Ports is nil if nothing is relayed, and Map returns nil if no broker is exposed otherwise.
	Ports *ports.Keeper
	Map   func() *AddressMap
	// Dial is TCP unless set.
	Dial func(ctx context.Context, address string) (relay.Stream, error)

	// Allow holds the networks that may connect. If it is empty, all may.
	Allow          []netip.Prefix
	MaxConnections int
	Idle           time.Duration
	TLS            *tls.Config
	RequireTLS     bool
	// DrainTime is how long it serves on once it is told to stop, so that load balancers can turn away.
	DrainTime time.Duration
	// HTTPListen is the host:port of probes and metrics, or empty.
	HTTPListen string
	Log        logr.Logger
}

// Gateway is one replica.
type Gateway struct {
	Options
	// Clients' reads go as they came, on connections of their own.
	forwarded, own *client.Client
	lookups        *transport.Server
	relay          *relay.Relay
	metrics        *metrics.Gateway

	lookupPort, httpPort net.Listener
	relayedPorts         []net.Listener

	census                    census
	polling, assigning        *rounds
	pollFailing, storeFailing atomic.Bool
	complaint                 complaint
	publishing                sync.Mutex
	directory                 atomic.Pointer[directory]
	ready                     chan struct{}
	draining                  atomic.Bool
}

// New takes the ports. Call Run, which gives them back.
func New(ctx context.Context, options Options) (*Gateway, error) {
	g := &Gateway{Options: options, polling: newRounds(), assigning: newRounds(), ready: make(chan struct{})}
	if g.Dial == nil {
		g.Dial = dialTCP
	}
	if g.Map == nil {
		g.Map = func() *AddressMap { return nil }
	}
	g.directory.Store(&directory{})
	g.metrics = metrics.NewGateway(request.OutsiderKinds(), slices.Concat(transport.Reasons, refusals))
	if err := g.connect(ctx); err != nil {
		g.release()
		return nil, err
	}

	// A relayed connection takes two descriptors, and a lookup's one.
	limits := transport.LimitsOf(config.Default())
	limits.Connections, limits.Idle = min(g.MaxConnections, transport.DescriptorsForConnections()/3), g.Idle
	limits.FrameBytes, limits.HeaderBytes = maxRequestBytes, maxRequestBytes
	g.lookups = transport.NewServer(g, transport.Options{Limits: limits, TLS: g.TLS, RequireTLS: g.RequireTLS, Observer: g.metrics, Log: g.Log})
	g.relay = relay.New(relay.Options{
		Resolve: g.resolve, Holds: g.holds, Dial: g.Dial, MaxConnections: limits.Connections, Idle: g.Idle, Refuse: g.lookups.Refuse,
	})
	g.metrics.Watch(metrics.GatewaySources{Lookups: g.lookups.Connections, Relay: g.relay, PollFailing: g.pollFailing.Load, StoreFailing: g.storeFailing.Load})
	return g, nil
}

func dialTCP(ctx context.Context, address string) (relay.Stream, error) {
	socket, err := inquiry.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return socket.(*net.TCPConn), nil
}

func (g *Gateway) connect(ctx context.Context) (err error) {
	upstream := g.Upstream
	upstream.Log = g.Log
	if g.own, err = client.New(ctx, g.NameServers, upstream); err != nil {
		return err
	}
	upstream.AccessKey, upstream.SecretKey, upstream.Log = "", "", logr.Discard()
	if g.forwarded, err = client.New(ctx, g.NameServers, upstream); err != nil {
		return err
	}
	return g.takePorts()
}

func (g *Gateway) takePorts() (err error) {
	if g.lookupPort, err = g.listen(g.Listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if g.HTTPListen != "" {
		if g.httpPort, err = net.Listen("tcp", g.HTTPListen); err != nil {
			return fmt.Errorf("--httpListen: %w", err)
		}
	}
	if g.Ports == nil {
		return nil
	}
	host, _, _ := net.SplitHostPort(g.Listen) // it has been listened on
	for _, port := range g.Ports.Range.BrokerPorts() {
		for _, port := range []int{port, port - ports.VIPOffset} {
			listener, err := g.listen(net.JoinHostPort(host, strconv.Itoa(port)))
			if err != nil {
				return fmt.Errorf("--ports: %w", err)
			}
			g.relayedPorts = append(g.relayedPorts, listener)
		}
	}
	return nil
}

func (g *Gateway) release() {
	for _, listener := range slices.Concat(g.relayedPorts, []net.Listener{g.lookupPort, g.httpPort}) {
		if listener != nil {
			listener.Close()
		}
	}
	for _, upstream := range []*client.Client{g.own, g.forwarded} {
		if upstream != nil {
			upstream.Close()
		}
	}
}

// Addr returns the lookup port's host:port.
func (g *Gateway) Addr() string { return g.lookupPort.Addr().String() }

// Ready is closed once a name server has answered, and its brokers have their ports.
func (g *Gateway) Ready() <-chan struct{} { return g.ready }

// Run serves until ctx ends, and for the drain time after that.
func (g *Gateway) Run(ctx context.Context) {
	defer g.release()
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	following, stopFollowing := context.WithCancel(context.WithoutCancel(ctx))
	var servers, followers sync.WaitGroup
	followers.Go(func() { g.polling.run(following, g.poll) })
	followers.Go(func() { g.assigning.run(following, g.assign) })
	followers.Go(func() { g.serveHTTP(following) })
	servers.Go(func() { g.lookups.Serve(serving, g.lookupPort) })
	servers.Go(func() { g.relay.Run(serving, g.relayedPorts) })
	g.Log.Info("The gateway is listening", "address", g.Addr(), "advertise", g.Advertise, "relayedPorts", len(g.relayedPorts))

	<-ctx.Done()
	g.draining.Store(true)
	time.Sleep(g.DrainTime)
	stopServing()
	servers.Wait()
	stopFollowing()
	followers.Wait()
}
