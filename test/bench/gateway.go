package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// exchange is the sizes of a request and of its answer.
type exchange struct {
	name            string
	request, answer int
	conns           int
}

var (
	smallSend = exchange{"1 KiB sends", 1 << 10, 256, 64}
	largePull = exchange{"256 KiB pulls", 256, 256 << 10, 8}
)

const idleRelays = 10_000

// gateway compares its relay with HAProxy in TCP mode. Each has one core, and both ends of the traffic share the other.
func (b *bench) gateway() error {
	for _, e := range []exchange{smallSend, largePull} {
		if err := b.compareRelays(e); err != nil {
			return err
		}
	}
	relays, stop, err := b.startRelays(smallSend)
	if err != nil {
		return err
	}
	defer stop()
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return err
	}
	count := int(min(idleRelays, (files.Cur-600)/3)) // just under the gateway's own limit
	r := row{name: fmt.Sprintf("Gateway: memory with %d idle connections, from %d", idleRelays, count), unit: mebibytes, targets: targets{mebibytes.atMost(150)}}
	return b.read(r, relays[:1], func(s *server) (float64, error) { return b.idleRelayMemory(s, count) })
}

func (b *bench) compareRelays(e exchange) error {
	relays, stop, err := b.startRelays(e)
	if err != nil {
		return err
	}
	defer stop()
	var rates, cpu [2][]float64
	for order := []int{0, 1}; len(rates[0]) < 2*rounds+1; slices.Reverse(order) {
		for _, i := range order {
			var count int
			each, err := relays[i].cpuPer(func() (_ int, err error) {
				count, err = e.flood(relays[i].Addr, b.window)
				return count, err
			})
			if err != nil {
				return err
			}
			rates[i], cpu[i] = append(rates[i], float64(count)/b.window.Seconds()), append(cpu[i], each)
		}
	}
	for i, name := range []string{"Gateway", "HAProxy"} {
		b.report.add(row{name: name + ": " + e.name + " a second", unit: number, figures: figures{ours: median(rates[i])}})
		b.report.add(row{name: name + ": CPU for each", unit: microseconds, figures: figures{ours: median(cpu[i])}})
	}
	b.report.add(row{
		name: "Gateway: " + e.name + ", against HAProxy", unit: percent, targets: targets{percent.atLeast(90)},
		figures: figures{ours: median(rates[0]) / median(rates[1])},
	})
	return nil
}

// startRelays returns the gateway and HAProxy, each with the address that leads to one stand-in broker.
func (b *bench) startRelays(e exchange) (relays []*server, stop func(), err error) {
	broker, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	go e.answerOn(broker)
	gateway, gatewayErr := b.startGateway(broker.Addr().String())
	haproxy, haproxyErr := b.startHAProxy(broker.Addr().String())
	return []*server{gateway, haproxy}, func() {
		gateway.Kill()
		haproxy.Kill()
		broker.Close()
	}, errors.Join(gatewayErr, haproxyErr)
}

func (b *bench) startGateway(broker string) (*server, error) {
	nameServer, err := b.lab.NameServer()
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	connection, err := client.New(ctx, client.FromList(nameServer.Addr), client.Options{})
	if err != nil {
		return nil, err
	}
	topics := []protocol.TopicConfig{{Name: "orders"}, {Name: "payments"}}
	_, registerErr := client.NewRegistrar(connection, client.RegistrarOptions{}).Register(ctx, client.Broker{Cluster: "c", Name: "b", Address: broker, Topics: topics})
	first, portErr := b.lab.PortRange()
	if err := errors.Join(registerErr, portErr); err != nil {
		return nil, err
	}
	// A range of three has one broker's port: its last.
	process, err := b.lab.Command("gateway", "-n", nameServer.Addr, "--listen=127.0.0.1:0", "--advertise=127.0.0.1", fmt.Sprintf("--ports=%d-%d", first, first+2))
	if err != nil {
		return nil, err
	}
	return &server{NameServer: &harness.NameServer{Process: process, Addr: harness.Loopback(first + 2)}}, process.Await("Relaying a broker")
}

func (b *bench) startHAProxy(broker string) (*server, error) {
	port, err := b.lab.Port()
	if err != nil {
		return nil, err
	}
	config, err := b.lab.WriteFile("haproxy.cfg", fmt.Sprintf(`global
  maxconn 1000
  log stdout format raw local0
listen relay
  mode tcp
  timeout connect 5s
  timeout client 3m
  timeout server 3m
  bind %s
  server broker %s
`, harness.Loopback(port), broker))
	if err != nil {
		return nil, err
	}
	process, err := b.lab.Program("", "haproxy", "-db", "-f", config)
	if err != nil {
		return nil, err
	}
	s := &server{NameServer: &harness.NameServer{Process: process, Addr: harness.Loopback(port)}}
	if _, err := s.restart(); err != nil { // which waits for its port
		return nil, fmt.Errorf("this section needs haproxy on PATH: %w: %s", err, process.Output())
	}
	return s, nil
}

func (e exchange) answerOn(listener net.Listener) {
	answer := make([]byte, e.answer)
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go func() {
			defer conn.Close()
			for request := make([]byte, e.request); ; {
				if _, err := io.ReadFull(conn, request); err != nil {
					return
				}
				_, _ = conn.Write(answer) // the next read fails too
			}
		}()
	}
}

func (e exchange) on(conn net.Conn, buffer []byte) error {
	if _, err := conn.Write(buffer[:e.request]); err != nil {
		return err
	}
	_, err := io.ReadFull(conn, buffer[:e.answer])
	return err
}

// flood returns how many exchanges were completed.
func (e exchange) flood(address string, length time.Duration) (int, error) {
	var (
		asking errgroup.Group
		done   atomic.Int64
		end    = time.Now().Add(length)
	)
	for range e.conns {
		asking.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			err = conn.SetDeadline(end.Add(patience))
			for buffer := make([]byte, max(e.request, e.answer)); err == nil && time.Now().Before(end); done.Add(1) {
				err = e.on(conn, buffer)
			}
			return err
		})
	}
	err := asking.Wait()
	return int(done.Load()), err
}

// idleRelayMemory has each connection make one exchange first, since the gateway dials nothing for a silent one.
// If the limit on open files allows fewer than idleRelays, it scales up what they add.
func (b *bench) idleRelayMemory(s *server, count int) (float64, error) {
	before, err := s.residentBytes()
	if err != nil {
		return 0, err
	}
	buffer := make([]byte, smallSend.request)
	for range count {
		conn, err := net.Dial("tcp", s.Addr)
		if err != nil {
			return 0, err
		}
		defer conn.Close()
		if err := smallSend.on(conn, buffer); err != nil {
			return 0, err
		}
	}
	time.Sleep(b.window)
	peak, err := s.peakBytes()
	return before + (peak-before)*idleRelays/float64(count), err
}
