package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	lookupInterval    = 50 * time.Millisecond
	newClientInterval = 100 * time.Millisecond
	// What a stock Java client waits for a route.
	lookupTimeout = 3 * time.Second
)

// asker keeps asking one server for a route of that many brokers.
type asker func(ctx context.Context, address, topic string, brokers int) error

// askEach keeps to each server alone, so that fail-over hides no wrong answer.
func askEach(ctx context.Context, ask asker, list, topic, brokerCount string) error {
	brokers, err := strconv.Atoi(brokerCount)
	if err != nil {
		return err
	}
	var servers errgroup.Group
	for address := range strings.SplitSeq(list, ";") {
		servers.Go(func() error { return ask(ctx, address, topic, brokers) })
	}
	return servers.Wait()
}

func asOneClient(ctx context.Context, address, topic string, brokers int) error {
	server, err := client.New(ctx, client.FromList(address), client.Options{Timeout: lookupTimeout})
	if err != nil {
		return err
	}
	defer server.Close()
	for ; ctx.Err() == nil; time.Sleep(lookupInterval) {
		lookUp(ctx, server, address, topic, brokers)
	}
	return nil
}

// asNewClients does not wait for answers, so a call that is lost on its way to a dead pod holds up no other.
func asNewClients(ctx context.Context, address, topic string, brokers int) error {
	var clients errgroup.Group
	for ; ctx.Err() == nil; time.Sleep(newClientInterval) {
		clients.Go(func() error {
			server, err := client.New(context.WithoutCancel(ctx), client.FromList(address), client.Options{Timeout: lookupTimeout})
			if err != nil {
				return err
			}
			defer server.Close()
			lookUp(ctx, server, address, topic, brokers)
			return nil
		})
	}
	return clients.Wait()
}

func lookUp(ctx context.Context, server *client.Client, address, topic string, brokers int) {
	route, err := server.Route(context.WithoutCancel(ctx), topic)
	_, refused := errors.AsType[*client.ReplyError](err)
	switch {
	case refused:
		report("wrong", "%s: %v", address, err)
	case err != nil:
		report("unanswered", "%s: %v", address, err)
	case !whole(route, brokers):
		report("wrong", "%s: %+v", address, route)
	default:
		report("ok", "%s", address)
	}
}

func whole(route protocol.Route, brokers int) bool {
	for _, group := range route.Brokers {
		if group.Addresses[protocol.MasterID] == "" {
			return false
		}
	}
	return len(route.Brokers) == brokers && len(route.Queues) == brokers
}
