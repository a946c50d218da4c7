package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// defaultTopic is on the brokers that create a topic at its first message.
	defaultTopic  = "TBW102"
	defaultQueues = 4
)

// ResolverOptions tune a Resolver. The zero value acts as a stock Java client does.
type ResolverOptions struct {
	// Period is the time between refreshes. The default is 30 s.
	Period time.Duration
	// DefaultQueues caps the queues on each broker of a topic that does not exist yet. The default is 4.
	DefaultQueues int32
	// OnChange, if set, is called when a cached route has changed, by the goroutine that found out.
	OnChange func(topic string, route protocol.Route)
}

// Resolver caches routes. It fetches each at its first use and refreshes it in the background.
// As in Java, the last good route outlasts every error, ErrNotFound included: a restarted Java
// name server says that about every topic.
type Resolver struct {
	client  *Client
	options ResolverOptions

	stop       context.CancelFunc
	background sync.WaitGroup

	mu     sync.RWMutex
	routes map[string]*cachedRoute
}

// cachedRoute is replaced whole when the route changes.
type cachedRoute struct {
	topicRoute
	// standIn marks the default topic's route, which only producers may use.
	standIn    bool
	publish    []Queue
	publishErr error
	turn       atomic.Uint64
}

// NewResolver returns an empty cache.
func NewResolver(client *Client, options ResolverOptions) *Resolver {
	ctx, stop := context.WithCancel(client.open)
	r := &Resolver{client: client, options: options, stop: stop, routes: map[string]*cachedRoute{}}
	r.background.Go(func() {
		every(ctx, positiveOr(options.Period, defaultPeriod), func() { r.refreshAll(ctx) })
	})
	return r
}

// Close stops the refreshing. It leaves the Client open.
func (r *Resolver) Close() error {
	r.stop()
	r.background.Wait()
	return nil
}

// Route returns a topic's route, which is shared and must not be changed.
func (r *Resolver) Route(ctx context.Context, topic string) (protocol.Route, error) {
	cached, err := r.resolve(ctx, topic, false)
	if err != nil {
		return protocol.Route{}, err
	}
	return cached.Route, nil
}

// ConsumeQueues returns the queues to consume from.
func (r *Resolver) ConsumeQueues(ctx context.Context, topic string) ([]Queue, error) {
	route, err := r.Route(ctx, topic)
	return topicRoute{route, topic}.consumeQueues(), err
}

// PublishQueues returns the queues to publish to. For a topic that does not exist,
// they are on the brokers that would create it: those that have the default topic, TBW102.
func (r *Resolver) PublishQueues(ctx context.Context, topic string) ([]Queue, error) {
	cached, err := r.resolve(ctx, topic, true)
	if err != nil {
		return nil, err
	}
	return slices.Clone(cached.publish), cached.publishErr
}

// Pick returns the next of PublishQueues, in rotation, or ErrNoQueue. For a retry, pass the queue
// that just failed, and it picks one on another broker group if it can; otherwise pass Queue{}.
func (r *Resolver) Pick(ctx context.Context, topic string, failed Queue) (Queue, error) {
	cached, err := r.resolve(ctx, topic, true)
	if err != nil {
		return Queue{}, err
	}
	return cached.pick(failed)
}

// Refresh fetches a topic's route now. After an error the cached one stays in use.
func (r *Resolver) Refresh(ctx context.Context, topic string) error {
	cached := r.cached(topic)
	_, err := r.fetch(ctx, topic, cached != nil && cached.standIn)
	return err
}

func (r *Resolver) refreshAll(ctx context.Context) {
	r.mu.RLock()
	topics := slices.Collect(maps.Keys(r.routes))
	r.mu.RUnlock()
	for _, topic := range topics {
		if err := r.Refresh(ctx, topic); ctx.Err() != nil {
			return
		} else if err != nil {
			r.client.options.Log.V(1).Info("Keeping the last good route", "topic", topic, "cause", err.Error())
		}
	}
}

func (r *Resolver) cached(topic string) *cachedRoute {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.routes[topic]
}

func (r *Resolver) resolve(ctx context.Context, topic string, mayStandIn bool) (*cachedRoute, error) {
	if cached := r.cached(topic); cached != nil && (mayStandIn || !cached.standIn) {
		return cached, nil
	}
	return r.fetch(ctx, topic, mayStandIn)
}

func (r *Resolver) fetch(ctx context.Context, topic string, mayStandIn bool) (*cachedRoute, error) {
	route, err := r.client.Route(ctx, topic)
	// Java falls back on any error, so that an outage can create a topic on the wrong brokers.
	standIn := mayStandIn && errors.Is(err, ErrNotFound)
	if standIn {
		route, err = r.defaultRoute(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	fresh := &cachedRoute{topicRoute: topicRoute{route, topic}, standIn: standIn}
	fresh.publish, fresh.publishErr = fresh.publishQueues()
	fresh.turn.Store(uint64(rand.Uint32())) // so that producers do not all start on one queue

	current, changed := r.store(fresh)
	if changed && r.options.OnChange != nil {
		r.options.OnChange(topic, route)
	}
	return current, nil
}

func (r *Resolver) defaultRoute(ctx context.Context, topicNotFound error) (protocol.Route, error) {
	route, err := r.client.Route(ctx, defaultTopic)
	if errors.Is(err, ErrNotFound) {
		return route, topicNotFound
	}
	for i, queues := range route.Queues {
		count := min(queues.Read, positiveOr(r.options.DefaultQueues, defaultQueues))
		route.Queues[i].Read, route.Queues[i].Write = count, count
	}
	return route, err
}

func (r *Resolver) store(fresh *cachedRoute) (current *cachedRoute, changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.routes[fresh.topic]
	if old != nil && !fresh.supersedes(old) {
		return old, false
	}
	r.routes[fresh.topic] = fresh
	return fresh, old != nil
}

func (c *cachedRoute) supersedes(old *cachedRoute) bool {
	if c.standIn != old.standIn {
		return old.standIn
	}
	return !reflect.DeepEqual(c.Route, old.Route)
}

func (c *cachedRoute) pick(failed Queue) (Queue, error) {
	if c.publishErr != nil {
		return Queue{}, c.publishErr
	}
	count := uint64(len(c.publish))
	start := c.turn.Add(1)
	var lastResort Queue
	for skipped := range count {
		switch queue := c.publish[(start+skipped)%count]; {
		case queue.Master == "":
		case queue.Group != failed.Group:
			c.turn.Add(skipped)
			return queue, nil
		case lastResort.Master == "":
			lastResort = queue
		}
	}
	if lastResort.Master == "" {
		return Queue{}, fmt.Errorf("topic %q: %w", c.topic, ErrNoQueue)
	}
	return lastResort, nil
}
