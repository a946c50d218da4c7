package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const clientCount = 64

// clients ask a fleet's server for random topics, and check every answer.
type clients struct {
	fleet fleet
	conns []*client.Conn

	mu sync.Mutex
	// whole maps each body that was found whole to its cluster. Decoding them all would starve the load.
	whole map[string]string
}

func (f *fleet) clients(count int) (*clients, error) {
	c := &clients{fleet: *f, whole: map[string]string{}}
	for range count {
		conn, err := dial(f.server)
		if err != nil {
			return nil, err
		}
		c.conns = append(c.conns, conn)
	}
	return c, nil
}

func (c *clients) close() {
	for _, conn := range c.conns {
		conn.Close()
	}
}

func lookup(topic string) *protocol.Command {
	return &protocol.Command{Code: protocol.GetRoute, Fields: protocol.Fields{{Key: []byte("topic"), Value: []byte(topic)}}}
}

// lookUp asks on one connection. Each announces a version of its own, so that a server that records callers takes it for one.
func (c *clients) lookUp(ctx context.Context, conn int) error {
	cluster := c.fleet.all[rand.N(len(c.fleet.all))]
	topic := cluster.asked[rand.N(len(cluster.asked))]
	request := lookup(topic)
	request.Version = protocol.CurrentVersion - protocol.Version(conn%clientCount)
	reply, err := callWithin(ctx, c.conns[conn], request)
	if err != nil {
		return err
	}
	named, err := c.clusterIn(reply.Body)
	if err == nil && named != cluster.name && c.fleet.server.contender != floor {
		err = fmt.Errorf("%s is routed to %s", topic, named)
	}
	return err
}

func (c *clients) clusterIn(body []byte) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cluster, seen := c.whole[string(body)]; seen {
		return cluster, nil
	}
	route, err := protocol.DecodeRoute(body)
	if err != nil {
		return "", err
	}
	isForeign := func(g protocol.BrokerGroup) bool {
		return g.Cluster != route.Brokers[0].Cluster || len(g.Addresses) != 2
	}
	if n := c.fleet.brokers; len(route.Brokers) != n || len(route.Queues) != n || slices.ContainsFunc(route.Brokers, isForeign) {
		return "", fmt.Errorf("not a route to the %d masters of one cluster: %.300s", n, body)
	}
	c.whole[string(body)] = route.Brokers[0].Cluster
	return route.Brokers[0].Cluster, nil
}

// flood keeps inFlight lookups open on each connection, and returns how many were answered.
func (c *clients) flood(inFlight int, length time.Duration) (int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), length+patience)
	defer cancel()
	var (
		asking   errgroup.Group
		answered atomic.Int64
		end      = time.Now().Add(length)
	)
	for n := range inFlight * len(c.conns) {
		asking.Go(func() (err error) {
			for err == nil && time.Now().Before(end) {
				err = c.lookUp(ctx, n%len(c.conns))
				answered.Add(1)
			}
			return err
		})
	}
	err := asking.Wait()
	return int(answered.Load()), err
}

// lookUpOnEach has every connection ask once.
func (c *clients) lookUpOnEach() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for conn := range c.conns {
		if err := c.lookUp(ctx, conn); err != nil {
			return err
		}
	}
	return nil
}
