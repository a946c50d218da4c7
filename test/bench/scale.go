package main

import (
	"errors"
	"fmt"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

func (b *bench) largeFleet() error {
	servers, err := b.start(ours, java, floor)
	if err != nil {
		return err
	}
	r := row{name: "304 brokers registering at once: longest lookup", unit: milliseconds, targets: targets{milliseconds.atMost(100)}}
	profiledStampede := func(s *server) (float64, error) {
		return b.profiled(s, "stampede", 20*time.Second, func() (float64, error) { return stampede(s) })
	}
	if err := b.read(r, servers, profiledStampede); err != nil {
		return err
	}
	r = row{name: "304 brokers: peak memory", unit: mebibytes, targets: targets{mebibytes.atMost(400)}}
	return b.read(r, servers[:len(servers)-1], (*server).peakBytes)
}

// stampede has the largest fleet register at once: for the first time, and then twice more.
func stampede(s *server) (longest float64, err error) {
	f, err := connect(s, largestFleet)
	if err != nil {
		return 0, err
	}
	// One cluster comes early, to have something to look up.
	early := *f
	early.all, early.brokers = f.all[:1], f.brokers[:f.shape.brokers]
	if err := early.registerInTurn(); err != nil {
		return 0, err
	}
	for _, asked := range []*fleet{&early, f, f} {
		wait, err := asked.latencyDuring(1, 1000, registerAtOnce(f.brokers))
		if err != nil {
			return 0, err
		}
		longest = max(longest, wait)
	}
	return longest, nil
}

func (b *bench) sharedTopics() error {
	servers, err := b.start(ours, java)
	if err != nil {
		return err
	}
	fleets, err := launch(shape{clusters: 1, brokers: 300, topics: 10_000}, servers...)
	if err != nil {
		return err
	}
	const name = "300 brokers with the same topics: "
	return errors.Join(
		b.warm(fleets),
		b.compare(row{name: name + "CPU per lookup", unit: microseconds}, "shared-lookup", fleets, b.lookupCPU(1)),
		b.compare(row{name: name + "CPU per changed registration", unit: milliseconds},
			"shared-changed", fleets, b.registrationCPU((*broker).changedRegistration)),
		b.read(row{name: name + "peak memory", unit: mebibytes}, servers, (*server).peakBytes),
	)
}

func (b *bench) growth() error {
	servers, err := b.start(ours, ours)
	if err != nil {
		return err
	}
	standard, err := launch(standardFleet, servers[0])
	if err != nil {
		return err
	}
	tenfold, err := launch(tenfoldFleet, servers[1])
	if err != nil {
		return err
	}
	compare := func(name string, unit unit, profileName string, take measure) error {
		medians, err := b.medians("tenfold-"+profileName, append(standard, tenfold...), take)
		if err == nil {
			b.report.add(row{name: name + ", 32 brokers", unit: unit, figures: figures{ours: medians[0]}})
			b.report.add(row{name: name + ", 320 brokers", unit: unit, figures: figures{ours: medians[1]}})
		}
		return err
	}
	return errors.Join(
		compare("CPU per lookup", microseconds, "lookup", b.lookupCPU(1)),
		compare("CPU per unchanged registration", milliseconds, "unchanged", b.registrationCPU((*broker).registration)),
		compare("Time to remove a broker", milliseconds, "removal", removalTime),
	)
}

// removalTime times the call itself, which our server answers once the broker's routes have gone.
func removalTime(f *fleet) (float64, error) {
	const removals = 16
	var total time.Duration
	for range removals {
		b, began := f.next(), time.Now()
		if err := b.send(b.request(protocol.UnregisterBroker)); err != nil {
			return 0, err
		}
		total += time.Since(began)
		if err := b.send(b.registration()); err != nil {
			return 0, err
		}
	}
	return total.Seconds() / removals, nil
}

func (b *bench) manyTopics() error {
	servers, err := b.start(ours)
	if err != nil {
		return err
	}
	fleets, err := launch(shape{clusters: 1, brokers: 1, topics: 130_000}, servers...)
	if err != nil {
		return err
	}
	const name = "One broker with 130,000 topics: "
	return errors.Join(
		b.read(row{name: name + "peak memory", unit: mebibytes}, servers, (*server).peakBytes),
		b.compare(row{name: name + "longest lookup while they are listed", unit: milliseconds}, "listing", fleets, b.waitBehindListing),
	)
}

func (b *bench) waitBehindListing(f *fleet) (float64, error) {
	var last *protocol.Command
	longest, err := f.latencyDuring(1, 1000, func() (err error) {
		for end := time.Now().Add(b.window); err == nil && time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
			last, err = call(f.brokers[0].conn, &protocol.Command{Code: protocol.GetAllTopics})
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	list, err := protocol.DecodeTopicList(last.Body)
	if err == nil && len(list.Topics) != f.topics {
		err = fmt.Errorf("%d topics are listed", len(list.Topics))
	}
	return longest, err
}
