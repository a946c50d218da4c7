package nameserver

import (
	"context"
	"sync"
	"time"

	"namesrv.dev/operator/nameserver/internal/membership"
)

// Run serves until ctx ends. It then turns unready, serves on for the drain time, answers the
// requests in flight and closes its connections. A Server runs once.
func (s *Server) Run(ctx context.Context) error {
	defer s.release()
	s.log.Info("Starting", s.config.KeysAndValues()...)

	// Everything goes on through the drain, and then stops in the reverse of this order.
	defer inBackground(ctx, s.certs.Run, s.guard.Run, s.kv.Run, s.events.listen, s.events.markHadBrokers, s.events.notices.Run)()
	stopHTTP := inBackground(ctx, s.serveHTTP)
	defer stopHTTP()
	stopController := s.failOver.start(ctx)
	defer stopController()
	var recalling sync.WaitGroup
	recalling.Go(func() { s.drains.keeper.Recall(ctx) })
	stopRoster := func() {}
	if s.hasPeers() {
		defer inBackground(ctx, every(membership.PulseInterval, s.replica.Pulse), every(membership.PulseInterval, s.replica.Tick))()
		stopRoster = inBackground(ctx, s.roster.Run, s.askBrokers)
		defer stopRoster()
		if !s.hadBrokers() {
			<-s.roster.Recalled() // which may show that this is no first install
		}
		s.exchange.Join(ctx)
	}
	if recalling.Wait(); ctx.Err() != nil {
		return nil
	}
	if s.remotingPort == nil {
		var err error
		if s.remotingPort, err = listen("listenPort", s.addr); err != nil {
			return err
		}
	}
	sweep := every(time.Duration(s.config.ScanNotActiveBrokerInterval)*time.Millisecond, func() {
		s.replica.Sweep()
		s.checkMemory()
	})
	defer inBackground(ctx, s.exchange.Run, sweep, s.drains.board.Run, s.drains.keeper.Run, s.serveRemoting)()
	defer inBackground(ctx, s.onCall.tasks...)()
	s.log.Info("Listening", "address", s.Addr(), "http", s.HTTPAddr())
	close(s.listening)

	<-ctx.Done()
	s.drain()
	s.handler.Close()
	stopController()
	// These first, so that neither the peers nor the roster take this replica's brokers for lost.
	stopHTTP()
	stopRoster()
	return nil
}

// inBackground runs tasks until stop is called, whatever becomes of ctx. Stop waits for them.
func inBackground(ctx context.Context, tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *Server) serveRemoting(ctx context.Context) { s.remoting.Serve(ctx, s.remotingPort) }

func every(interval time.Duration, do func()) func(context.Context) {
	return func(ctx context.Context) {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				do()
			}
		}
	}
}

// drain gives load balancers, and then the clients behind them, time to move elsewhere.
func (s *Server) drain() {
	s.draining.Store(true)
	s.log.Info("Draining", "connections", s.remoting.Connections())
	s.failOver.resign()
	time.Sleep(seconds(s.config.DrainSeconds))
	if s.config.EnableShutdownGracefully {
		s.handler.GoAway()
		time.Sleep(seconds(s.config.ShutdownWaitTimeSeconds))
	}
}

// unready says why the replica should get no clients, or returns "".
func (s *Server) unready() string {
	select {
	case <-s.listening:
	default:
		return "starting"
	}
	switch {
	case s.draining.Load():
		return "draining"
	case s.replica.IsCold():
		return "cold"
	case s.handler.WaitsForService():
		return "waiting"
	}
	return ""
}
