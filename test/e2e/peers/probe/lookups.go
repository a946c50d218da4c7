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
	lookupInterval = 50 * time.Millisecond
	// What a stock Java client waits for a route.
	lookupTimeout = 3 * time.Second
)

// lookups keeps to each server alone, so that fail-over hides no wrong answer.
func lookups(ctx context.Context, list, topic, brokerCount string) error {
	brokers, err := strconv.Atoi(brokerCount)
	if err != nil {
		return err
	}
	var servers errgroup.Group
	for address := range strings.SplitSeq(list, ";") {
		servers.Go(func() error { return lookupsAt(ctx, address, topic, brokers) })
	}
	return servers.Wait()
}

func lookupsAt(ctx context.Context, address, topic string, brokers int) error {
	server, err := client.New(ctx, client.FromList(address), client.Options{Timeout: lookupTimeout})
	if err != nil {
		return err
	}
	defer server.Close()
	for ; ctx.Err() == nil; time.Sleep(lookupInterval) {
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
	return nil
}

func whole(route protocol.Route, brokers int) bool {
	for _, group := range route.Brokers {
		if group.Addresses[protocol.MasterID] == "" {
			return false
		}
	}
	return len(route.Brokers) == brokers && len(route.Queues) == brokers
}
