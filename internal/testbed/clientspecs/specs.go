// Package clientspecs is what the client library must do with any name server.
// The library's own suite runs it against ours, and test/javaclient against Java's.
package clientspecs

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const (
	readWrite = protocol.PermRead | protocol.PermWrite
	often     = 50 * time.Millisecond
)

// Server is a name server with orderMessageEnable=true. Specs may share one.
type Server struct {
	// Address is called once for each spec.
	Address func() string
	// Release4 marks a server without zones, static topics and short leases.
	Release4 bool
}

// Describe adds the specs to the container that is being built.
func (s Server) Describe() {
	w := new(world)
	BeforeEach(func() {
		*w = world{address: s.Address(), topic: "topic-" + rand.Text(), cluster: "cluster-" + rand.Text()}
		w.admin = w.connect()
	})
	Context("admin calls", w.describeAdmin)
	Context("a registrar", w.describeRegistrar)
	Context("a resolver", w.describeResolver)
	if !s.Release4 {
		Context("what came with 5.0", w.describeRelease5)
	}
}

// world holds one spec's names, which no other spec uses.
type world struct {
	address, topic, cluster string
	admin                   *client.Client
}

func (w *world) connect() *client.Client {
	GinkgoHelper()
	c, err := client.New(context.Background(), client.FromList(w.address), client.Options{Timeout: time.Minute, Log: GinkgoLogr})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(c.Close)
	return c
}

var lastPort atomic.Int32

// broker returns a member of a group that has 8 queues of the spec's topic, and one more topic.
func (w *world) broker(group string, id int64) client.Broker {
	port := 2 * lastPort.Add(1)
	return client.Broker{
		Cluster: w.cluster, Name: w.cluster + "-" + group, ID: id,
		Address: fmt.Sprint("broker.invalid:", port), HAAddress: fmt.Sprint("broker.invalid:", port+1),
		Topics: []protocol.TopicConfig{
			{Name: w.topic, ReadQueues: 8, WriteQueues: 8, Perm: readWrite},
			{Name: w.topic + "-other", ReadQueues: 1, WriteQueues: 1, Perm: readWrite},
		},
	}
}

func (w *world) registrar(options client.RegistrarOptions) *client.Registrar {
	registrar := client.NewRegistrar(w.connect(), options)
	DeferCleanup(registrar.Close)
	return registrar
}

func (w *world) register(ctx context.Context, broker client.Broker) *client.Registrar {
	GinkgoHelper()
	registrar := w.registrar(client.RegistrarOptions{})
	Expect(registrar.Register(ctx, broker)).Error().NotTo(HaveOccurred())
	return registrar
}

func (w *world) resolver(options client.ResolverOptions) *client.Resolver {
	resolver := client.NewResolver(w.admin, options)
	DeferCleanup(resolver.Close)
	return resolver
}

func (w *world) queues(ctx context.Context) ([]protocol.Queues, error) {
	route, err := w.admin.Route(ctx, w.topic)
	return route.Queues, err
}

func (w *world) routeError(ctx context.Context) error {
	_, err := w.admin.Route(ctx, w.topic)
	return err
}
