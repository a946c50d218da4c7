package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

// verifyNothing is how stock Java peers connect, with the key exchange that JDK 17 picks.
var verifyNothing = &tls.Config{InsecureSkipVerify: true, CurvePreferences: []tls.CurveID{tls.X25519}}

// signedOverTLS is for servers from startSecured.
var signedOverTLS = client.Options{TLS: verifyNothing, AccessKey: "bench", SecretKey: "the-secret-of-the-benchmark", Timeout: patience}

// secured has every request signed, over TLS. Java's server checks no signature, and the floor has none to check.
func (b *bench) secured() error {
	accounts, err := b.lab.WriteFile("accounts.yaml", fmt.Sprintf("accounts: [{accessKey: %s, secretKey: %s, role: broker}]", signedOverTLS.AccessKey, signedOverTLS.SecretKey))
	if err != nil {
		return err
	}
	b.ourFlags = []string{"--credentialsFile=" + accounts, "--signLookups=true"}
	b.isSecured = true
	return b.variant("TLS and signatures")
}

// twoCores lets the servers use the load's core too.
func (b *bench) twoCores() error {
	b.lab.Launcher = []string{"taskset", "-c", serverCore + "," + loadCore}
	return b.variant("Two cores")
}

func (b *bench) variant(name string) error {
	servers, err := b.start(ours, java, floor)
	if err != nil {
		return err
	}
	fleets, err := launch(standardFleet, servers...)
	if err != nil {
		return err
	}
	return errors.Join(
		b.warm(fleets),
		b.compare(row{name: name + ": CPU per lookup, 1 in flight", unit: microseconds}, "variant-lookup", fleets, b.lookupCPU(1)),
		b.compare(row{name: name + ": CPU per unchanged registration", unit: milliseconds}, "variant-unchanged", fleets, b.registrationCPU((*broker).registration)),
	)
}

// handshakes has a crowd open TLS at once, with an RSA-2048 certificate, while established connections ask for routes.
func (b *bench) handshakes() error {
	const crowd = 5000
	certificate, err := b.lab.RSACertificate()
	if err != nil {
		return err
	}
	b.ourFlags = []string{"--tls.test.mode.enable=false", "--tls.server.certPath=" + certificate.CertFile, "--tls.server.keyPath=" + certificate.KeyFile}
	servers, err := b.start(ours)
	if err != nil {
		return err
	}
	fleets, err := launch(standardFleet, servers...)
	if err != nil {
		return err
	}
	var took []float64
	r := row{name: "5,000 TLS handshakes at once: longest lookup on an open connection", unit: milliseconds, targets: targets{milliseconds.atMost(100)}}
	err = b.compare(r, "handshakes", fleets, func(f *fleet) (float64, error) {
		return f.latencyDuring(1, 500, func() error {
			defer func(began time.Time) { took = append(took, time.Since(began).Seconds()) }(time.Now())
			return shakeHands(f.server.NameServer, crowd, f.all[0].asked[0])
		})
	})
	if err == nil {
		b.report.add(row{name: "The same: until the last has its route", unit: seconds, figures: figures{ours: median(took)}})
	}
	return err
}

// shakeHands holds the crowd back until all have connected, so that their first bytes arrive together.
func shakeHands(s *harness.NameServer, crowd int, topic string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var conns []*tls.Conn
	for range crowd {
		socket, err := net.Dial("tcp", s.Addr)
		if err != nil {
			return err
		}
		defer socket.Close()
		conns = append(conns, tls.Client(socket, verifyNothing))
	}
	var shaking errgroup.Group
	for _, conn := range conns {
		shaking.Go(func() error {
			if err := conn.HandshakeContext(ctx); err != nil {
				return err
			}
			_, writeErr := conn.Write(lookup(topic).Append(nil))
			_, readErr := protocol.Read(conn, 1<<16)
			return errors.Join(writeErr, readErr)
		})
	}
	return shaking.Wait()
}
