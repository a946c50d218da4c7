// Package nameserver is an Apache RocketMQ name server.
//
// Stock brokers, clients and mqadmin work against it as against the Java one. Given peers,
// a replica also borrows the routes that it has not heard itself, so that restarts go unnoticed.
package nameserver

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/atomicfile"
	"namesrv.dev/operator/internal/certs"
	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/auth"
	"namesrv.dev/operator/nameserver/internal/drain"
	"namesrv.dev/operator/nameserver/internal/handler"
	"namesrv.dev/operator/nameserver/internal/history"
	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/memory"
	"namesrv.dev/operator/nameserver/internal/metrics"
	"namesrv.dev/operator/nameserver/internal/peer"
	"namesrv.dev/operator/nameserver/internal/request"
	"namesrv.dev/operator/nameserver/internal/roster"
	"namesrv.dev/operator/nameserver/internal/route"
	"namesrv.dev/operator/nameserver/internal/stamp"
	"namesrv.dev/operator/nameserver/internal/store"
	"namesrv.dev/operator/nameserver/internal/transport"
)

// periodMargin is how late a broker's periodic registration may be.
const periodMargin = 5 * time.Second

// Server is one replica.
type Server struct {
	config   config.Config // as at the start; settings has the switches that change
	settings *config.Live
	log      logr.Logger
	metrics  *metrics.Metrics

	certs    *certs.Source
	guard    *auth.Guard
	kv       *kv.Table
	roster   *roster.Keeper // nil without peers
	clock    *stamp.Clock
	routes   *route.Table
	events   *events
	replica  *membership.Replica
	exchange *peer.Exchange
	upstream *client.Client // nil without clusterTest
	handler  *handler.Handler
	remoting *transport.Server
	failOver failOver
	drains   drains
	onCall   *onCall
	memory   memoryWatch

	remotingPort net.Listener // nil until Run, for a replica that copies first
	httpPort     net.Listener // nil if turned off
	addr         string
	listening    chan struct{}
	draining     atomic.Bool
}

// New reads the files that cfg names, and takes its ports. Call Run, which gives them back.
func New(cfg Config, log logr.Logger) (*Server, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	s := &Server{
		config: config.Config(cfg), settings: config.NewLive(config.Config(cfg)), log: log, listening: make(chan struct{}),
		metrics: metrics.New(request.Kinds(), slices.Concat(transport.Reasons, handler.Refusals())),
	}
	s.buildReplica()
	s.buildRecords()
	for _, step := range []func() error{s.openFiles, s.buildExchange, s.buildController, s.buildRemoting, s.takePorts} {
		if err := step(); err != nil {
			s.release()
			return nil, err
		}
	}
	s.openDesk()
	s.metrics.Watch(metrics.Sources{
		Routes: s.routes, Brokers: s.replica.Brokers, Connections: s.remoting.Connections, Peers: s.exchange.Peers,
		Memory: s.memory.budget, Ready: func() bool { return s.unready() == "" }, Cold: s.replica.IsCold,
		CertificateExpiry: s.certs.Expiry, CertificateFailing: s.certs.ReloadFailing, CredentialsFailing: s.guard.ReloadFailing,
	})
	return s, nil
}

// Addr returns the remoting port's host:port.
func (s *Server) Addr() string { return s.addr }

// HTTPAddr returns the HTTP port's host:port, or "" if it is turned off.
func (s *Server) HTTPAddr() string {
	if s.httpPort == nil {
		return ""
	}
	return s.address(s.config.HTTPPort)
}

// Listening is closed once the remoting port is served: after Run has copied the peers' routes.
func (s *Server) Listening() <-chan struct{} { return s.listening }

func (s *Server) openFiles() (err error) {
	if s.certs, err = certs.New(s.config, s.log); err != nil {
		return err
	}
	if s.guard, err = auth.New(s.config, s.log); err != nil {
		return err
	}
	if s.config.ConfigStorePath != "" {
		atomicfile.RemoveLeftovers(s.config.ConfigStorePath)
	}
	place, rosterPlace := kv.InFile(s.config.KVConfigPath), roster.InFile(s.config.KVConfigPath)
	drainsPlace := drain.InFile(s.config.KVConfigPath)
	s.onCall.place = history.InFile(s.config.KVConfigPath)
	if s.config.KVConfigMap != "" {
		configMap, err := store.InCluster(s.config.KVConfigMap)
		if err != nil {
			return fmt.Errorf("kvConfigMap %w", err)
		}
		place, rosterPlace = kv.InConfigMap(configMap, s.config.KVConfigPath), roster.InConfigMap(configMap, s.config.KVConfigPath)
		s.onCall.place = history.InConfigMap(configMap, s.config.KVConfigPath) // after the roster, which it gives way to
		drainsPlace = drain.InConfigMap(configMap, s.config.KVConfigPath)
	}
	s.openDrains(drainsPlace)
	options := kv.Options{MaxBytes: s.config.MaxKVBytes, Log: s.log}
	if s.hasPeers() {
		options.Clock, options.Changed = s.clock, s.replica.Revise
		s.openRoster(rosterPlace)
	}
	s.kv, err = kv.Open(place, options)
	return err
}

