package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/nameserver/protocol"
)

const (
	// pairedRounds is many, since the cost that is sought is less than the machine's noise.
	pairedRounds = 15
	million      = 1_000_000
)

// callers measures what recording them costs, against a server that records none.
func (b *bench) callers() error {
	var servers []*server
	for _, flag := range []string{"--maxCallers=0", "--proxyProtocolNetworks=127.0.0.0/8"} {
		process, err := b.lab.NameServer(flag, b.pprofFlag())
		if err != nil {
			return err
		}
		servers = append(servers, &server{NameServer: process})
	}
	fleets, err := launch(standardFleet, servers...)
	if err != nil {
		return err
	}
	for _, inFlight := range []int{1, 16} {
		extra, err := b.extraCPU(fleets[0], fleets[1], inFlight)
		if err != nil {
			return err
		}
		b.report.add(row{
			name: fmt.Sprintf("More CPU per lookup for recording callers, %d in flight", inFlight),
			unit: percent, targets: targets{percent.atMost(5)}, figures: figures{ours: extra},
		})
	}
	if err := b.flood("ever-new topic names", fleets[1], askForNewNames); err != nil {
		return err
	}
	return b.flood("connections from ever-new addresses", fleets[1], callFromNewHosts)
}

// extraCPU is the median over pairs of rounds, which take turns to go first.
func (b *bench) extraCPU(without, with *fleet, inFlight int) (float64, error) {
	var extras []float64
	for pair := []*fleet{without, with}; len(extras) < pairedRounds; slices.Reverse(pair) {
		cpu := map[*fleet]float64{}
		for _, f := range pair {
			err := f.keepAlive()
			if err == nil {
				cpu[f], err = b.lookupCPU(inFlight)(f)
			}
			if err != nil {
				return 0, err
			}
		}
		extras = append(extras, cpu[with]/cpu[without]-1)
	}
	return median(extras), nil
}

// flood reads the server's memory after each of two floods. If a million grow it, so does the second.
func (b *bench) flood(what string, f *fleet, send func(s *server, from, count int) error) error {
	const piece = million / 20 // between registrations
	for done := 0; done <= 2*million; done += piece {
		if done%million == 0 {
			name := fmt.Sprintf("Memory after %d million %s", done/million, what)
			if err := b.read(row{name: name, unit: mebibytes}, []*server{f.server}, (*server).residentBytes); err != nil || done == 2*million {
				return err
			}
		}
		if err := errors.Join(f.keepAlive(), send(f.server, done, piece)); err != nil {
			return err
		}
	}
	return nil
}

func inParallel(from, count int, do func(n int) error) error {
	var workers errgroup.Group
	for worker := range clientCount {
		workers.Go(func() (err error) {
			for n := from + worker; n < from+count && err == nil; n += clientCount {
				err = do(n)
			}
			return err
		})
	}
	return workers.Wait()
}

func newName(n int) string { return fmt.Sprintf("no-such-topic-of-an-ordinary-length-%d", n) }

func askForNewNames(s *server, from, count int) error {
	conn, err := dial(s)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return inParallel(from, count, func(n int) error {
		return expectMiss(conn.Call(ctx, lookup(newName(n))))
	})
}

// callFromNewHosts gives each connection an address of its own with a PROXY prefix, and has it ask for a new name.
func callFromNewHosts(s *server, from, count int) error {
	return inParallel(from, count, func(n int) error {
		socket, err := net.DialTimeout("tcp", s.Addr, patience)
		if err != nil {
			return err
		}
		defer socket.Close()
		prefix := fmt.Appendf(nil, "PROXY TCP4 10.%d.%d.%d 127.0.0.1 1024 9876\r\n", n>>16, n>>8&255, n&255)
		_, err = socket.Write(lookup(newName(n)).Append(prefix))
		// Without the linger, closed connections would use up the ports.
		if err := errors.Join(err, socket.(*net.TCPConn).SetLinger(0), socket.SetDeadline(time.Now().Add(patience))); err != nil {
			return err
		}
		return expectMiss(protocol.Read(socket, 1<<16))
	})
}

func expectMiss(reply *protocol.Command, err error) error {
	if err == nil && reply.Code != protocol.TopicNotExist {
		return fmt.Errorf("a new name got code %d: %s", reply.Code, reply.Remark)
	}
	return err
}
