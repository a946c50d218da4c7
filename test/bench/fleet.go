package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

const readWrite = protocol.PermRead | protocol.PermWrite

// shape describes a fleet in which each master holds all the topics of its cluster.
type shape struct{ clusters, brokers, topics int }

var (
	standardFleet = shape{clusters: 4, brokers: 8, topics: 10_000}
	tenfoldFleet  = shape{clusters: 40, brokers: 8, topics: 10_000}
	largestFleet  = shape{clusters: 38, brokers: 8, topics: 10_000}
)

type fleet struct {
	shape
	server  *server
	all     []*cluster
	brokers []*broker
	turn    int
}

type cluster struct {
	name   string
	topics []protocol.TopicConfig
}

// broker sends what a 5.x broker does. It is no client.Registrar, because the benchmark must
// choose when each body is built and when it is sent.
type broker struct {
	cluster       *cluster
	name, address string
	conn          *client.Conn
	changes       int64
}

func newFleet(s shape) *fleet {
	f := &fleet{shape: s}
	for c := range s.clusters {
		cluster := &cluster{name: fmt.Sprint("cluster-", c)}
		for t := range s.topics {
			name := fmt.Sprintf("orders-region-%02d-topic-%06d", c, t)
			cluster.topics = append(cluster.topics, protocol.TopicConfig{Name: name, ReadQueues: 8, WriteQueues: 8, Perm: readWrite})
		}
		for b := range s.brokers {
			f.brokers = append(f.brokers, &broker{
				cluster: cluster, name: fmt.Sprintf("broker-%d-%d", c, b), address: fmt.Sprintf("127.%d.%d.%d:10911", c+1, b/250, b%250+1),
			})
		}
		f.all = append(f.all, cluster)
	}
	return f
}

// connect returns a fleet that has a connection to the server for each broker, and has not yet registered.
func connect(s *server, shape shape) (f *fleet, err error) {
	f = newFleet(shape)
	f.server = s
	for _, b := range f.brokers {
		if b.conn, err = dial(s); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// launch returns a registered fleet for each server.
func launch(shape shape, servers ...*server) (fleets []*fleet, err error) {
	for _, s := range servers {
		f, err := connect(s, shape)
		if err != nil {
			return nil, err
		}
		if err := f.registerInTurn(); err != nil {
			return nil, err
		}
		fleets = append(fleets, f)
	}
	return fleets, nil
}

func (f *fleet) next() *broker {
	f.turn++
	return f.brokers[f.turn%len(f.brokers)]
}

func (f *fleet) registerInTurn() error {
	for _, b := range f.brokers {
		if err := b.send(b.registration()); err != nil {
			return err
		}
	}
	return nil
}

// registerAtOnce builds every body first, and returns the function that sends them.
func registerAtOnce(brokers []*broker) func() error {
	var requests []*protocol.Command
	for _, b := range brokers {
		requests = append(requests, b.registration())
	}
	return func() error {
		var sending errgroup.Group
		for i, b := range brokers {
			sending.Go(func() error { return b.send(requests[i]) })
		}
		return sending.Wait()
	}
}

// keepAlive keeps leases and connections from running out while another server is measured.
func (f *fleet) keepAlive() error {
	for _, b := range f.brokers {
		if err := b.send(b.request(protocol.BrokerHeartbeat)); err != nil {
			return err
		}
	}
	return nil
}

func (b *broker) request(code protocol.Code) *protocol.Command {
	request := &protocol.Command{Code: code}
	request.Fields.Set("clusterName", b.cluster.name)
	request.Fields.Set("brokerName", b.name)
	request.Fields.Set("brokerAddr", b.address)
	request.Fields.Set("brokerId", "0")
	return request
}

// registration is never the same twice: the mapping version has the time in it.
func (b *broker) registration() *protocol.Command {
	topics := b.cluster.topics
	topics[len(topics)-1].ReadQueues = b.lastTopicQueues()
	body := protocol.Registration{
		DataVersion:        protocol.DataVersion{Counter: b.changes, Timestamp: 1_700_000_000_000 + b.changes},
		MappingDataVersion: protocol.DataVersion{Timestamp: time.Now().UnixMilli()},
		Topics:             topics,
	}
	request := b.request(protocol.RegisterBroker)
	request.Body = body.Encode()
	request.Fields.Set("haServerAddr", b.address)
	request.Fields.Set("compressed", "false")
	request.Fields.Set("enableActingMaster", "false")
	request.Fields.Set("bodyCrc32", strconv.Itoa(int(protocol.Checksum(request.Body))))
	return request
}

// changedRegistration has a new data version, and one topic with another number of queues.
func (b *broker) changedRegistration() *protocol.Command {
	b.changes++
	return b.registration()
}

func (b *broker) lastTopicQueues() int32 { return 8 + int32(b.changes%8) }

func (b *broker) send(request *protocol.Command) error {
	_, err := call(b.conn, request)
	return err
}

// patience is far beyond any latency worth measuring.
const patience = 3 * time.Minute

func dial(s *server) (*client.Conn, error) {
	return client.Dial(context.Background(), s.Addr, client.Options{})
}

func call(conn *client.Conn, request *protocol.Command) (*protocol.Command, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return callWithin(ctx, conn, request)
}

func callWithin(ctx context.Context, conn *client.Conn, request *protocol.Command) (*protocol.Command, error) {
	reply, err := conn.Call(ctx, request)
	if err == nil && reply.Code != protocol.Success {
		err = fmt.Errorf("request %d got code %d: %s", request.Code, reply.Code, reply.Remark)
	}
	return reply, err
}
