package main

import (
	"fmt"
	"time"
)

// peers shows what borrowing costs. All three replicas share the one core.
func (b *bench) peers() error {
	if err := b.borrowing("32 brokers", standardFleet, 1); err != nil {
		return err
	}
	return b.borrowing("304 brokers", largestFleet, 10)
}

func (b *bench) borrowing(name string, shape shape, secondsToServe float64) error {
	secret, err := b.lab.WriteFile("secret", "as under the operator, replicas speak TLS")
	if err != nil {
		return err
	}
	replicas, err := b.lab.Replicas(3, "--peerSecretFile="+secret)
	if err != nil {
		return err
	}
	var servers []*server
	for _, replica := range replicas {
		defer replica.Kill()
		servers = append(servers, &server{NameServer: replica})
	}
	fleets, err := launch(shape, servers...)
	if err != nil {
		return err
	}
	if err := b.read(row{name: name + ": a replica's CPU to follow two peers", unit: percentOfCore, targets: targets{percentOfCore.atMost(1)}},
		servers[:1], (*server).idleCPU); err != nil {
		return err
	}
	return b.read(row{name: name + ": from a restart to whole routes", unit: seconds, targets: targets{seconds.atMost(secondsToServe)}},
		servers[:1], func(*server) (float64, error) { return timeToServe(fleets[0]) })
}

func (s *server) idleCPU() (float64, error) {
	const settling, watched = 5, 20
	time.Sleep(settling * time.Second)
	return s.cpuPer(func() (int, error) {
		time.Sleep(watched * time.Second)
		return watched, nil
	})
}

func timeToServe(f *fleet) (float64, error) {
	took, err := f.server.restart()
	if err != nil {
		return 0, err
	}
	clients, err := f.clients(clientCount)
	if err != nil {
		return 0, err
	}
	defer clients.close()
	if _, err := clients.flood(1, time.Second); err != nil {
		return 0, fmt.Errorf("once it listens: %w", err)
	}
	return took.Seconds(), nil
}
