package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// restTime covers two of the collections that an idle Go program makes.
	restTime = 5 * time.Minute
	// forgettingTime is how long a replica remembers a departure.
	forgettingTime = 15 * time.Minute
)

// soak keeps the standard fleet on one of two replicas, while other brokers, topics and
// connections come and go under names that are never used again.
func (b *bench) soak() error {
	replicas, err := b.lab.Replicas(2, b.pprofFlag())
	if err != nil {
		return err
	}
	servers := []*server{{NameServer: replicas[0]}, {NameServer: replicas[1]}}
	fleets, err := launch(standardFleet, servers[0])
	if err != nil {
		return err
	}
	f := fleets[0]
	if err := b.readLevels("before", restTime, f, servers); err != nil {
		return err
	}
	visitors := 0
	if err := f.stayWhile(b.soakTime, func() error { visitors++; return visit(f, visitors) }); err != nil {
		return err
	}
	return b.readLevels(fmt.Sprintf("after %d brokers in %s", visitors, b.soakTime), forgettingTime+restTime, f, servers)
}

// stayWhile repeats step for a time, and registers the fleet once in each period.
func (f *fleet) stayWhile(length time.Duration, step func() error) error {
	var registered time.Time
	for end := time.Now().Add(length); time.Now().Before(end); {
		if time.Since(registered) > period {
			if err := registerInTurn(f); err != nil {
				return err
			}
			registered = time.Now()
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// visit brings a broker with new topics and some clients. The broker leaves in one of three ways.
func visit(f *fleet, n int) error {
	visitor := &broker{cluster: &cluster{name: fmt.Sprint("visitors-", n)}, name: fmt.Sprint("visitor-", n), address: fmt.Sprintf("127.200.%d.%d:10911", n/250%250, n%250+1)}
	for t := range 500 {
		visitor.cluster.topics = append(visitor.cluster.topics, topic{TopicConfig: protocol.TopicConfig{Name: fmt.Sprint("visit-", n, "-", t), Perm: readWrite}})
	}
	clients, err := f.clients(10)
	if err != nil {
		return err
	}
	defer clients.close()
	if visitor.conn, err = dial(f.server); err != nil {
		return err
	}
	registration := visitor.registration()
	registration.Fields.Set("heartbeatTimeoutMillis", "2000")
	if err := visitor.send(registration); err != nil {
		return err
	}
	time.Sleep(50 * time.Millisecond) // for the other replica to borrow it
	switch n % 3 {
	case 0: // its lease runs out, and the server hangs up
	case 1:
		err = visitor.send(visitor.request(protocol.UnregisterBroker))
		fallthrough
	default:
		visitor.conn.Close()
	}
	if err != nil {
		return err
	}
	return clients.lookUpOnEach()
}

// readLevels reads them after a rest, which is at most twice as long as the soak.
func (b *bench) readLevels(when string, rest time.Duration, f *fleet, servers []*server) error {
	if err := f.stayWhile(min(rest, 2*b.soakTime), func() error { time.Sleep(time.Second); return nil }); err != nil {
		return err
	}
	for i, role := range []string{"first-hand", "borrowing"} {
		text, err := servers[i].get("/metrics")
		if err != nil {
			return err
		}
		parser := expfmt.NewTextParser(model.UTF8Validation)
		metrics, err := parser.TextToMetricFamilies(bytes.NewReader(text))
		if err != nil {
			return err
		}
		for _, level := range []struct {
			name, metric string
			unit         unit
		}{
			{"memory", "process_resident_memory_bytes", mebibytes},
			{"heap at which it collects", "go_memstats_next_gc_bytes", mebibytes},
			{"goroutines", "go_goroutines", number},
		} {
			value := metrics[level.metric].GetMetric()[0].GetGauge().GetValue()
			b.report.add(row{name: fmt.Sprintf("Soak, %s replica, %s: %s", role, when, level.name), unit: level.unit, figures: figures{ours: value}})
		}
		if b.profiles != "" {
			if err := servers[i].saveProfile(b.profiles, "heap of "+role+" "+when, "heap?gc=1"); err != nil {
				return err
			}
		}
	}
	return nil
}
