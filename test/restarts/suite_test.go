// Package restarts_test ends replicas of the real program by signal, under brokers that do not register again.
package restarts_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "namesrv.dev/operator/internal/testbed"
	"namesrv.dev/operator/nameserver"
	"namesrv.dev/operator/nameserver/client"
	"namesrv.dev/operator/nameserver/protocol"
)

func TestRestarts(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Patience)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Restarts")
}

var program Binary

var _ = BeforeSuite(func() { program = Build() })

// shortPeriod makes a cold start, and the grace of borrowed brokers, last 6 s.
func shortPeriod(c *nameserver.Config) { c.RegistrationPeriodSeconds = 1 }

// set is replicas, wired as the operator does it.
type set []*Process

func startSet(settings ...Setting) set { return startSetOf(3, settings...) }

func startSetOf(size int, settings ...Setting) (s set) {
	secret := File("a-secret-of-this-set")
	for _, replica := range NewSet(size, append(settings, func(c *nameserver.Config) { c.PeerSecretFile = secret })...) {
		s = append(s, program.Run(replica))
	}
	return s
}

func (s set) connect() *client.Client {
	var addresses []string
	for _, replica := range s {
		addresses = append(addresses, replica.Address)
	}
	return Connect(client.Options{}, addresses...)
}

// register has a broker register once. It returns a function that registers another state of it.
func (s set) register(broker client.Broker, options client.RegistrarOptions) func(client.Broker) {
	GinkgoHelper()
	options.Period = time.Hour
	registrar := Register(s.connect(), broker, options)
	return func(changed client.Broker) {
		GinkgoHelper()
		Expect(registrar.Register(context.Background(), changed)).Error().NotTo(HaveOccurred())
	}
}

// roll restarts each replica as soon as the last one listens, twice round.
func (s set) roll(signal syscall.Signal) {
	GinkgoHelper()
	for range 2 {
		for _, replica := range s {
			replica.End(signal)
			replica.Start()
		}
	}
}

// route returns the route of "orders", once all replicas give the same.
func (s set) route() (route protocol.Route) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		var err error
		route, err = s[0].Route("orders")
		g.Expect(err).NotTo(HaveOccurred())
		for _, replica := range s[1:] {
			g.Expect(replica.Route("orders")).To(Equal(route))
		}
	}).Should(Succeed())
	return route
}

// expectAnswers requires want of every answer while something happens, and of one from each replica afterwards.
func (s set) expectAnswers(want OmegaMatcher, while func()) {
	GinkgoHelper()
	var readers []*Reader
	for _, replica := range s {
		readers = append(readers, replica.Read(want))
	}
	while()
	for _, reader := range readers {
		reader.AwaitAnswer()
		reader.Stop()
	}
}

func slaveOf(master client.Broker) client.Broker {
	master.ID, master.Address = 1, "slave-of-"+master.Address
	return master
}
