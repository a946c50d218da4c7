package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/harness"
)

// podLimit is the operator's default, and goLimit what it tells Go.
const (
	podLimit = 512
	goLimit  = podLimit << 20 * 85 / 100
)

// million has a set of three take the most topics that the defaults allow, and one replica copy them after a restart.
func (b *bench) million() error {
	b.lab.Launcher = append(b.lab.Launcher, "env", fmt.Sprint("GOMEMLIMIT=", goLimit))
	replicas, err := b.replicas(3)
	if err != nil {
		return err
	}
	defer harness.KillAll(replicas)
	servers := asServers(replicas)
	fleets, err := connectAll(shape{clusters: 125, brokers: 8, topics: 8000}, servers)
	if err != nil {
		return err
	}
	if err := registerByCluster(fleets); err != nil {
		return err
	}
	const name = "1,000 masters, 1,000,000 topics, three replicas: "
	if err := awaitAgreement(servers, fleets); err != nil {
		return err
	}
	var peaks []float64
	readPeaks := func() error {
		for _, s := range servers {
			peak, err := s.peakBytes()
			if peaks = append(peaks, peak); err != nil {
				return err
			}
		}
		return nil
	}
	err = errors.Join(readPeaks(),
		b.read(row{name: name + "from a restart to whole routes", unit: seconds}, servers[:1], func(*server) (float64, error) { return timeToServe(fleets[0]) }),
		awaitAgreement(servers, fleets[1:]), readPeaks())
	b.report.add(row{name: name + "highest peak memory, in agreement", unit: mebibytes, targets: targets{mebibytes.atMost(podLimit)}, figures: figures{ours: slices.Max(peaks)}})
	return err
}

// registerByCluster has a cluster's brokers register with every server at once.
func registerByCluster(fleets []*fleet) error {
	for c := range fleets[0].all {
		var sending errgroup.Group
		size := 2 * fleets[0].brokers
		for i := c * size; i < (c+1)*size; i++ {
			request := fleets[0].members[i].registration()
			for _, f := range fleets {
				own := *request
				sending.Go(func() error { return f.members[i].send(&own) })
			}
		}
		if err := errors.Join(sending.Wait(), keepAllAlive(fleets)); err != nil {
			return err
		}
	}
	return nil
}

func awaitAgreement(servers []*server, fleets []*fleet) error {
	differs := func(s *server) bool {
		page, _ := s.get("/metrics") // without it, it differs
		return slices.ContainsFunc([]string{"namesrv_topics 1e+06", "namesrv_disagreeing_peers 0", `namesrv_peers{state="warm"} 2`, `namesrv_refusals_total{reason="out_of_memory"} 0`},
			func(line string) bool { return !bytes.Contains(page, []byte("\n"+line+"\n")) })
	}
	for end := time.Now().Add(patience); slices.ContainsFunc(servers, differs); time.Sleep(time.Second) {
		if time.Now().After(end) {
			return errors.New("the replicas do not agree on a million topics")
		}
		if err := keepAllAlive(fleets); err != nil {
			return err
		}
	}
	return nil
}
