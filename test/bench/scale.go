package main

import (
	"errors"
	"slices"
	"strings"
	"time"

	"namesrv.dev/operator/nameserver/protocol"
)

func (b *bench) largeFleet() error {
	servers, err := b.start(ours, java, floor)
	if err != nil {
		return err
	}
	r := row{name: "304 masters registering at once: longest lookup", unit: milliseconds, targets: targets{milliseconds.atMost(100)}}
	profiledStampede := func(s *server) (float64, error) {
		return b.profiled(s, "stampede", 20*time.Second, func() (float64, error) { return stampede(s) })
	}
	if err := b.read(r, servers, profiledStampede); err != nil {
		return err
	}
	if b.profiles != "" {
		if err := servers[0].saveProfile(b.profiles, "heap of 304 masters", "heap"); err != nil {
			return err
		}
	}
	r = row{name: "304 masters: peak memory", unit: mebibytes, targets: targets{mebibytes.atMost(150)}}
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
	early.all, early.members = f.all[:1], f.members[:2*f.brokers]
	if err := registerInTurn(&early); err != nil {
		return 0, err
	}
	for _, asked := range []*fleet{&early, f, f} {
		wait, err := asked.latencyDuring(1, 1000, registerAtOnce(f.members))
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
	const name = "300 masters with the same topics: "
	return errors.Join(
		b.warm(fleets),
		b.compare(row{name: name + "CPU per lookup", unit: microseconds}, "shared-lookup", fleets, b.lookupCPU(1)),
		b.compare(row{name: name + "CPU per changed registration", unit: milliseconds},
			"shared-changed", fleets, b.registrationCPU((*broker).changedRegistration)),
		b.read(row{name: name + "peak memory", unit: mebibytes}, servers, (*server).peakBytes),
		b.compare(row{name: name + "longest lookup with nothing else to do", unit: milliseconds}, "shared-quiet", fleets[:1], b.waitBehind(
			func(*fleet) *protocol.Command { return lookup(fleets[0].all[0].asked[0]) })),
		b.compare(row{name: name + "longest lookup while their topics are listed", unit: milliseconds, targets: briefly}, "shared-listing", fleets[:1], b.waitBehind(listing)),
		b.compare(row{name: name + "longest lookup while topics are deleted", unit: milliseconds, targets: briefly}, "shared-deleting", fleets[:1], b.waitBehind(deletion)),
	)
}

var briefly = targets{milliseconds.atMost(5)}

func listing(f *fleet) *protocol.Command {
	request := &protocol.Command{Code: protocol.GetTopicsByCluster}
	request.Fields.Set("cluster", f.all[0].name)
	return request
}

// deletion takes the dead-letter topics from the end of the list, where finding them costs most. Nobody looks those up.
func deletion(f *fleet) *protocol.Command {
	c := f.all[0]
	at := len(c.topics) - 1
	for !strings.HasPrefix(c.topics[at].Name, "%DLQ%") {
		at--
	}
	request := lookup(c.topics[at].Name)
	request.Code, c.topics, c.texts = protocol.DeleteTopic, slices.Delete(c.topics, at, at+1), nil
	return request
}

// waitBehind returns the longest lookup while a request is sent ten times a second.
func (b *bench) waitBehind(request func(*fleet) *protocol.Command) measure {
	return func(f *fleet) (float64, error) {
		// Lookups of a small cluster: with routes of 300 masters, the probe would mostly time itself.
		bystanders, err := launch(shape{clusters: 1, brokers: 2, topics: 100, first: f.clusters}, f.server)
		if err != nil {
			return 0, err
		}
		return bystanders[0].latencyDuring(1, 1000, func() (err error) {
			for end := time.Now().Add(b.window); err == nil && time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
				err = f.masters[0].send(request(f))
			}
			return err
		})
	}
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
			b.report.add(row{name: name + ", 32 masters", unit: unit, figures: figures{ours: medians[0]}})
			b.report.add(row{name: name + ", 320 masters", unit: unit, figures: figures{ours: medians[1]}})
		}
		return err
	}
	return errors.Join(
		compare("CPU per lookup", microseconds, "lookup", b.lookupCPU(1)),
		compare("CPU per unchanged registration", milliseconds, "unchanged", b.registrationCPU((*broker).registration)),
		compare("Time to remove a group", milliseconds, "removal", removalTime),
	)
}

// removalTime times the call itself, which our server answers once the group's routes have gone.
func removalTime(f *fleet) (float64, error) {
	const removals = 16
	var total time.Duration
	for range removals {
		b := f.next()
		slave := f.members[slices.Index(f.members, b)+1]
		slaveErr := slave.send(slave.request(protocol.UnregisterBroker))
		began := time.Now()
		masterErr := b.send(b.request(protocol.UnregisterBroker))
		total += time.Since(began)
		if err := errors.Join(slaveErr, masterErr, b.send(b.registration()), slave.send(slave.registration())); err != nil {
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
	const name = "One master with 130,000 topics: "
	return errors.Join(
		b.read(row{name: name + "peak memory", unit: mebibytes}, servers, (*server).peakBytes),
		b.compare(row{name: name + "longest lookup while they are listed", unit: milliseconds}, "listing", fleets, b.waitBehind(listing)),
	)
}
