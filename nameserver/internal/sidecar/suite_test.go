package sidecar_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/internal/sidecar"
	"namesrv.dev/operator/nameserver/protocol"
)

func TestSidecar(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(15 * time.Second)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Sidecar")
}

// pod is a running sidecar.
type pod struct {
	address, addressFile string
	stopSidecar          func()
}

func startPod(replicas ...string) *pod {
	listener := testbed.Listen()
	p := &pod{address: listener.Addr().String(), addressFile: testbed.File(strings.Join(replicas, ";"))}
	p.stopSidecar = testbed.Background(func(ctx context.Context) {
		Expect(sidecar.Run(ctx, listener, client.FromFile(p.addressFile), client.Options{Log: GinkgoLogr})).To(Succeed())
	})
	return p
}

// dial is for specs that must not have the retries of a client.Client.
func (p *pod) dial(ctx context.Context) *client.Conn {
	GinkgoHelper()
	conn, err := client.Dial(ctx, p.address, client.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	return conn
}

// startBroker returns the broker's client. Closing that is the death of its process.
func (p *pod) startBroker(options client.Options, registering client.RegistrarOptions) *client.Client {
	GinkgoHelper()
	c := testbed.Connect(options, p.address)
	testbed.Register(c, testbed.Broker("broker-a"), registering)
	return c
}

func brokerRequest(code protocol.Code) *protocol.Command {
	request := &protocol.Command{Code: code}
	request.Fields.Set("clusterName", "east")
	request.Fields.Set("brokerName", "broker-a")
	request.Fields.Set("brokerAddr", "broker-a.invalid:10911")
	request.Fields.Set("brokerId", "0")
	return request
}

func lookup() *protocol.Command {
	request := &protocol.Command{Code: protocol.GetRoute}
	request.Fields.Set("topic", "orders")
	return request
}

// routeAt polls a replica directly.
func routeAt(replica *testbed.Replica) func() error {
	c := testbed.Connect(client.Options{}, replica.Address)
	return func() error {
		_, err := c.Route(context.Background(), "orders")
		return err
	}
}
