package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/protocol"
)

const rounds = 3

// measure yields one figure for a fleet's server.
type measure func(*fleet) (float64, error)

// medians takes a measure in rounds, of one fleet after the other, so that all see the same noise.
func (b *bench) medians(profileName string, fleets []*fleet, take measure) ([]float64, error) {
	samples := make([][]float64, len(fleets))
	for round := range rounds {
		for i, f := range fleets {
			if err := f.keepAlive(); err != nil {
				return nil, err
			}
			sample, err := b.profiled(f.server, fmt.Sprint(profileName, "-", round), b.window, func() (float64, error) { return take(f) })
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contenderNames[f.server.contender], err)
			}
			samples[i] = append(samples[i], sample)
		}
	}
	medians := make([]float64, len(fleets))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians, nil
}

// median is the higher of the middle two, for an even number.
func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// profiled takes a figure and, if this run keeps them, a CPU profile of our server meanwhile.
func (b *bench) profiled(s *server, name string, length time.Duration, take func() (float64, error)) (float64, error) {
	var profiling errgroup.Group
	if b.profiles != "" && s.contender == ours {
		request := fmt.Sprint("profile?seconds=", max(1, int(length.Seconds())))
		profiling.Go(func() error { return s.saveProfile(b.profiles, name, request) })
	}
	figure, err := take()
	return figure, errors.Join(err, profiling.Wait())
}

// compare adds a row with the median of each contender.
func (b *bench) compare(r row, profileName string, fleets []*fleet, take measure) error {
	medians, err := b.medians(profileName, fleets, take)
	if err != nil {
		return err
	}
	r.figures = figures{}
	for i, f := range fleets {
		r.figures[f.server.contender] = medians[i]
	}
	b.report.add(r)
	return nil
}

// read adds a row with one reading of each server.
func (b *bench) read(r row, servers []*server, take func(*server) (float64, error)) (err error) {
	r.figures = figures{}
	for _, s := range servers {
		if r.figures[s.contender], err = take(s); err != nil {
			return fmt.Errorf("%s: %w", contenderNames[s.contender], err)
		}
	}
	b.report.add(r)
	return nil
}

func (b *bench) lookupCPU(inFlight int) measure {
	return func(f *fleet) (float64, error) {
		clients, err := f.clients(clientCount)
		if err != nil {
			return 0, err
		}
		defer clients.close()
		return f.server.cpuPer(func() (int, error) { return clients.flood(inFlight, b.window) })
	}
}

func (b *bench) registrationCPU(build func(*broker) *protocol.Command) measure {
	return func(f *fleet) (float64, error) {
		return f.server.cpuPer(func() (count int, err error) {
			var last *broker
			for end := time.Now().Add(b.window); time.Now().Before(end); count++ {
				last = f.next()
				if err := last.send(build(last)); err != nil {
					return 0, err
				}
			}
			return count, f.checkApplied(last)
		})
	}
}

// checkApplied fails if a server only pretends to have read a broker's last change.
func (f *fleet) checkApplied(b *broker) error {
	changed := b.lastTopic()
	reply, err := call(b.conn, lookup(changed.Name))
	if err != nil || f.server.contender == floor {
		return err
	}
	route, err := protocol.DecodeRoute(reply.Body)
	want := protocol.Queues{BrokerName: b.name, Perm: changed.Perm, Read: changed.ReadQueues, Write: changed.WriteQueues}
	if err == nil && !slices.Contains(route.Queues, want) {
		err = fmt.Errorf("%+v is missing from %s", want, reply.Body)
	}
	return err
}
