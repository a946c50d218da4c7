package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/harness"
)

// probe times lookups from a process of its own. In this one, they would wait behind the
// sending of registrations, and that would show as the server's latency.
type probe struct {
	Addr                             string
	Contender                        contender
	Clusters, Brokers, Topics, First int
	PerSecond                        int
	Quantile                         float64
}

// latencyDuring returns a quantile of the waits of paced lookups.
func (f *fleet) latencyDuring(quantile float64, perSecond int, work func() error) (seconds float64, err error) {
	orders, err := json.Marshal(probe{f.server.Addr, f.server.contender, len(f.all), f.brokers, f.topics, f.first, perSecond, quantile})
	if err != nil {
		return 0, err
	}
	process := exec.Command("/proc/self/exe", "--probe", string(orders))
	process.Stderr = os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, process.Start()); err != nil {
		return 0, err
	}
	var ready string
	if _, err = fmt.Fscanln(output, &ready); err == nil {
		err = work()
	}
	input.Close()
	_, readErr := fmt.Fscanln(output, &seconds)
	return seconds, errors.Join(err, readErr, process.Wait())
}

// runProbe says when it has begun, asks until its input ends, and prints the quantile.
func runProbe(orders string) error {
	var p probe
	if err := json.Unmarshal([]byte(orders), &p); err != nil {
		return err
	}
	f := newFleet(shape{p.Clusters, p.Brokers, p.Topics, p.First})
	f.server = &server{NameServer: &harness.NameServer{Addr: p.Addr}, contender: p.Contender}
	clients, err := f.clients(clientCount)
	if err != nil {
		return err
	}
	if err := clients.lookUpOnEach(); err != nil {
		return err
	}
	debug.SetGCPercent(-1) // it lives for seconds
	fmt.Println("ready")
	waits, err := clients.paceDuring(p.PerSecond, func() error {
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	})
	if err == nil {
		fmt.Println(waits.quantile(p.Quantile))
	}
	return err
}

// waits are latencies, from the shortest.
type waits []time.Duration

func (w waits) quantile(q float64) float64 { return w[int(q*float64(len(w)-1))].Seconds() }

// paceDuring sends lookups at a fixed rate while work runs. Each one's wait counts from when it
// was due, so a stall is charged to every lookup that it delays.
func (c *clients) paceDuring(perSecond int, work func() error) (waits, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var (
		running errgroup.Group
		done    atomic.Bool
		all     waits
	)
	running.Go(func() error {
		defer done.Store(true)
		return work()
	})
	for i, due := 0, time.Now(); !done.Load() && ctx.Err() == nil; i, due = i+1, due.Add(time.Second/time.Duration(perSecond)) {
		time.Sleep(time.Until(due))
		running.Go(func() error {
			err := c.lookUp(ctx, i%len(c.conns))
			c.mu.Lock()
			defer c.mu.Unlock()
			all = append(all, time.Since(due))
			return err
		})
	}
	err := running.Wait()
	slices.Sort(all)
	return all, err
}
