package tunnel

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"namesrv.dev/operator/nameserver/internal/gateway/relay"
)

const forwardingProtocol = "portforward.k8s.io"

// forwarded is one connection to a pod's port. It has a session to itself, so that it neither waits behind
// another's bytes nor dies with another's error.
type forwarded struct {
	httpstream.Stream
	session httpstream.Connection
}

func (f forwarded) CloseWrite() error { return f.Stream.Close() }

// Close does not wait for the API server, which a laptop may have lost.
func (f forwarded) Close() error {
	go f.session.Close()
	return nil
}

func (c *Cluster) forward(ctx context.Context, to pod, port string) (relay.Stream, error) {
	session, err := c.openSession(ctx, to)
	if err != nil {
		return nil, fmt.Errorf("forwarding a port of pod %s/%s: %w", to.Metadata.Namespace, to.Metadata.Name, err)
	}
	defer context.AfterFunc(ctx, func() { session.Close() })()
	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set("streamType", kind)
		headers.Set("port", port)
		headers.Set("requestID", "0")
		return session.CreateStream(headers)
	}
	f := forwarded{session: session}
	failures, err := open("error")
	if err == nil {
		f.Stream, err = open("data")
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	go func() {
		// The node writes here if the port refuses or resets, and may leave the other stream open.
		if _, err := io.ReadFull(failures, make([]byte, 1)); err == nil {
			f.Close()
		}
	}()
	return f, nil
}

func (c *Cluster) openSession(ctx context.Context, to pod) (httpstream.Connection, error) {
	transport, upgrader, err := spdy.RoundTripperFor(c.access)
	if err != nil {
		return nil, err
	}
	address := c.podsURL(to.Metadata.Namespace).JoinPath(to.Metadata.Name, "portforward")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), nil)
	if err != nil {
		return nil, err
	}
	session, _, err := spdy.NegotiateStreaming(upgrader, &http.Client{Transport: transport}, request, forwardingProtocol)
	return session, err
}
