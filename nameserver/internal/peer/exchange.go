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

	"namesrv.dev/operator/nameserver/internal/reload"
)

const (
	resolveInterval = 2 * time.Second
	// stragglerTime is how long a starting replica waits for the others once one peer can give it everything.
	stragglerTime = 150 * time.Millisecond
)

// Options configure an Exchange.
type Options struct {
	// Peers are host:port pairs. A name stands for all of its addresses, and this replica may be among them.
	Peers      []string
	SecretFile string
	// MaxBytes bounds a peer's answer.
	MaxBytes int
	// Resolve looks up a name. The default asks the system.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Log     logr.Logger
}

// Exchange connects a Replica to its peers.
type Exchange struct {
	options  Options
	replica  *Replica
	kin      *reload.Value[kin] // nil without a secret
	client   *http.Client
	resolved map[string][]string // the last good answer for each of Peers

	mu        sync.Mutex
	followers map[string]*follower
}

// NewExchange fails if the secret cannot be used.
func NewExchange(replica *Replica, options Options) (*Exchange, error) {
	if options.Resolve == nil {
		options.Resolve = net.DefaultResolver.LookupNetIP
	}
	e := &Exchange{options: options, replica: replica, resolved: map[string][]string{}, followers: map[string]*follower{}}
	e.client = e.newHTTPClient()
	if options.SecretFile != "" {
		var err error
		if e.kin, err = reload.Open([]string{options.SecretFile}, deriveKin, options.Log); err != nil {
			return nil, fmt.Errorf("peerSecretFile: %w", err)
		}
	}
	return e, nil
}

// Join copies what the peers hold. It takes a few seconds at most when none of them answers.
func (e *Exchange) Join(ctx context.Context) {
	began := time.Now()
	bulletins := e.pollAll(ctx, e.resolve(ctx))
	e.replica.Join(ctx, bulletins, e.fetcher(bulletins))
	e.options.Log.Info("Joined the peers", "answered", len(bulletins), "state", string(e.replica.State()),
		"brokers", len(e.replica.Table.Brokers()), "topics", e.replica.Table.TopicCount(), "took", time.Since(began).String())
}

func (e *Exchange) pollAll(ctx context.Context, peers []string) map[string]*Bulletin {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		polls     sync.WaitGroup
		mu        sync.Mutex
		bulletins = map[string]*Bulletin{}
	)
	for _, peer := range peers {
		polls.Go(func() {
			bulletin, err := e.poll(ctx, peer, "")
			if err != nil || bulletin.Boot == e.replica.boot {
				return
			}
			if bulletin.isWhole() {
				time.AfterFunc(stragglerTime, cancel)
			}
			mu.Lock()
			defer mu.Unlock()
			bulletins[peer] = bulletin
		})
	}
	polls.Wait()
	return bulletins
}

// Run follows the peers, as their addresses come and go, until ctx ends.
func (e *Exchange) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer e.client.CloseIdleConnections()
	defer running.Wait()
	if e.kin != nil {
		running.Go(func() { e.kin.Run(ctx) })
	}
	for ctx.Err() == nil {
		e.followExactly(ctx, e.resolve(ctx), &running)
		sleep(ctx, resolveInterval)
	}
}

func (e *Exchange) followExactly(ctx context.Context, peers []string, running *sync.WaitGroup) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for peer, f := range e.followers {
		if !slices.Contains(peers, peer) {
			f.stop()
			delete(e.followers, peer)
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

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
