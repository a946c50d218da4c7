// Package tunnel reaches a NameServer's pods and its brokers' through the API server's port forwarding.
package tunnel

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"namesrv.dev/operator/nameserver/internal/gateway/relay"
	"namesrv.dev/operator/nameserver/internal/transport"
)

const (
	// nameLabel and remotingPort are as the operator sets them. Its API package would bring in all of Kubernetes' types.
	nameLabel    = "namesrv.dev/name"
	remotingPort = "9876"

	checkTimeout = 15 * time.Second
)

// Cluster is the way to one NameServer and its brokers. It looks a pod up for each connection, so pods may be replaced.
type Cluster struct {
	access          *rest.Config
	api             *url.URL
	http            *http.Client
	namespace, name string
	// searched are the namespaces in which to look for a broker, in turn. "" is all.
	searched []string
}

// New sends no request.
func New(access *rest.Config, namespace, name string, brokerNamespaces []string) (c *Cluster, err error) {
	c = &Cluster{access: access, namespace: namespace, name: name, searched: slices.Concat([]string{namespace}, brokerNamespaces, []string{""})}
	if c.api, _, err = rest.DefaultServerUrlFor(access); err != nil {
		return nil, err
	}
	c.http, err = rest.HTTPClientFor(access)
	return c, err
}

// Check says why no replica could be reached.
func (c *Cluster) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	stream, err := c.dialNameServer(ctx, "")
	if err == nil {
		stream.Close()
	}
	return err
}

// ServeNameServers leads each connection to some ready replica, until ctx ends.
func (c *Cluster) ServeNameServers(ctx context.Context, listener net.Listener, log logr.Logger) {
	var lastCause string
	var mu sync.Mutex
	relay.New(relay.Options{
		Resolve: func(context.Context, int) string { return c.name }, Holds: func(int, string) bool { return true },
		Dial: c.dialNameServer, MaxConnections: 100, Idle: time.Hour,
		Refuse: func(_ string, _ transport.Reason, cause error) {
			mu.Lock()
			defer mu.Unlock()
			if cause.Error() != lastCause && ctx.Err() == nil {
				lastCause = cause.Error()
				log.Error(cause, "Cannot reach a name server")
			}
		},
	}).Run(ctx, []net.Listener{listener})
}

func (c *Cluster) dialNameServer(ctx context.Context, _ string) (relay.Stream, error) {
	pods, err := c.listPods(ctx, c.namespace, url.Values{"labelSelector": {nameLabel + "=" + c.name}})
	switch {
	case err != nil:
		return nil, err
	case len(pods) == 0:
		return nil, fmt.Errorf("namespace %q has no pod of a NameServer %q", c.namespace, c.name)
	}
	if pods = slices.DeleteFunc(pods, func(p pod) bool { return !p.isReady() }); len(pods) == 0 {
		return nil, fmt.Errorf("no replica of NameServer %q is ready", c.name)
	}
	return c.forward(ctx, pods[rand.N(len(pods))], remotingPort)
}

// DialBroker connects to the pod that has an address: its IP, or its own name under a headless Service.
func (c *Cluster) DialBroker(ctx context.Context, address string) (relay.Stream, error) {
	at := strings.LastIndexByte(address, ':') // brokers put no brackets round an IPv6 address
	host, port := strings.Trim(address[:max(at, 0)], "[]"), address[at+1:]
	selector, namespaces := "", c.searched
	if ip, err := netip.ParseAddr(host); err == nil {
		selector = "status.podIP=" + ip.String()
	} else if labels := strings.Split(host, "."); len(labels) > 2 {
		selector, namespaces = "metadata.name="+labels[0], labels[2:3]
	} else {
		selector = "metadata.name=" + labels[0]
	}
	var problems error
	for _, namespace := range namespaces {
		pods, err := c.listPods(ctx, namespace, url.Values{"fieldSelector": {selector + ",status.phase=Running"}})
		if len(pods) > 0 {
			return c.forward(ctx, pods[0], port)
		}
		problems = errors.Join(problems, err)
	}
	if problems != nil {
		return nil, fmt.Errorf("found no pod with the address %q; name its namespace in --brokerNamespaces: %w", host, problems)
	}
	return nil, fmt.Errorf("no running pod has the address %q", host)
}
