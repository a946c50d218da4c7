package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// coldStart kills every replica, under brokers that answer but do not register again. The replicas share the one core.
func (b *bench) coldStart() error {
	for _, run := range []struct {
		shape    shape
		replicas int
		seconds  float64
	}{{standardFleet, 1, 2}, {standardFleet, 3, 2}, {largestFleet, 1, 15}, {largestFleet, 3, 15}} {
		if err := b.loseAll(run.shape, run.replicas, run.seconds); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) loseAll(shape shape, size int, secondsToServe float64) error {
	replicas, err := b.replicas(size)
	if err != nil {
		return err
	}
	defer harness.KillAll(replicas)
	listeners, err := newFleet(shape).answer()
	for _, listener := range listeners {
		defer listener.Close()
	}
	if err != nil {
		return err
	}
	fleets, err := launch(shape, asServers(replicas)...)
	if err != nil {
		return err
	}
	if err := fleets[0].awaitRosters(replicas); err != nil {
		return err
	}

	name := fmt.Sprintf("%d masters, a set of %d killed: ", len(fleets[0].masters), size)
	first := []*server{fleets[0].server}
	if err := b.read(row{name: name + "until every replica gives whole routes", unit: seconds, targets: targets{seconds.atMost(secondsToServe)}},
		first, func(*server) (float64, error) { return timeFromNothing(replicas, fleets) }); err != nil {
		return err
	}
	return b.read(row{name: name + "peak memory afterwards", unit: mebibytes}, first, (*server).peakBytes)
}

func (f *fleet) awaitRosters(replicas []*harness.NameServer) error {
	deadline := time.Now().Add(patience)
	for _, replica := range replicas {
		for ; ; time.Sleep(50 * time.Millisecond) {
			roster, err := os.ReadFile(replica.KVFile() + ".roster")
			if strings.Count(string(roster), `"address"`) == len(f.members) {
				break
			}
			if time.Now().After(deadline) {
				return errors.Join(errors.New("the roster lacks brokers"), err)
			}
		}
	}
	return nil
}

func timeFromNothing(replicas []*harness.NameServer, fleets []*fleet) (float64, error) {
	harness.KillAll(replicas)
	began := time.Now()
	var starting errgroup.Group
	for _, f := range fleets {
		starting.Go(func() error {
			if err := f.server.Start(); err != nil {
				return err
			}
			if err := f.server.Await("Giving routes"); err != nil {
				return err
			}
			return f.checkEveryCluster()
		})
	}
	err := starting.Wait()
	return time.Since(began).Seconds(), err
}

// checkEveryCluster wants all of a cluster's brokers in the route of its last topic, at the first try.
func (f *fleet) checkEveryCluster() error {
	reader, err := client.New(context.Background(), client.FromList(f.server.Addr), client.Options{Timeout: patience})
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, c := range f.all {
		route, err := reader.Route(context.Background(), c.topics[len(c.topics)-1].Name)
		if err != nil {
			return err
		}
		if len(route.Queues) != f.brokers {
			return fmt.Errorf("the first route of %s has %d brokers", c.name, len(route.Queues))
		}
	}
	return nil
}

// answer has every broker listen. Its replies are built beforehand: a real one builds them on a machine of its own.
func (f *fleet) answer() (listeners []net.Listener, err error) {
	for _, b := range f.members {
		listener, err := net.Listen("tcp", b.address)
		if err != nil {
			return listeners, err
		}
		listeners = append(listeners, listener)
		go serveBodies(listener, map[protocol.Code][]byte{
			harness.GetBrokerConfig:   harness.BrokerConfig(client.Broker{Cluster: b.cluster.name, Name: b.name, ID: b.id, Address: b.address}),
			harness.GetAllTopicConfig: harness.TopicsIn(b.body()),
		})
	}
	return listeners, nil
}

func serveBodies(listener net.Listener, bodies map[protocol.Code][]byte) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			for {
				request, err := protocol.Read(conn, 1<<10)
				if err != nil {
					return
				}
				reply := protocol.Command{Version: protocol.CurrentVersion, Opaque: request.Opaque, Flag: protocol.FlagReply, Body: bodies[request.Code]}
				_, _ = conn.Write(reply.Append(nil)) // the next read fails too
			}
		}()
	}
}
