// Package sidecar stands in for the name servers inside a pod, so that the broker or application
// beside it, which reads its address list only once, follows a list that changes.
package sidecar

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"namesrv.dev/operator/internal/certs"
	"namesrv.dev/operator/internal/config"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/transport"
)

const (
	// writeTimeout is long because a timeout closes the connection that holds the registrations.
	// Brokers do not wait for it: the first success answers them.
	writeTimeout = 20 * time.Second
	// farewellTimeout is how long a stopping sidecar waits for unregistrations to be answered.
	farewellTimeout = 2 * time.Second
)

// relay handles the requests of one pod.
type relay struct {
	// Reads have connections of their own, so that no trouble with one costs a registration.
	reads, writes *client.Client
	log           logr.Logger

	// running ends when the sidecar is told to stop.
	running   context.Context
	brokers   brokers
	farewells sync.WaitGroup
}

// Run relays what comes to listener until ctx ends. Brokers that are still connected then stay
// registered, on the replicas' grace. It fails only if it cannot read a first list of replicas.
func Run(ctx context.Context, listener net.Listener, replicas client.Source, upstream client.Options) error {
	r := &relay{log: upstream.Log, running: ctx, brokers: brokers{registered: map[brokerKey]*broker{}}}
	var err error
	upstream.Log = r.log.WithName("reads")
	if r.reads, err = client.New(ctx, replicas, upstream); err != nil {
		return err
	}
	defer r.reads.Close()
	upstream.Log, upstream.Timeout = r.log.WithName("writes"), writeTimeout
	if r.writes, err = client.New(ctx, replicas, upstream); err != nil {
		return err
	}
	defer r.writes.Close()

	r.log.Info("The sidecar is listening", "address", listener.Addr().String())
	transport.NewServer(r, transport.Options{Limits: transport.LimitsOf(config.Default()), TLS: certs.ThrowAway(), Log: r.log}).Serve(ctx, listener)

	// When a pod ends, its broker goes only a moment before its sidecar.
	giveUp := time.AfterFunc(farewellTimeout, func() { r.writes.Close() })
	defer giveUp.Stop()
	r.farewells.Wait()
	return nil
}
