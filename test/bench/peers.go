package main

import (
	"fmt"
	"time"

	"namesrv.dev/operator/internal/testbed/harness"
)

// peers shows what borrowing costs. All three replicas share the one core.
func (b *bench) peers() error {
	if err := b.borrowing("32 masters", standardFleet, 1); err != nil {
		return err
	}
	return b.borrowing("304 masters", largestFleet, 10)
}

func (b *bench) replicas(size int) ([]*harness.NameServer, error) {
	secret, err := b.lab.WriteFile("secret", "as under the operator, replicas speak TLS")
	if err != nil {
		return nil, err
	}
	return b.lab.Replicas(size, "--peerSecretFile="+secret, b.pprofFlag())
}

func asServers(replicas []*harness.NameServer) (servers []*server) {
	for _, replica := range replicas {
		servers = append(servers, &server{NameServer: replica})
	}
	return servers
}

func (b *bench) borrowing(name string, shape shape, secondsToServe float64) error {
	replicas, err := b.replicas(3)
	if err != nil {
		return err
	}
	defer harness.KillAll(replicas)
	servers := asServers(replicas)
	fleets, err := launch(shape, servers...)
	if err != nil {
		return err
	}
	if err := b.read(row{name: name + ": a replica's CPU to follow two peers", unit: percent, targets: targets{percent.atMost(0.2)}},
		servers[:1], func(*server) (float64, error) { return b.idleCPU(fleets) }); err != nil {
		return err
	}
	return b.read(row{name: name + ": from a restart to whole routes", unit: seconds, targets: targets{seconds.atMost(secondsToServe)}},
		servers[:1], func(*server) (float64, error) { return timeToServe(fleets[0]) })
}

// idleCPU watches the first replica for two minutes, in which even an idle Go program collects its garbage once.
func (b *bench) idleCPU(fleets []*fleet) (float64, error) {
	const settling, length = 5 * time.Second, 4 * period
	time.Sleep(settling)
	heartbeats := func() (int, error) {
		for range length / period {
			if err := keepAllAlive(fleets); err != nil {
				return 0, err
			}
			time.Sleep(period)
		}
		return int(length.Seconds()), nil
	}
	watched, name := fleets[0].server, fmt.Sprint("following-", len(fleets[0].masters))
	return b.profiled(watched, name, length, func() (float64, error) { return watched.cpuPer(heartbeats) })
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
