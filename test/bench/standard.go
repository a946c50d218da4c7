package main

import (
	"errors"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

// warmUp lets the JVM compile every path that is measured.
const warmUp = 25 * time.Second

func (b *bench) standard() error {
	servers, err := b.start(ours, java, floor)
	if err != nil {
		return err
	}
	if err := b.startingCosts(servers); err != nil {
		return err
	}
	fleets, err := launch(standardFleet, servers...)
	if err != nil {
		return err
	}
	if err := b.warm(fleets); err != nil {
		return err
	}
	return errors.Join(
		b.compare(row{name: "CPU per lookup, 1 in flight", unit: microseconds, targets: targets{timesLessThanJava(3), withinFloor(1.25)}},
			"lookup-1", fleets, b.lookupCPU(1)),
		b.compare(row{name: "CPU per lookup, 16 in flight", unit: microseconds, targets: targets{withinFloor(1.5)}},
			"lookup-16", fleets, b.lookupCPU(16)),
		b.compare(row{name: "CPU per unchanged registration", unit: milliseconds, targets: targets{timesLessThanJava(12)}},
			"unchanged", fleets, b.registrationCPU((*broker).registration)),
		b.compare(row{name: "CPU per changed registration", unit: milliseconds, targets: targets{timesLessThanJava(3)}},
			"changed", fleets, b.registrationCPU((*broker).changedRegistration)),
		b.compare(row{name: "p99 at 4,000 lookups/s and 2 changes/s", unit: milliseconds, targets: targets{belowJava, withinFloor(2)}},
			"p99", fleets, b.p99),
		b.read(row{name: "Peak memory", unit: mebibytes, targets: targets{mebibytes.atMost(80)}}, servers, (*server).peakBytes),
	)
}

func (b *bench) startingCosts(servers []*server) error {
	timeToListen := func(s *server) (float64, error) {
		took, err := s.restart()
		return took.Seconds(), err
	}
	if err := b.read(row{name: "Time to listen", unit: milliseconds, targets: targets{milliseconds.atMost(100)}}, servers, timeToListen); err != nil {
		return err
	}
	time.Sleep(b.window)
	return b.read(row{name: "Idle memory", unit: mebibytes, targets: targets{mebibytes.atMost(30)}}, servers, (*server).residentBytes)
}

func (b *bench) warm(fleets []*fleet) error {
	for _, f := range fleets {
		for end := time.Now().Add(warmUp); f.server.contender == java && time.Now().Before(end); {
			for _, take := range []measure{
				b.lookupCPU(1), b.lookupCPU(16), b.registrationCPU((*broker).registration), b.registrationCPU((*broker).changedRegistration),
			} {
				if _, err := take(f); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (b *bench) p99(f *fleet) (float64, error) {
	const interval = 500 * time.Millisecond
	var (
		senders  []*broker
		requests []*protocol.Command
	)
	for range 2 * b.window / interval {
		sender := f.next()
		senders, requests = append(senders, sender), append(requests, sender.changedRegistration())
	}
	return f.latencyDuring(0.99, 4000, func() error {
		ticks := time.Tick(interval)
		for i, sender := range senders {
			if err := sender.send(requests[i]); err != nil {
				return err
			}
			<-ticks
		}
		return nil
	})
}

func (b *bench) idleConnections() error {
	const count = 10_000
	servers, err := b.start(ours, java)
	if err != nil {
		return err
	}
	r := row{name: "Memory for each of 10,000 idle connections", unit: kibibytes, targets: targets{kibibytes.atMost(10)}}
	return b.read(r, servers, func(s *server) (float64, error) {
		fleets, err := launch(shape{clusters: 1, brokers: 8, topics: 100}, s)
		if err != nil {
			return 0, err
		}
		before, err := s.residentBytes()
		if err != nil {
			return 0, err
		}
		clients, err := fleets[0].clients(count)
		if err != nil {
			return 0, err
		}
		defer clients.close()
		if err := clients.lookUpOnEach(); err != nil {
			return 0, err
		}
		time.Sleep(b.window)
		after, err := s.residentBytes()
		return (after - before) / count, err
	})
}
