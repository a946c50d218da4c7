package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// shape describes a fleet: its clusters, and the masters and topics of each. Every master has a slave.
type shape struct {
	clusters, brokers, topics int
	// first is the number of its first cluster.
	first int
}

var (
	standardFleet = shape{clusters: 4, brokers: 8, topics: 10_000}
	tenfoldFleet  = shape{clusters: 40, brokers: 8, topics: 10_000}
	largestFleet  = shape{clusters: 38, brokers: 8, topics: 10_000}
)

type fleet struct {
	shape
	server *server
	all    []*cluster
	// members has each master, and then its slave.
	masters, members []*broker
	turn             int
	keptAlive        time.Time
}

func newFleet(s shape) *fleet {
	f := &fleet{shape: s}
	for c := s.first; c < s.first+s.clusters; c++ {
		f.all = append(f.all, clusterOf(c, s.topics))
		for n := range s.brokers {
			for id := range int64(2) {
				f.members = append(f.members, &broker{
					cluster: f.all[c-s.first], name: fmt.Sprintf("broker-%d-%d", c, n), number: n, id: id,
					address: fmt.Sprintf("127.%d.%d.%d:10911", c+1, 2*(n/250)+int(id), n%250+1),
				})
			}
			f.masters = append(f.masters, f.members[len(f.members)-2])
		}
	}
	return f
}

// connect returns a fleet that has a connection to the server for each broker, and has not yet registered.
func connect(s *server, shape shape) (f *fleet, err error) {
	f = newFleet(shape)
	f.server = s
	for _, b := range f.members {
		if b.conn, err = dial(s); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func connectAll(shape shape, servers []*server) (fleets []*fleet, err error) {
	for _, s := range servers {
		f, err := connect(s, shape)
		if err != nil {
			return nil, err
		}
		fleets = append(fleets, f)
	}
	return fleets, nil
}

// launch returns a registered fleet for each server. As real ones do, a broker registers with all before the next has its turn.
func launch(shape shape, servers ...*server) ([]*fleet, error) {
	fleets, err := connectAll(shape, servers)
	if err != nil {
		return nil, err
	}
	return fleets, registerInTurn(fleets...)
}

func (f *fleet) next() *broker {
	f.turn++
	return f.masters[f.turn%len(f.masters)]
}

func registerInTurn(fleets ...*fleet) error {
	for i, b := range fleets[0].members {
		request := b.registration()
		for _, f := range fleets {
			if err := f.members[i].send(request); err != nil {
				return err
			}
		}
		if err := keepAllAlive(fleets); err != nil {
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

// keepAllAlive keeps leases and connections from running out while another server is measured. It sends nothing before that is due.
func keepAllAlive(fleets []*fleet) error {
	for _, f := range fleets {
		if time.Since(f.keptAlive) < period {
			continue
		}
		f.keptAlive = time.Now()
		for _, b := range f.members {
			if err := b.send(b.request(protocol.BrokerHeartbeat)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fleet) keepAlive() error { return keepAllAlive([]*fleet{f}) }

// period is a broker's between registrations.
const period = 30 * time.Second

// patience is far beyond any latency worth measuring.
const patience = 3 * time.Minute

func dial(s *server) (*client.Conn, error) {
	return client.Dial(context.Background(), s.Addr, s.options)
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
