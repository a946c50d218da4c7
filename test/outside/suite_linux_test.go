// Package outside_test has stock clients reach stock brokers through the gateway, from a network that has no other way to them.
package outside_test

import (
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"namesrv.dev/operator/internal/testbed/harness"
	"namesrv.dev/operator/internal/testbed/outside"
)

func TestOutside(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Outside clients")
}

var _ = BeforeSuite(func() {
	Expect(net.Interfaces()).To(HaveEach(HaveField("Flags", WithTransform(func(f net.Flags) net.Flags { return f & net.FlagUp }, BeZero()))),
		"this suite needs a network namespace of its own: run make test-outside")
	outside.Run("sh", "-ec", fmt.Sprintf("ip link set lo up; ip link add %[1]s up address 02:00:00:00:00:01 type bridge; ip address add %[2]s/24 dev %[1]s",
		outside.Bridge, outside.BridgeIP))
})

// inside has the brokers and name servers, on its loopback.
var inside *harness.Lab

func openInside() {
	inside = must(harness.New())
	DeferCleanup(inside.Close)
}

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Print(inside.Logs())
	}
})

// exposed starts a gateway in front of some name servers, and returns a host whose clients use it.
func exposed(nameServers string) *outside.Host {
	GinkgoHelper()
	host := outside.NewHost()
	host.NameServer = outside.BridgeIP + ":9876"
	gateway := must(inside.Command("gateway", "-n", nameServers, "--listen", host.NameServer, "--advertise", outside.BridgeIP, "--ports=10900-10915"))
	Expect(gateway.Await("The gateway is listening")).To(Succeed())
	return host
}

// awaitListed waits until a host's clients are told of some broker groups.
func awaitListed(host *outside.Host, groups ...string) {
	GinkgoHelper()
	for _, group := range groups {
		Eventually(func() (string, error) { return must(host.Command("route", group, "-n", host.NameServer)).Wait() }).Should(ContainSubstring(outside.BridgeIP))
	}
}

// together runs steps at once, since a JVM takes seconds to start.
func together(steps ...func()) {
	var group sync.WaitGroup
	for _, step := range steps {
		group.Go(func() {
			defer GinkgoRecover()
			step()
		})
	}
	group.Wait()
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
