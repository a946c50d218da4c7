// Package peer carries facts between replicas, over HTTP.
//
// There is no leader and no quorum: each replica polls every other, and any one serves alone.
// The rules are in package membership, and the formats in package wire.
package peer

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"

	"namesrv.dev/operator/internal/reload"
	"namesrv.dev/operator/nameserver/internal/kv"
	"namesrv.dev/operator/nameserver/internal/membership"
	"namesrv.dev/operator/nameserver/internal/peer/wire"
	"namesrv.dev/operator/nameserver/internal/times"
)

const resolveInterval = 2 * time.Second

// Drains are a replica's, as text that merges.
type Drains interface {
	Digest() uint64
	Encode() string
	Merge(text string) error
}

// Options configure an Exchange.
type Options struct {
	// Peers are host:port pairs. A name stands for all of its addresses, and this replica may be among them.
	Peers      []string
	SecretFile string
	Drains     Drains
	// MaxBytes bounds a peer's answer.
	MaxBytes int
	// OutOfMemory counts a group whose topics did not fit.
	OutOfMemory func()
	// Resolve looks up a name. The default asks the system.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Log     logr.Logger
}

// Exchange connects a Replica to its peers.
type Exchange struct {
	options      Options
	replica      *membership.Replica
	kv           *kv.Table
	identity     *reload.Value[identity] // nil without a secret
	client       *http.Client
	guests       http.ServeMux
	shortages    rate.Sometimes
	introduction wire.Introduction
	resolved     map[string][]string // the last good answer for each of Peers

	mu        sync.Mutex
	followers map[string]*follower
	lastLeft  time.Time
}

// NewExchange fails if the secret cannot be used.
func NewExchange(replica *membership.Replica, table *kv.Table, options Options) (*Exchange, error) {
	if options.Resolve == nil {
		options.Resolve = net.DefaultResolver.LookupNetIP
	}
	e := &Exchange{options: options, replica: replica, kv: table, resolved: map[string][]string{}, followers: map[string]*follower{}}
	e.client, e.shortages.Interval = e.newHTTPClient(), time.Minute
	if options.SecretFile != "" {
		var err error
		if e.identity, err = reload.Open([]string{options.SecretFile}, deriveIdentity, options.Log); err != nil {
			return nil, fmt.Errorf("peerSecretFile: %w", err)
		}
	}
	return e, nil
}

// Introduce says what peers are to show of this replica. It is called before the port is served.
func (e *Exchange) Introduce(name string, listenPort int) {
	e.introduction = wire.Introduction{Name: name, ListenPort: listenPort}
}

// Run follows the peers, as their addresses come and go, until ctx ends.
func (e *Exchange) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer e.client.CloseIdleConnections()
	defer running.Wait()
	if e.identity != nil {
		running.Go(func() { e.identity.Run(ctx) })
	}
	// The peers of the join come first, since only a follower forgets a peer.
	e.followExactly(ctx, slices.Concat(slices.Collect(maps.Values(e.resolved))...), &running)
	for ctx.Err() == nil {
		e.followExactly(ctx, e.resolve(ctx), &running)
		times.Sleep(ctx, resolveInterval)
	}
}

func (e *Exchange) followExactly(ctx context.Context, peers []string, running *sync.WaitGroup) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for peer, f := range e.followers {
		if !slices.Contains(peers, peer) {
			f.stop()
			delete(e.followers, peer)
			e.lastLeft = time.Now()
		}
	}
	for _, peer := range peers {
		if e.followers[peer] == nil {
			ctx, stop := context.WithCancel(ctx)
			f := &follower{exchange: e, peer: peer, stop: stop}
			e.followers[peer] = f
			running.Go(func() { f.run(ctx) })
		}
	}
}

// resolve returns the addresses of all peers. A name that fails keeps its last ones.
func (e *Exchange) resolve(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	for _, entry := range e.options.Peers {
		host, port, _ := net.SplitHostPort(entry) // the configuration was validated
		ips, err := e.options.Resolve(ctx, "ip", host)
		if err != nil {
			e.options.Log.V(1).Info("Cannot look up peers", "name", host, "cause", err.Error())
			continue
		}
		e.resolved[entry] = nil
		for _, ip := range ips {
			e.resolved[entry] = append(e.resolved[entry], net.JoinHostPort(ip.Unmap().String(), port))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(e.resolved))...))))
}

// Peers returns the status of every other replica, by address.
func (e *Exchange) Peers() (peers []Status) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, peer := range slices.Sorted(maps.Keys(e.followers)) {
		if status, isOther := e.followers[peer].status(); isOther {
			peers = append(peers, status)
		}
	}
	return peers
}

// LastLeft returns when an address last ceased to be among the peers.
func (e *Exchange) LastLeft() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lastLeft
}