func (s *Server) hasPeers() bool { return len(config.Addresses(s.config.Peers)) > 0 }

func (s *Server) buildReplica() {
	s.clock, s.routes, s.events = stamp.NewClock(time.Now), route.New(), newEvents(s)
	options := membership.Options{
		Routes: s.routes, Now: time.Now, Clock: s.clock, Grace: seconds(s.config.RegistrationPeriodSeconds) + periodMargin,
		MaxBrokers: s.config.MaxBrokers, MaxTopics: s.config.MaxTopics,
		HasPeers: s.hasPeers(), HadBrokers: s.hadBrokers, TellsTopics: s.config.MaxDepartures > 0,
	}
	if s.memory.budget = memory.Open(); s.memory.budget != nil {
		options.Reserve = s.memory.budget.Reserve
	}
	s.replica = membership.New(options)
}

func (s *Server) buildExchange() (err error) {
	s.exchange, err = peer.NewExchange(s.replica, s.kv, peer.Options{
		Peers: config.Addresses(s.config.Peers), SecretFile: s.config.PeerSecretFile, Drains: s.drains.board,
		MaxBytes: s.config.MaxFrameBytes, OutOfMemory: func() { s.metrics.Refused(handler.OutOfMemory) }, Log: s.log,
	})
	return err
}

func (s *Server) buildRemoting() (err error) {
	cfg := &s.config
	if cfg.ClusterTest && len(config.Addresses(cfg.ProductEnvAddr)) > 0 {
		s.upstream, err = client.New(context.Background(), client.FromList(cfg.ProductEnvAddr), client.Options{Log: s.log})
		if err != nil {
			return fmt.Errorf("productEnvAddr: %w", err)
		}
	}
	handling := handler.Options{
		Config: s.settings, Routes: s.routes, Replica: s.replica, KV: s.kv, Guard: s.guard,
		Upstream: s.upstream, Controller: s.failOver.controller, Callers: s.onCall.callers, Desk: &s.onCall.desk,
		Drains: s.drains.board, DrainStore: s.drains.keeper, Observer: s.metrics, Log: s.log,
	}
	serving := transport.Options{
		Limits: transport.LimitsOf(*cfg), TLS: s.certs.TLSConfig(), RequireTLS: cfg.TLSServerMode == config.TLSEnforcing,
		TrustedProxies: cfg.ProxyNetworks(), Observer: s.metrics, Log: s.log,
	}
	s.handler = handler.New(handling)
	s.remoting = transport.NewServer(s.handler, serving)
	if s.failOver.controller != nil {
		serving.Observer = s.metrics.ControllerPort(request.ControllerKinds())
		s.failOver.buildRemoting(handling, serving)
		s.metrics.WatchController(s.failOver.controller.Status, s.failOver.remoting.Connections)
	}
	return nil
}

func (s *Server) takePorts() (err error) {
	s.addr = s.address(s.config.ListenPort)
	// A port that took connections during the copy would keep clients from a replica that can answer.
	if !s.hasPeers() || s.config.ListenPort == 0 {
		if s.remotingPort, err = listen("listenPort", s.addr); err != nil {
			return err
		}
		s.addr = s.address(s.remotingPort.Addr().(*net.TCPAddr).Port)
	}
	if s.config.HTTPPort != 0 {
		s.httpPort, err = listen("httpPort", s.address(s.config.HTTPPort))
	}
	return err
}

func (s *Server) address(port int) string {
	return net.JoinHostPort(s.config.BindAddress, strconv.Itoa(port))
}

func listen(key, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return listener, nil
}

// release gives back what New took. Some of it may be closed already.
func (s *Server) release() {
	for _, port := range []net.Listener{s.remotingPort, s.httpPort, s.failOver.port} {
		if port != nil {
			_ = port.Close()
		}
	}
	s.failOver.closeStore()
	if s.upstream != nil {
		_ = s.upstream.Close()
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
