package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// hedgeDelay is how long a read waits for one server before it asks the next as well.
const hedgeDelay = 100 * time.Millisecond

// Result is how a request went at one server.
type Result struct {
	Address string
	// Reply is nil if none came, as for a one-way request.
	Reply *protocol.Command
	// Err is a *ReplyError if the reply is not a success.
	Err error
}

// unavailable reports whether another server might do better.
func (r Result) unavailable() bool {
	if r.Reply == nil {
		return r.Err != nil
	}
	code := r.Reply.Code
	return code == protocol.SystemError || code == protocol.SystemBusy || code == protocol.GoAway
}

// failure is Err with the server's address.
func (r Result) failure() error {
	if r.Err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", r.Address, r.Err)
}

// Call asks one server: the one that answered last. It moves on through the list when a server is
// unreachable, slow, busy or not ready. Any reply but a success is returned as a *ReplyError.
// The request must not be changed afterwards, since a slow server may still be being asked.
func (c *Client) Call(ctx context.Context, request *protocol.Command) (*protocol.Command, error) {
	servers := c.preferredFirst()
	results := make(chan Result, len(servers))
	var failures []error
	for asked := 0; len(failures) < len(servers); {
		var hedge <-chan time.Time
		if asked < len(servers) {
			next := servers[asked]
			go func() { results <- next.call(ctx, request) }()
			asked++
			hedge = time.After(hedgeDelay)
		}
		select {
		case <-hedge:
		case result := <-results:
			if result.unavailable() {
				failures = append(failures, result.failure())
				continue
			}
			c.prefer(result.Address)
			if result.Err != nil {
				return nil, result.failure()
			}
			return result.Reply, nil
		}
	}
	return nil, errors.Join(failures...)
}

// Broadcast sends a request to every server at once. The channel yields each server's result as it
// comes, is then closed, and need not be drained. Each server gets broadcasts in the order they were made.
// If over 8 MiB of bodies wait for a slow server, the oldest fail there.
// The request must not be changed until the channel is closed.
func (c *Client) Broadcast(ctx context.Context, request *protocol.Command) <-chan Result {
	return c.withEach(ctx, len(request.Body), func(s *server) Result { return s.call(ctx, request) })
}

func (c *Client) withEach(ctx context.Context, bodyBytes int, exchange func(*server) Result) <-chan Result {
	servers, _ := c.list()
	results := make(chan Result, len(servers))
	var reported atomic.Int64
	for _, server := range servers {
		server.inOrder(ctx, bodyBytes, exchange, func(result Result) {
			results <- result
			if reported.Add(1) == int64(len(servers)) {
				close(results)
			}
		})
	}
	return results
}

func (c *Client) preferredFirst() []*server {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := slices.Index(c.servers, c.preferred)
	return slices.Concat(c.servers[first:], c.servers[:first])
}

func (c *Client) prefer(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, server := range c.servers {
		if server.address == address {
			c.preferred = server
		}
	}
}
