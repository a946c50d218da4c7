package main

import (
	"errors"
	"net"
	"time"

	"namesrv.dev/operator/internal/testbed/harness"
)

// sidecar relays five registrations a second to two replicas, of which one takes connections and reads nothing.
func (b *bench) sidecar() error {
	const length = 45 * time.Second // two of its timeouts
	hung, listenErr := net.Listen("tcp", "127.0.0.1:0")
	healthy, startErr := b.lab.NameServer()
	port, portErr := b.lab.Port()
	if err := errors.Join(listenErr, startErr, portErr); err != nil {
		return err
	}
	defer hung.Close()
	list, err := b.lab.WriteFile("addresses", healthy.Addr+";"+hung.Addr().String())
	if err != nil {
		return err
	}
	process, err := b.lab.Command("sidecar", "--addressFile", list, "--listen", harness.Loopback(port))
	if err != nil {
		return err
	}
	if err := process.Await("listening"); err != nil {
		return err
	}
	s := &server{NameServer: &harness.NameServer{Process: process, Addr: harness.Loopback(port)}}
	f, err := connect(s, shape{clusters: 1, brokers: 1, topics: 10_000})
	for ticks, end := time.Tick(time.Second/5), time.Now().Add(length); err == nil && time.Now().Before(end); <-ticks {
		err = f.masters[0].send(f.masters[0].registration())
	}
	if err != nil {
		return err
	}
	return b.read(row{name: "Sidecar beside a hung replica: peak memory", unit: mebibytes, targets: targets{mebibytes.atMost(80)}}, []*server{s}, (*server).peakBytes)
}
