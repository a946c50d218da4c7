package client

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// Client keeps a connection to each name server of a list, and follows changes of that list.
// It is safe for concurrent use.
type Client struct {
	options Options

	// open ends at Close, and with it all work in the background.
	open       context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	mu      sync.Mutex
	servers []*server
	// preferred is the server that answered last.
	preferred *server
	// listChanged is closed, and replaced, when the list changes.
	listChanged chan struct{}
}

// New reads the first list from source; connections are made when they are needed.
// If the source later fails, or turns empty or malformed, the last good list stays in use.
func New(ctx context.Context, source Source, options Options) (*Client, error) {
	c := &Client{options: options, listChanged: make(chan struct{})}
	if err := c.readList(ctx, source); err != nil {
		return nil, err
	}
	c.open, c.stop = context.WithCancel(context.Background())
	if source.period > 0 {
		c.background.Go(func() { c.follow(source) })
	}
	return c, nil
}

// Addresses returns the list in use.
func (c *Client) Addresses() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return addressesOf(c.servers)
}

// Close closes every connection. A name server takes that as the end of any broker registered over it.
func (c *Client) Close() error {
	c.stop()
	c.background.Wait()
	servers, _ := c.list()
	for _, server := range servers {
		server.close()
	}
	return nil
}

// list returns the servers, and a channel that is closed when they change.
func (c *Client) list() ([]*server, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.servers, c.listChanged
}

func (c *Client) follow(source Source) {
	failing := false
	every(c.open, source.period, func() {
		err := c.readList(c.open, source)
		if err != nil && !failing && c.open.Err() == nil {
			c.options.Log.Error(err, "Keeping the last good list of name servers")
		}
		failing = err != nil
	})
}

func (c *Client) readList(ctx context.Context, source Source) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.timeout())
	defer cancel()
	addresses, err := source.addresses(ctx)
	if err != nil || slices.Equal(addresses, c.Addresses()) {
		return err
	}
	for _, dropped := range c.setList(addresses) {
		dropped.close()
	}
	c.options.Log.Info("Using name servers", "addresses", addresses)
	return nil
}

// setList keeps the connections of the servers that stay.
func (c *Client) setList(addresses []string) (dropped map[string]*server) {
	c.mu.Lock()
	defer c.mu.Unlock()
	dropped = map[string]*server{}
	for _, server := range c.servers {
		dropped[server.address] = server
	}
	c.servers = make([]*server, len(addresses))
	for i, address := range addresses {
		if c.servers[i] = dropped[address]; c.servers[i] == nil {
			c.servers[i] = newServer(address, c.options)
		}
		delete(dropped, address)
	}
	if !slices.Contains(c.servers, c.preferred) {
		c.preferred = c.servers[rand.N(len(c.servers))] // spreads clients over the servers
	}
	close(c.listChanged)
	c.listChanged = make(chan struct{})
	return dropped
}

func addressesOf(servers []*server) (addresses []string) {
	for _, server := range servers {
		addresses = append(addresses, server.address)
	}
	return addresses
}

// every calls do once a period, until ctx ends.
func every(ctx context.Context, period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			do()
		}
	}
}
